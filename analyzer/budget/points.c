#include "budget/points.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

isl_val_list *point_coordinates(isl_point *point)
{
    isl_multi_val *values = isl_point_get_multi_val(point);
    isl_val_list *coordinates = isl_multi_val_get_list(values);
    isl_multi_val_free(values);
    isl_point_free(point);
    return coordinates;
}

static isl_stat add_point(isl_point *point, void *context)
{
    struct point_list *list = context;
    list->items = grow(list->items, list->count, sizeof(isl_val_list *));
    list->items[list->count++] = point_coordinates(point);
    return isl_stat_ok;
}

struct point_list point_list_of(isl_set *set)
{
    struct point_list list = {0};
    if (isl_set_foreach_point(set, add_point, &list) < 0) {
        point_list_free(list);
        list = (struct point_list){0};
    }
    isl_set_free(set);
    return list;
}

void point_list_free(struct point_list list)
{
    for (size_t i = 0; i < list.count; i++)
        isl_val_list_free(list.items[i]);
    free(list.items);
}

double real_of(isl_val *value)
{
    double real = isl_val_is_int(value) == isl_bool_true ? isl_val_get_d(value) : NAN;
    isl_val_free(value);
    return real;
}
