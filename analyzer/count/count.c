#include "count/count.h"

#include "base/memory.h"
#include "count/polylib/audit.h"
#include "count/sum.h"

#include <barvinok/isl.h>
#include <barvinok/options.h>

isl_ctx *count_context_new(void)
{
    struct barvinok_options *options = checked(barvinok_options_new_with_defaults());
    /* PolyLib's own way takes three times as long where there are many chambers. */
    options->chambers = BV_CHAMBERS_ISL;
    return checked(isl_ctx_alloc_with_options(&barvinok_options_args, options));
}

isl_pw_qpolynomial *count_function(isl_set *set)
{
    set = isl_set_coalesce(set);
    isl_map *points = isl_map_from_range(isl_set_copy(set));
    isl_pw_qpolynomial *count = isl_set_card(set);
    audit_count(points, count);
    isl_map_free(points);
    return count;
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
