/* Counts at a model's own sizes that no mapping changes. They bound any candidate at any size. */
#ifndef PARE_EXPLORE_TOTALS_H
#define PARE_EXPLORE_TOTALS_H

#include "explore/sample.h"

struct totals {
    double *cycles; /* by equation: of one instance */
    double all_cycles;
    int anchor;           /* the equation with most of those */
    double *host_bytes;   /* by variable: of an input's values that are read, or of an output */
    double runtime_bytes; /* the least that a node needs beside its buffers */
};

struct totals totals_find(const struct setup *setup);
void totals_free(struct totals *totals);

#endif
