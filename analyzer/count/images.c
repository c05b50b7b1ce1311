#include "count/images.h"

#include "base/memory.h"

#include <barvinok/isl.h>
#include <isl/set.h>
#include <isl/val.h>
#include <math.h>
#include <stdlib.h>

isl_pw_qpolynomial *count_images(isl_map *map)
{
    return isl_map_card(map);
}

double count_at(isl_pw_qpolynomial *count, isl_point *point)
{
    isl_val *value = isl_pw_qpolynomial_eval(isl_pw_qpolynomial_copy(count), isl_point_copy(point));
    double result = value ? isl_val_get_d(value) : NAN;
    isl_val_free(value);
    return result;
}

struct collection {
    size_t count;
    isl_point **points;
};

static isl_stat collect(isl_point *point, void *context)
{
    struct collection *collection = context;
    collection->points = grow(collection->points, collection->count, sizeof(isl_point *));
    collection->points[collection->count++] = point;
    return isl_stat_ok;
}

isl_point **points_list(isl_set *set, size_t *count)
{
    struct collection collection = {0};
    isl_stat status = isl_set_foreach_point(set, collect, &collection);
    isl_set_free(set);
    *count = status == isl_stat_ok ? collection.count : 0;
    if (status == isl_stat_ok)
        return collection.points ? collection.points : allocate(1, sizeof(isl_point *));
    points_free(collection.points, collection.count);
    return NULL;
}

void points_free(isl_point **points, size_t count)
{
    for (size_t i = 0; i < count; i++)
        isl_point_free(points[i]);
    free(points);
}
