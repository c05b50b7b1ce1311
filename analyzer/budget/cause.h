/* Why a mapping does not fit. */
#ifndef PARE_BUDGET_CAUSE_H
#define PARE_BUDGET_CAUSE_H

#include "budget/placed_mapping.h"

/* A clause about the largest part of what is past its limit. The arena owns it. */
const char *cause_find(const struct placed_mapping *placed, struct arena *arena);

/* Whether no mapping can fit for that reason. */
bool constants_overfill_flash(const struct placed_mapping *placed);

/* Whether all that is known exactly fits, so that at most the bounds on stack and code do not. */
bool may_fit_when_built(const struct placed_mapping *placed);

#endif
