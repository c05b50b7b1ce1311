#include "count/sum.h"

#include "count/search/search.h"

#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/point.h>
#include <isl/space.h>
#include <stdint.h>

static isl_val *zero_if_empty(isl_val *bound)
{
    return isl_val_is_nan(bound) == isl_bool_true ? isl_val_set_si(bound, 0) : bound;
}

struct box box_around(isl_set *set)
{
    if (!set)
        return (struct box){0};
    isl_ctx *ctx = isl_set_get_ctx(set);
    unsigned parameters = (unsigned)isl_set_dim(set, isl_dim_param);
    set = isl_set_move_dims(isl_set_flatten(set), isl_dim_set, 0, isl_dim_param, 0, parameters);
    for (unsigned i = 0; i < parameters; i++) {
        set = isl_set_lower_bound_val(set, isl_dim_set, i, isl_val_int_from_si(ctx, INT64_MIN));
        set = isl_set_upper_bound_val(set, isl_dim_set, i, isl_val_int_from_si(ctx, INT64_MAX));
    }
    int rank = isl_set_dim(set, isl_dim_set);
    struct box box = {isl_val_list_alloc(ctx, rank), isl_val_list_alloc(ctx, rank)};
    for (int i = 0; i < rank; i++) {
        box.low =
            isl_val_list_add(box.low, zero_if_empty(isl_set_dim_min_val(isl_set_copy(set), i)));
        box.high =
            isl_val_list_add(box.high, zero_if_empty(isl_set_dim_max_val(isl_set_copy(set), i)));
    }
    isl_set_free(set);
    return box;
}

struct box box_copy(struct box box)
{
    return (struct box){isl_val_list_copy(box.low), isl_val_list_copy(box.high)};
}

void box_free(struct box box)
{
    isl_val_list_free(box.low);
    isl_val_list_free(box.high);
}

isl_pw_qpolynomial_list *sum_add(isl_pw_qpolynomial_list *sum, isl_pw_qpolynomial_list *more,
                                 long factor)
{
    if (!more)
        return isl_pw_qpolynomial_list_free(sum);
    isl_ctx *ctx = isl_pw_qpolynomial_list_get_ctx(more);
    for (int i = 0; i < isl_pw_qpolynomial_list_size(more); i++) {
        isl_pw_qpolynomial *term = isl_pw_qpolynomial_list_get_at(more, i);
        term = isl_pw_qpolynomial_scale_val(term, isl_val_int_from_si(ctx, factor));
        sum = isl_pw_qpolynomial_list_add(sum, term);
    }
    return sum;
}

isl_point *point_at(isl_space *space, isl_val_list *coordinates)
{
    int rank = isl_space_dim(space, isl_dim_set);
    isl_point *point = isl_point_zero(space);
    for (int i = 0; i < rank; i++)
        point = isl_point_set_coordinate_val(point, isl_dim_set, i,
                                             isl_val_list_get_at(coordinates, i));
    return point;
}

isl_val *sum_value(isl_pw_qpolynomial_list *sum, isl_val_list *coordinates)
{
    if (!sum || !coordinates)
        return NULL;
    isl_val *value = isl_val_zero(isl_val_list_get_ctx(coordinates));
    for (int i = 0; i < isl_pw_qpolynomial_list_size(sum); i++) {
        isl_pw_qpolynomial *term = isl_pw_qpolynomial_list_get_at(sum, i);
        isl_point *point = point_at(isl_pw_qpolynomial_get_domain_space(term), coordinates);
        value = isl_val_add(value, isl_pw_qpolynomial_eval(term, point));
    }
    return value;
}

static isl_val *find(isl_pw_qpolynomial_list *sum, struct box box, enum search_goal goal,
                     isl_val_list **at)
{
    isl_val_list *point = NULL;
    isl_val *value = NULL;
    isl_bool found = search(sum, box.low, box.high, goal, &point, &value);
    if (at)
        *at = point;
    else
        isl_val_list_free(point);
    return found == isl_bool_false ? isl_val_zero(isl_val_list_get_ctx(box.low)) : value;
}

isl_val *sum_maximum(isl_pw_qpolynomial_list *sum, struct box box, isl_val_list **at)
{
    return find(sum, box, SEARCH_GREATEST, at);
}

isl_bool sum_exceeds_zero(isl_pw_qpolynomial_list *sum, struct box box, isl_val_list **at)
{
    isl_val *value = find(sum, box, SEARCH_ANY_POSITIVE, at);
    isl_bool exceeds = isl_val_is_pos(value);
    isl_val_free(value);
    return exceeds;
}
