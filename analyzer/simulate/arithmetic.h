/*
 * The value of a right side, as docs/data.md defines it. Generated programs are checked against
 * this, so it takes nothing from their runtime.
 */
#ifndef PARE_SIMULATE_ARITHMETIC_H
#define PARE_SIMULATE_ARITHMETIC_H

#include "simulate/data.h"

/* What the names of a right side stand for in one computation. */
struct computation {
    const struct model *model;
    const struct data *data; /* for its tables */
    const int64_t *indices;
    const struct number *operands; /* by dependence of the equation */
    const struct expr *by_zero;    /* becomes the first integer division by zero, if there is one */
};

struct number arithmetic_evaluate(const struct expr *expr, struct computation *computation);

#endif
