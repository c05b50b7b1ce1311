/*
 * How to narrow down the maximum of one polynomial on a region without visiting its points.
 *
 * Where the polynomial never falls along an axis, some best point has no next point on that axis
 * in the region. It then lies within a few planes of a facet, and each plane has a dimension less.
 * The difference of a quadratic along an axis is affine, so one cut makes this true on both sides.
 */
#ifndef PARE_COUNT_SEARCH_MOVE_H
#define PARE_COUNT_SEARCH_MOVE_H

#include "count/search/polynomial.h"

struct move {
    enum {
        MOVE_TO_FACETS, /* look only at the points that have no next one along the axis */
        MOVE_CUT,       /* look at both sides of `plane` */
        MOVE_ENUMERATE, /* look at each value of `plane` */
    } kind;
    int axis;
    int direction; /* 1, -1, or 0 for both */
    form plane;
    number cost; /* the number of planes that it leads to */
};

/* The region has at least one coordinate, and the polynomial is in its coordinates. */
struct move choose_move(const struct region *region, struct polynomial p);

/* Whether a step along the move's axis and direction can cross the facet. */
bool move_meets(struct move move, form facet);

/* The form that is at least 0 on the upper half of the values of `a`. */
form upper_half(const struct region *region, form a);

#endif
