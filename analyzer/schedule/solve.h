/* Finds one row of a schedule, by an integer program over the edges' cones. */
#ifndef PARE_SCHEDULE_SOLVE_H
#define PARE_SCHEDULE_SOLVE_H

#include "schedule/graph.h"

/* No reader may ever come before what it reads. This says where it must come after. */
enum demand {
    DEMAND_NOWHERE,
    DEMAND_MOST, /* on as many edges as can be */
    DEMAND_EVERYWHERE,
};

/* The coefficients that subscripts may have. */
struct coefficient_range {
    bool is_set;
    int64_t least;
    int64_t most;
};

struct goal {
    struct edges edges;
    const int *groups; /* only the units of `group` take part; NULL for all units */
    int group;
    enum demand demand;
    bool only_constants;
    struct coefficient_range range;

    int anchor;               /* the unit that is not shifted */
    const int64_t *direction; /* its subscripts' coefficients, up to a positive factor; or NULL */
    bool may_skew;            /* where the direction has 0, the anchor may have anything */
    bool is_fastest;          /* above all, least time from first to last at the model's sizes */
};

/*
 * Writes the terms of the units that take part: those that keep readers nearest to what they read,
 * and then the smallest. That makes the shifts the least legal ones. Gives false if there are none.
 */
bool solve_row(struct graph *graph, const struct goal *goal, int64_t *row);

/* All rows that are strictly legal for the edges. Each unit in turn has a dimension for each term.
 */
__isl_give isl_basic_set *legal_rows(struct graph *graph, struct edges edges);

#endif
