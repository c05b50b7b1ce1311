#include "count/count.h"

#include "count/sum.h"

#include <barvinok/isl.h>

isl_pw_qpolynomial *count_function(isl_set *set)
{
    return isl_set_card(isl_set_coalesce(set));
}

isl_val *count_value(isl_pw_qpolynomial *count)
{
    return isl_pw_qpolynomial_eval(count,
                                   isl_point_zero(isl_pw_qpolynomial_get_domain_space(count)));
}

isl_val *count_points(isl_set *set)
{
    return count_value(count_function(set));
}

static isl_stat add_images(isl_basic_map *piece, void *user)
{
    isl_pw_qpolynomial_list **sum = user;
    isl_bool empty = isl_basic_map_is_empty(piece);
    if (empty == isl_bool_false)
        *sum = isl_pw_qpolynomial_list_add(*sum, isl_map_card(isl_map_from_basic_map(piece)));
    else
        isl_basic_map_free(piece);
    return empty < 0 || !*sum ? isl_stat_error : isl_stat_ok;
}

isl_pw_qpolynomial_list *count_images(isl_pw_qpolynomial_list *sum, isl_map *map)
{
    unsigned parameters = (unsigned)isl_map_dim(map, isl_dim_param);
    map = isl_map_move_dims(isl_map_flatten(map), isl_dim_in, 0, isl_dim_param, 0, parameters);
    map = isl_map_reset_tuple_id(map, isl_dim_in);
    map = isl_map_make_disjoint(isl_map_compute_divs(map));
    if (isl_map_foreach_basic_map(map, add_images, &sum) < 0)
        sum = isl_pw_qpolynomial_list_free(sum);
    isl_map_free(map);
    return sum;
}

isl_val *count_largest_image(isl_map *map)
{
    if (!map)
        return NULL;
    isl_ctx *ctx = isl_map_get_ctx(map);
    map = isl_map_coalesce(map);
    struct box box = box_around(isl_map_domain(isl_map_copy(map)));
    isl_pw_qpolynomial_list *sum = count_images(isl_pw_qpolynomial_list_alloc(ctx, 1), map);
    isl_val *largest = sum_maximum(sum, box, NULL);
    isl_pw_qpolynomial_list_free(sum);
    box_free(box);
    return largest;
}
