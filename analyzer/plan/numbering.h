/* Coordinates that close the gaps between the values of one processor, as a cyclic fold leaves. */
#ifndef PARE_PLAN_NUMBERING_H
#define PARE_PLAN_NUMBERING_H

#include "plan/plan.h"

/* { [v] -> [x] }, one to one on the values that any one processor has in the holding. */
__isl_give isl_multi_aff *dense_numbering(struct plan *plan, const struct holding *holding);

#endif
