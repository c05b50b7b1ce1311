/* When and where a mapping computes each value. */
#ifndef PARE_SIMULATE_PLACEMENT_H
#define PARE_SIMULATE_PLACEMENT_H

#include "simulate/values.h"

struct placement {
    const struct values *values;
    const struct mapping *mapping;
    struct tuples times;      /* those at which something is computed, sorted */
    struct tuples processors; /* those that compute or own something, after the fold, sorted */
    uint32_t first_computed;  /* the values before it are inputs */
    uint32_t *step;           /* by computed value: a position among the times */
    uint32_t *first_home;     /* by value: its first among the `homes`; one more entry ends them */
    uint32_t *homes;          /* positions among the processors */
};

/*
 * The processors that compute a value, or own it, in order. The first is its emitter. A constant
 * has none, and so has an input from the host.
 */
struct homes {
    size_t count;
    const uint32_t *processors;
};

struct homes placement_homes(const struct placement *placement, uint32_t value);

/* The values must outlive the result. Gives NULL after a message. */
struct placement *placement_new(const struct values *values, const struct mapping *mapping,
                                struct diagnostics *diagnostics);
void placement_free(struct placement *placement);

#endif
