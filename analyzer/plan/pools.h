/* Space shared between buffers that are never live together. */
#ifndef PARE_PLAN_POOLS_H
#define PARE_PLAN_POOLS_H

#include "plan/conflicts.h"

enum {
    WORD_BYTES = 8
};

__isl_give isl_val *round_up(__isl_take isl_val *bytes, int unit);

/* Gives each buffer its pool and offset, and the plan its totals. */
void pools_find(struct plan *plan, struct conflicts *conflicts);

#endif
