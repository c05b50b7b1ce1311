/* Between isl's matrices and tuples of plain numbers. */
#ifndef PARE_SCHEDULE_MATRIX_H
#define PARE_SCHEDULE_MATRIX_H

#include "base/tuples.h"

#include <isl/mat.h>

/* These give 0 for what is no integer or is beyond MOST_ROW_NUMBER, and then set `*is_huge`. */
int64_t small_number(__isl_take isl_val *value, bool *is_huge);
struct tuples matrix_read(__isl_take isl_mat *matrix, bool *is_huge);

__isl_give isl_mat *matrix_of(isl_ctx *ctx, const struct tuples *rows);
int matrix_rank(isl_ctx *ctx, const struct tuples *rows);

#endif
