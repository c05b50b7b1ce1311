/*
 * What a program does on typical data: which way it takes through each library routine, and how
 * often each condition holds. Those are the model's constants, and the inputs of seeded.h.
 */
#ifndef PARE_BUDGET_PRICING_TYPICAL_H
#define PARE_BUDGET_PRICING_TYPICAL_H

#include "budget/pricing/frequencies.h"
#include "simulate/number.h"
#include "target/instructions.h"

enum {
    MOST_WAYS = 6,
};

/* Of one expression, over all its evaluations. */
struct expr_tally {
    uint64_t key;
    double runs;
    double holds;                   /* the runs in which it is not 0 */
    enum machine_operation routine; /* that the ways stand for */
    int way_count;
    struct {
        enum machine_operation operation;
        double runs;
    } ways[MOST_WAYS];
};

/* Its work does not grow with the sizes. */
struct typical_run *typical_run_new(const struct program *program, const struct core *core,
                                    const struct frequencies *frequencies, int64_t processor);
void typical_run_free(struct typical_run *run);

/* NULL unless it is a condition or calls a routine, and the run came by it. */
const struct expr_tally *tally_of(const struct typical_run *run, const struct ir_expr *expr);

/* What a cell holds, of a constant whose cells are known. */
struct number constant_in(const struct ir_array *array, int64_t index);

#endif
