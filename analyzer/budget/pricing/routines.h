/* The ways through a library routine, of which its operands choose one. */
#ifndef PARE_BUDGET_PRICING_ROUTINES_H
#define PARE_BUDGET_PRICING_ROUTINES_H

#include "loops/ir/expr.h"
#include "simulate/number.h"
#include "target/instructions.h"

struct way {
    enum machine_operation operation; /* in place of the routine's own, unless it is that */
    enum machine_operation step;
    double steps; /* which come on top */
};

/* Whether the core has a routine for the operation, whose length depends on the operands. */
bool has_ways(const struct core *core, enum machine_operation operation);

/* With only one operand, `b` is `a` again. */
struct way way_through(enum machine_operation routine, struct number a, struct number b,
                       struct number result);

/* The slowest that data of any usual size take. It leaves out sines of a great many turns. */
struct way slowest_way(enum machine_operation routine, const struct ir_expr *expr);

#endif
