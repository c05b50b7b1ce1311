#include "analysis/kinds.h"

#include <isl/constraint.h>

/* The dimension of the least affine space around the set, over all sizes. */
static int dimension(isl_set *set)
{
    int rank = isl_set_dim(set, isl_dim_set);
    isl_basic_set *hull =
        isl_basic_set_remove_divs(isl_set_affine_hull(isl_set_project_out_all_params(set)));
    int found = isl_basic_set_is_empty(hull) ? 0 : rank - isl_basic_set_n_constraint(hull);
    isl_basic_set_free(hull);
    return found;
}

/* { [f(b) - f(a)] : a -> b in `pairs` }, where f is `of_first` for a and `of_second` for b. */
static isl_set *distances(isl_map *pairs, isl_map *of_first, isl_map *of_second)
{
    pairs = isl_map_apply_domain(isl_map_copy(pairs), isl_map_copy(of_first));
    return isl_map_deltas(isl_map_apply_range(pairs, isl_map_copy(of_second)));
}

/* For a dependence whose every value goes to one processor. */
static enum delivery single_delivery(const struct mapping *mapping,
                                     const struct dependence *dependence)
{
    if (dependence->variable->is_input)
        return DELIVERY_POINT_TO_POINT;
    isl_set *ways = distances(dependence->reads,
                              mapping->allocations[dependence->equation->variable->position].map,
                              mapping->allocations[dependence->variable->position].map);
    isl_set *nowhere = isl_set_universe(isl_set_get_space(ways));
    for (int axis = 0; axis < mapping->processor_rank; axis++)
        nowhere = isl_set_fix_si(nowhere, isl_dim_set, (unsigned)axis, 0);
    bool stays = isl_set_is_subset(ways, nowhere) == isl_bool_true;
    isl_set_free(nowhere);
    if (stays) {
        isl_set_free(ways);
        return DELIVERY_LOCAL;
    }
    return dimension(ways) == 0 ? DELIVERY_UNIFORM : DELIVERY_POINT_TO_POINT;
}

struct kind kind_of(const struct mapping *mapping, const struct dependence *dependence)
{
    if (isl_map_plain_is_injective(dependence->reads) == isl_bool_true)
        return (struct kind){.delivery = single_delivery(mapping, dependence)};
    int reader = dependence->equation->variable->position;
    isl_map *place = mapping->allocations[reader].map;
    isl_map *time = mapping->schedules[reader].map;
    isl_map *sharing = isl_map_apply_range(isl_map_copy(dependence->reads),
                                           isl_map_reverse(isl_map_copy(dependence->reads)));
    int spread = dimension(distances(sharing, place, place));
    isl_map *together =
        isl_map_apply_range(isl_map_copy(time), isl_map_reverse(isl_map_copy(time)));
    together = isl_map_intersect(together, isl_map_copy(sharing));
    struct kind kind = {.simultaneous = spread ? dimension(distances(together, place, place)) : 0};
    kind.delivery = spread ? DELIVERY_BROADCAST : single_delivery(mapping, dependence);
    kind.anticipated = spread - kind.simultaneous;
    kind.local = dimension(isl_map_deltas(sharing)) - spread;
    /* A tiled allocation spreads one dimension over two. */
    kind.local = kind.local < 0 ? 0 : kind.local;
    isl_map_free(together);
    return kind;
}

const char *kind_name(struct kind kind)
{
    static const char *const names[] = {"unknown", "local", "uniform", "point to point"};
    if (kind.delivery != DELIVERY_BROADCAST)
        return names[kind.delivery];
    if (kind.simultaneous && kind.anticipated)
        return "true and anticipated broadcast";
    return kind.simultaneous ? "true broadcast" : "anticipated broadcast";
}
