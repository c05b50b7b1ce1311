#include "count/count.h"

#include "count/extremes.h"
#include "count/images.h"
#include "count/translate.h"

#include <isl/space.h>

enum {
    FEW_TERMS = 6 /* for each convex piece; adding up more multiplies their cases */
};

/* Whether isl can add its terms up, and soon. */
static bool is_simple(const struct problem *count, int convex_pieces)
{
    bool is_safe = true;
    for (int i = 0; i < count->term_count; i++)
        is_safe &= is_safe_for_isl(count, count->terms[i].value);
    return is_safe && count->term_count <= FEW_TERMS * convex_pieces;
}

isl_set *set_to_count(isl_set *set)
{
    return isl_set_dim(set, isl_dim_param) == 0 ? plain_pieces(set) : isl_set_coalesce(set);
}

/* `has_cases` if the sum will become one function of isl. */
static struct sum *add_count(struct sum *sum, isl_set *set, long factor, bool has_cases)
{
    if (!set)
        return sum_add(sum, NULL, 1);
    isl_map *map = isl_map_from_range(set);
    struct sum *own = count_images(sum_counted(sum_counting(sum)), isl_map_copy(map));
    if (own && has_cases && sum_counting(own) == COUNT_TO_WRITE &&
        !is_simple(sum_terms(own, 0), isl_map_n_basic_map(map))) {
        sum_free(own);
        own = count_by_chambers(sum_new(), isl_map_copy(map));
    }
    isl_map_free(map);
    sum = sum_add(sum, own, factor);
    sum_free(own);
    return sum;
}

struct sum *count_add(struct sum *sum, isl_set *set, long factor)
{
    bool has_cases = isl_set_dim(set, isl_dim_param) > 1;
    return add_count(sum, set_to_count(set), factor, has_cases);
}

isl_val *count_total(struct sum *sum, isl_ctx *ctx)
{
    isl_val_list *nowhere = isl_val_list_alloc(ctx, 0);
    isl_val *total = sum_value(sum, nowhere);
    isl_val_list_free(nowhere);
    sum_free(sum);
    return total;
}

isl_pw_qpolynomial *count_function(isl_set *set)
{
    if (!set)
        return NULL;
    isl_space *sizes = isl_space_params(isl_set_get_space(set));
    unsigned count = (unsigned)isl_space_dim(sizes, isl_dim_param);
    struct sum *sum = add_count(sum_counted(COUNT_TO_WRITE), isl_set_coalesce(set), 1, count > 0);
    isl_space *domain = isl_space_move_dims(isl_space_set_from_params(sizes), isl_dim_set, 0,
                                            isl_dim_param, 0, count);
    isl_pw_qpolynomial *total = sum_function(sum, isl_space_copy(domain));
    sum_free(sum);
    total = isl_pw_qpolynomial_reset_domain_space(total, domain);
    total = isl_pw_qpolynomial_move_dims(total, isl_dim_param, 0, isl_dim_in, 0, count);
    return isl_pw_qpolynomial_project_domain_on_params(total);
}

isl_val *count_value(isl_pw_qpolynomial *count)
{
    return isl_pw_qpolynomial_eval(count,
                                   isl_point_zero(isl_pw_qpolynomial_get_domain_space(count)));
}

isl_val *count_points(isl_set *set)
{
    isl_ctx *ctx = isl_set_get_ctx(set);
    return ctx ? count_total(count_add(sum_new(), set, 1), ctx) : NULL;
}

isl_val *count_largest_image(isl_map *map)
{
    if (!map)
        return NULL;
    map = isl_map_coalesce(map);
    struct box box = box_around(isl_map_domain(isl_map_copy(map)));
    struct sum *sum = count_images(sum_new(), map);
    isl_val *largest = sum_maximum(sum, box, NULL);
    sum_free(sum);
    box_free(box);
    return largest;
}
