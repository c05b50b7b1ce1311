/* What each message of a plan holds. */
#ifndef PARE_PLAN_TRANSFERS_H
#define PARE_PLAN_TRANSFERS_H

#include "plan/plan.h"

/* Fills in the plan's transfers and its longest message. */
void transfers_find(struct plan *plan);

#endif
