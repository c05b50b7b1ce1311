#include "transform/lccp/edges.h"

#include "transform/lccp/geometry.h"

const char *const edge_class_names[CLASS_COUNT] = {"local", "shift", "permutation", "broadcast",
                                                   "general"};

static bool is_shift(isl_map *moves)
{
    isl_set *vectors = isl_map_deltas(isl_map_copy(moves));
    bool is_one = isl_set_is_singleton(vectors) == isl_bool_true;
    isl_set_free(vectors);
    return is_one;
}

static bool is_permutation(isl_map *moves)
{
    int rank = isl_map_dim(moves, isl_dim_out);
    uint64_t taken = 0;
    for (int to = 0; to < rank; to++) {
        int from = 0;
        while (from < rank && (taken >> from & 1 || !equates(moves, from, to)))
            from++;
        if (from == rank)
            return false;
        taken |= (uint64_t)1 << from;
    }
    return true;
}

enum edge_class edge_classify(const struct spacetime *spacetime,
                              const struct dependence *dependence)
{
    isl_map *homes = spacetime->processors[dependence->variable->position];
    if (!homes)
        return dependence->variable->is_constant ? CLASS_LOCAL : CLASS_BROADCAST;
    isl_map *emitters = spacetime->emitters[dependence->variable->position];
    isl_map *readers = isl_map_range_factor_domain(spacetime_reads(spacetime, dependence));
    isl_map *moves =
        isl_map_apply_range(isl_map_reverse(isl_map_copy(emitters)), isl_map_copy(readers));
    enum edge_class class = isl_map_is_subset(readers, homes)    ? CLASS_LOCAL
                            : !isl_map_is_single_valued(readers) ? CLASS_BROADCAST
                            : is_shift(moves)                    ? CLASS_SHIFT
                            : is_permutation(moves)              ? CLASS_PERMUTATION
                                                                 : CLASS_GENERAL;
    isl_map_free(moves);
    isl_map_free(readers);
    return class;
}
