/*
 * A sum of piecewise quasi-polynomials on one set space without parameters. Its terms are kept
 * apart because adding them up would multiply their pieces. A sum is NULL after a failure.
 */
#ifndef PARE_COUNT_SUM_H
#define PARE_COUNT_SUM_H

#include <isl/polynomial.h>
#include <isl/set.h>
#include <isl/val.h>
#include <stdint.h>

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

/* It is 0, and takes its coordinates from what is first added to it. */
struct sum *sum_new(void);

/* How the sets that are added to a sum are counted. */
enum counting {
    COUNT_TO_EVALUATE, /* exactly and soon, in any number of terms; as for `sum_new` */
    COUNT_TO_WRITE,    /* exactly, in the few terms that a formula needs */
    COUNT_FROM_ABOVE,  /* by volumes (see volume.h), so that the sum is a bound */
};

struct sum *sum_counted(enum counting counting);
enum counting sum_counting(const struct sum *sum);
void sum_free(struct sum *sum);

/* These take the sum and give it back. What they add may lack its last coordinates. */
struct sum *sum_add(struct sum *sum, const struct sum *more, long factor);
struct sum *sum_add_function(struct sum *sum, __isl_take isl_pw_qpolynomial *function);

/* Tells the search that each value of these coordinates, as bits, has terms of its own. */
struct sum *sum_listed(struct sum *sum, uint64_t coordinates);

/* For count/ itself: the terms of a sum that has at least `rank` coordinates. */
struct problem *sum_terms(struct sum *sum, int rank);
const struct problem *sum_problem(const struct sum *sum); /* NULL after a failure */

/* The sum as one function. */
__isl_give isl_pw_qpolynomial *sum_function(const struct sum *sum, __isl_take isl_space *domain);

/* The point of a set space that has the first of these coordinates. */
__isl_give isl_point *point_at(__isl_take isl_space *space, __isl_keep isl_val_list *coordinates);

__isl_give isl_val *sum_value(const struct sum *sum, __isl_keep isl_val_list *coordinates);

/*
 * The greatest value of an integer sum on the box, or 0 if it is nowhere positive. Unless `at` is
 * NULL, `*at` gets the coordinates of a point with that value, or NULL for 0.
 */
__isl_give isl_val *sum_maximum(const struct sum *sum, struct box box,
                                __isl_give isl_val_list **at);

/* The same, but done as soon as it reaches `ceiling`, which it never passes. That may be NULL. */
__isl_give isl_val *sum_maximum_under(const struct sum *sum, struct box box,
                                      __isl_keep isl_val *ceiling, __isl_give isl_val_list **at);

/* A point at which the sum is positive and within a millionth of its maximum, or NULL. */
__isl_give isl_val_list *sum_nearly_best(const struct sum *sum, struct box box);

/*
 * Whether the sum is above 0 anywhere on the box. `at` is as for `sum_maximum`. It gives an error
 * rather than look at more than `most_cells` parts of the box, unless that is 0.
 */
isl_bool sum_exceeds_zero(const struct sum *sum, struct box box, long most_cells,
                          __isl_give isl_val_list **at);

#endif
