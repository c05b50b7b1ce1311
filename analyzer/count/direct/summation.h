/*
 * Counts by summing one variable after another between its bounds (Pugh, 1994). Boxes, tiles and
 * triangles take microseconds this way, and barvinok takes a millisecond for anything.
 */
#ifndef PARE_COUNT_DIRECT_SUMMATION_H
#define PARE_COUNT_DIRECT_SUMMATION_H

#include "count/direct/system.h"

/*
 * Adds the system's sum to the problem. Gives false, and adds no term, if it has many cases. With
 * `wants_few_terms` it gives up sooner.
 */
bool summation_add(const struct system *system, struct problem *problem, bool wants_few_terms);

#endif
