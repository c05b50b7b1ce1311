/* The points of a small set, and counts (see count/sum.h) at them. */
#ifndef PARE_BUDGET_POINTS_H
#define PARE_BUDGET_POINTS_H

#include "count/sum.h"

struct point_list {
    size_t count;
    isl_val_list **items; /* the coordinates of each */
};

/* They are in no set order. There are none if isl fails. */
struct point_list point_list_of(__isl_take isl_set *set);
void point_list_free(struct point_list list);

__isl_give isl_val_list *point_coordinates(__isl_take isl_point *point);

/* Exact below 2^53. It is NaN if the value is NULL, so that a failure reaches the result. */
double real_of(__isl_take isl_val *value);

#endif
