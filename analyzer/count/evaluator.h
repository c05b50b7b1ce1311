/* A sum (see sum.h) that is read once, and then evaluated far quicker than by `sum_value`. */
#ifndef PARE_COUNT_EVALUATOR_H
#define PARE_COUNT_EVALUATOR_H

#include <isl/polynomial.h>
#include <isl/val.h>

/* Evaluators share a stack of memory, so free the newest first. */
struct evaluator *evaluator_new(__isl_take isl_pw_qpolynomial_list *sum);
void evaluator_free(struct evaluator *evaluator);

/* NULL if the sum could not be read. */
__isl_give isl_val *evaluator_value(const struct evaluator *evaluator,
                                    __isl_keep isl_val_list *coordinates);

#endif
