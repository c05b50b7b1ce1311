/* Numbers on their way from a worker to its parent, one on each line and without rounding. */
#ifndef PARE_BUDGET_ANSWERS_H
#define PARE_BUDGET_ANSWERS_H

#include <isl/val.h>
#include <stdio.h>

/* NULL and NaN, which stand for a failed library call, end the worker as a failure. */
void answer_put_integer(FILE *answer, __isl_keep isl_val *value);
void answer_put_real(FILE *answer, double value);

/* These read the answer of a worker that is done, and move `*rest` to the next line. */
__isl_give isl_val *answer_take_integer(char **rest, isl_ctx *ctx);
double answer_take_real(char **rest);

#endif
