/* Space shared between buffers that are never live together. */
#ifndef PARE_PLAN_POOLS_H
#define PARE_PLAN_POOLS_H

#include "plan/conflicts.h"

/* Gives each buffer its pool and offset, and the plan its totals. */
void pools_find(struct plan *plan, struct conflicts *conflicts);

#endif
