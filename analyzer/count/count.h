/*
 * Counting integer points, and the greatest such count. These call barvinok, so they belong in a
 * process that can be stopped (see base/workers.h). They give NULL if a library fails.
 */
#ifndef PARE_COUNT_COUNT_H
#define PARE_COUNT_COUNT_H

#include <isl/map.h>
#include <isl/set.h>
#include <isl/val.h>

/* The number of points in a bounded set that has no parameters. */
__isl_give isl_val *count_points(__isl_take isl_set *set);

/* The most points that a bounded map without parameters gives one point of its domain. */
__isl_give isl_val *count_largest_image(__isl_take isl_map *map);

#endif
