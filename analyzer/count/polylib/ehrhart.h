/* Counting by PolyLib's interpolation, which is slow for long periods and now and then wrong. */
#ifndef PARE_COUNT_POLYLIB_EHRHART_H
#define PARE_COUNT_POLYLIB_EHRHART_H

#include <isl/map.h>
#include <isl/polynomial.h>

/*
 * The size of each image of a map that has no parameters and no unknown floors. Gives NULL where
 * its numbers are too large for interpolation. It prints as it goes, and may crash.
 */
__isl_give isl_pw_qpolynomial *ehrhart_count(__isl_keep isl_basic_map *map);

#endif
