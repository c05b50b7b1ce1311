/* Reorders sums and products, which changes how floats are rounded. */
#ifndef PARE_TRANSFORM_LCCP_REGROUP_H
#define PARE_TRANSFORM_LCCP_REGROUP_H

#include "model/model.h"

/*
 * The model as YAML, with the operands that depend on fewest indices brought together, so that
 * `A[i,j] - B[i]*B[i] + B[i]` becomes `B[i] - B[i]*B[i] + A[i,j]`. The caller frees it.
 */
char *regrouped_text(const struct model *model);

#endif
