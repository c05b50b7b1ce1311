/*
 * Under a cyclic fold, floors tie the time to processors that have few values each, and repeat with
 * long periods. These find the cuts that keep their residues from multiplying a search's cells.
 */
#ifndef PARE_COUNT_SEARCH_PERIODS_H
#define PARE_COUNT_SEARCH_PERIODS_H

#include "count/search/cell.h"

/* A coordinate of the form with few values, such as a processor's under a cyclic fold; or NULL. */
form narrow_coordinate(const struct region *region, form a);

/*
 * floor(x / period), for a floor that repeats with that period along x, its only coordinate that is
 * not narrow. The period is 1 if it has no such coordinate, and 0 if it has several.
 */
struct floor_parts periods_of(const struct region *region, struct floor_parts parts);

/*
 * A plane that spares most of a cell the residues of a floor, or NULL. It cuts off where the next
 * condition is decided whatever its floors' fractions, or else halves a bulge.
 */
form sparing_plane(const struct cell *cell, struct estimates *estimates);

bool has_long_period(const struct problem *problem);

/* Whether the narrow coordinates have few values even when taken together. */
bool is_narrow_in_all(const struct problem *problem, const struct range *box);

#endif
