/* Looks through equations that only copy a value. */
#ifndef PARE_TRANSFORM_LCCP_COPIES_H
#define PARE_TRANSFORM_LCCP_COPIES_H

#include "model/model.h"

#include <isl/union_map.h>

/*
 * { X[copy] -> Y[original] }, a function. It leaves out the equations whose elements no operation
 * also reads under another name, so that a copy which only stages a value keeps doing so.
 */
__isl_give isl_union_map *copy_originals(const struct model *model);

/* Replaces each element in the range of `reads` by its original, if it has one. */
__isl_give isl_union_map *read_originals(__isl_take isl_union_map *reads,
                                         __isl_keep isl_union_map *originals);

#endif
