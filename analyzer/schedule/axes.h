/* Rows that can be a coordinate of an allocation. */
#ifndef PARE_SCHEDULE_AXES_H
#define PARE_SCHEDULE_AXES_H

#include "schedule/rows.h"

/*
 * One for each subscript of each variable of the greatest rank, with the other variables placed
 * where what they read is, or where they are read. Then the same with the subscripts of one name.
 */
struct tuples axes_find(const struct row_form *form);

#endif
