/* A size from which on a mapping provably cannot fit, whatever its fold and its layout. */
#ifndef PARE_BUDGET_CEILING_H
#define PARE_BUDGET_CEILING_H

#include "budget/verdict.h"

/* { [n] }: the values from 0 up of one parameter that meet `assume`, with the others as given. */
__isl_give isl_set *allowed_sizes(const struct model *model, int parameter);

/* Those of the sizes that are at least `least`. */
__isl_give isl_set *sizes_from(__isl_keep isl_set *sizes, int64_t least);

/*
 * A value of the parameter, at most `most`, at and above which the eager inputs alone, or the kept
 * results alone, overfill all the processors together. Gives -1 if it finds none.
 */
int64_t ceiling_find(const struct setup *setup, int parameter, int64_t most,
                     const struct limits *limits);

#endif
