/*
 * A sum is a list of piecewise quasi-polynomials on one set space without parameters. It is kept
 * as a list because adding them up would multiply their pieces.
 */
#ifndef PARE_COUNT_SUM_H
#define PARE_COUNT_SUM_H

#include <isl/polynomial.h>
#include <isl/set.h>
#include <isl/val.h>

/* The least and greatest value of each coordinate. The lists are NULL after a failure. */
struct box {
    isl_val_list *low;
    isl_val_list *high;
};

/*
 * Its coordinates are the set's parameters, which are taken to fit in 64 bits, and then its
 * dimensions. The set must be bounded at each size. An empty set gives the origin.
 */
struct box box_around(__isl_take isl_set *set);
struct box box_copy(struct box box);
void box_free(struct box box);

/* Appends the terms of `more`, each multiplied by `factor`. */
__isl_give isl_pw_qpolynomial_list *sum_add(__isl_take isl_pw_qpolynomial_list *sum,
                                            __isl_keep isl_pw_qpolynomial_list *more, long factor);

/* The point of a set space that has the first of these coordinates. */
__isl_give isl_point *point_at(__isl_take isl_space *space, __isl_keep isl_val_list *coordinates);

__isl_give isl_val *sum_value(__isl_keep isl_pw_qpolynomial_list *sum,
                              __isl_keep isl_val_list *coordinates);

/*
 * The greatest value of an integer sum on the box, or 0 if it is nowhere positive. Unless `at` is
 * NULL, `*at` gets the coordinates of a point with that value, or NULL for 0.
 */
__isl_give isl_val *sum_maximum(__isl_keep isl_pw_qpolynomial_list *sum, struct box box,
                                __isl_give isl_val_list **at);

/* Whether the sum is above 0 anywhere on the box. `at` is as for `sum_maximum`. */
isl_bool sum_exceeds_zero(__isl_keep isl_pw_qpolynomial_list *sum, struct box box,
                          __isl_give isl_val_list **at);

#endif
