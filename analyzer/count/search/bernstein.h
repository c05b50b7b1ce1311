/*
 * Bernstein's bound of a quadratic on a polytope: it is at most the greatest value of its polar
 * form at a pair of vertices. Unlike a bound on a box, that stays close on the long wedges that
 * open sizes give. It is found in floating point, with room for the rounding, and in integers
 * where that room leaves it open. Higher degrees take as many vertices at a time, in integers.
 */
#ifndef PARE_COUNT_SEARCH_BERNSTEIN_H
#define PARE_COUNT_SEARCH_BERNSTEIN_H

#include "count/search/estimate.h"

/* True only if a polynomial in the symbols is below `limit` all over the region. */
bool is_plainly_below(struct estimates *estimates, struct polynomial p, number limit);

#endif
