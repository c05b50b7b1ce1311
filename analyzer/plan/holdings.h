/* Which values a processor keeps together: its own of each variable, and groups of copies. */
#ifndef PARE_PLAN_HOLDINGS_H
#define PARE_PLAN_HOLDINGS_H

#include "plan/plan.h"

/* Lists the plan's holdings, with their variables and the dependences that they serve. */
void holdings_find(struct plan *plan);

#endif
