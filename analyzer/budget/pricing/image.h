/*
 * What a node's compiled program will take beside its data. docs/reference/budgets.md gives the
 * accuracy.
 */
#ifndef PARE_BUDGET_PRICING_IMAGE_H
#define PARE_BUDGET_PRICING_IMAGE_H

#include "budget/pricing/operations.h"

struct image_estimate {
    bool is_known;
    /* Bounds, for the core's compiler and flags. The user's own functions are not in them. */
    double stack_bytes;
    double library_bytes; /* of RAM for the C library's data, unless the runtime counts that */
    double code_bytes;    /* with library routines and their tables */
    double table_bytes;   /* the constants, as the passes have laid them out */
    double fullest_bytes; /* of those two together, where nodes have different constants; or 0 */
    /* Of one call, without what the frames on a bus take. The first two are the slowest node's. */
    double instructions;
    double cycles;
    double mean_cycles;
    double slower_cycles; /* that other data than the typical can add, in library routines */
    double copies[MOST_MEMORY_LEVELS]; /* see struct operation_counts */
};

/* Whether the back end's processors run compiled code on the target's core. */
bool has_image(const struct target *target, enum backend backend);

/*
 * For any other back end only the cycles mean something, and only beside another program's. It is
 * not known after a message. `slowest` may be NULL.
 */
struct image_estimate image_estimate(const struct plan *plan, const struct target *target,
                                     enum backend backend, struct operation_counts *slowest,
                                     struct diagnostics *diagnostics);

/* Counts the first processor's program again, for the watcher. Gives false if there is none. */
bool image_watch(const struct plan *plan, const struct target *target, enum backend backend,
                 const struct count_watcher *watcher);

double counted_cycles(const struct core *core, const struct operation_counts *counts);

#endif
