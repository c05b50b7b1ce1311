/*
 * A bound on a system's count that has the same leading part, and none of the floors that long
 * periods give: the volume around its points, in units of their own lattice.
 */
#ifndef PARE_COUNT_VOLUME_H
#define PARE_COUNT_VOLUME_H

#include "count/direct/system.h"
#include "count/sum.h"

/*
 * For a system with the weight 1. Gives false, and adds nothing, if it is thin in all directions or
 * past a limit.
 */
bool volume_add(struct sum **sum, const struct system *system, isl_ctx *ctx);

#endif
