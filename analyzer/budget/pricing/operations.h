/* The machine operations of a program, as an optimizing compiler is likely to leave them. */
#ifndef PARE_BUDGET_PRICING_OPERATIONS_H
#define PARE_BUDGET_PRICING_OPERATIONS_H

#include "budget/pricing/frequencies.h"
#include "target/instructions.h"

struct typical_run;

struct operation_counts {
    double run[OP_COUNT];     /* in one call */
    double written[OP_COUNT]; /* in the code */
    double user_cycles;       /* that the model states for its own functions, in one call */
    double slower_cycles;     /* that its library routines can take beyond those on typical data */
    double table_bytes;       /* of the constants that it reads */
    double copies[MOST_MEMORY_LEVELS]; /* that one call starts, by the mapping's levels */
    int call_depth;                    /* of the program's functions */
    int stack_words;                   /* the most values that those keep, at once */
    int local_bytes;                   /* the most of their arrays, at once */
};

/* Is told the counts so far after each statement, in the order of the program's text. */
struct count_watcher {
    void (*after)(const struct ir_statement *, const struct operation_counts *, void *context);
    void *context;
};

/* `watcher` may be NULL. */
struct operation_counts operations_count(struct program *program, const struct core *core,
                                         const struct frequencies *frequencies,
                                         const struct typical_run *typical,
                                         const struct count_watcher *watcher);

#endif
