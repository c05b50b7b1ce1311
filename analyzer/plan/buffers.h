/* Which holdings share a buffer, and the cell of each value. */
#ifndef PARE_PLAN_BUFFERS_H
#define PARE_PLAN_BUFFERS_H

#include "plan/conflicts.h"

/* Fills in the plan's buffers, but for their pools, and each holding's buffer and cell. */
void buffers_find(struct plan *plan, struct conflicts *conflicts);

/* Whether saving this many bytes is worth a search, where the largest buffer has `largest`. */
bool is_worth_saving(__isl_keep isl_val *bytes, __isl_keep isl_val *largest);

#endif
