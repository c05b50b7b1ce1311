/* What a compiler works out before it selects instructions, done on the loop form. */
#ifndef PARE_BUDGET_PRICING_FOLDING_H
#define PARE_BUDGET_PRICING_FOLDING_H

#include "loops/program.h"

/* Writes out the loops that are marked for it, and reads the fixed cells of known constants. */
void fold_as_compiled(struct program *program);

#endif
