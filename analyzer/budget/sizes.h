/* One of a model's parameters, varied while the others stay as given. */
#ifndef PARE_BUDGET_SIZES_H
#define PARE_BUDGET_SIZES_H

#include "budget/verdict.h"

/* The position of the one that --largest names, or -1 after a message. */
int varied_parameter(const struct model *model, const char *name, struct diagnostics *diagnostics);

/* { [n] -> X[v] } from [parameters] -> { X[v] }, with the other parameters as given. */
__isl_give isl_map *by_size(__isl_take isl_set *set, const struct model *model, int parameter);

/* { [n] }: the values from 0 up of one parameter that meet `assume`, with the others as given. */
__isl_give isl_set *allowed_sizes(const struct model *model, int parameter);

/* Those of the sizes that are at least `least`. */
__isl_give isl_set *sizes_from(__isl_keep isl_set *sizes, int64_t least);

/* The setup with one parameter changed. The arena owns its model. */
struct setup setup_at_size(struct setup setup, int parameter, int64_t size, struct arena *arena);

#endif
