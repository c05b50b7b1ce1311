/* The one place where barvinok counts. */
#ifndef PARE_COUNT_CONVEX_H
#define PARE_COUNT_CONVEX_H

#include <isl/map.h>
#include <isl/polynomial.h>

/* The size of each image of a map that has no parameters and no unknown floors. */
__isl_give isl_pw_qpolynomial *count_convex(__isl_take isl_basic_map *map);

/*
 * A bound on the same, for a map without floors: the volume of each image, after its faces have
 * moved out by a unit cube. That is a polynomial on each chamber, whatever the coefficients.
 */
__isl_give isl_pw_qpolynomial *convex_volume(__isl_take isl_basic_map *map);

#endif
