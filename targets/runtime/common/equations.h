/* What equations.c needs besides the model's arithmetic. Divisors here are positive. */
#ifndef PARE_EQUATIONS_H
#define PARE_EQUATIONS_H

#include "driver.h"

static inline int64_t index_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t index_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t index_floor(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static inline int64_t index_ceil(int64_t a, int64_t b)
{
    return a / b + (a % b > 0);
}

static inline int64_t index_mod(int64_t a, int64_t b)
{
    return a % b + (a % b < 0 ? b : 0);
}

struct evaluation {
    void *const *values;
    int failed; /* the first equation that divided by zero */
};

static inline void evaluation_fail(struct evaluation *evaluation, int equation)
{
    if (!evaluation->failed)
        evaluation->failed = equation;
}

#define PARE_FAIL(equation) evaluation_fail(evaluation, equation)

#endif
