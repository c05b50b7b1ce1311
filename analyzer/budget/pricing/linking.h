/*
 * The library routines that a program may link. This relies on no guess at what a compiler folds or
 * writes out, as one missed routine can be larger than all of the program's own code.
 */
#ifndef PARE_BUDGET_PRICING_LINKING_H
#define PARE_BUDGET_PRICING_LINKING_H

#include "loops/program.h"
#include "target/instructions.h"

struct linked {
    int code_bytes;
    int stack_bytes;      /* of the deepest */
    bool has_mathematics; /* from <math.h> */
};

/* The operations that a program may have. A zeroed one has none. */
struct linker {
    bool has[OP_COUNT];
    bool negates; /* a float, so that a compiler may turn sums and differences into each other */
    bool has_unknowns; /* floats that a compiler will know, and may find a simpler operation for */
};

void linker_add(struct linker *linker, const struct program *program);
struct linked linked_routines(const struct linker *linker, const struct core *core);

/* OP_BLOCK_COPY or OP_BLOCK_FILL, if one call can stand for all turns of a store; else OP_COUNT. */
enum machine_operation block_operation(const struct ir_statement *loop,
                                       const struct ir_statement *store);

#endif
