/* The ways to fold a mapping onto a number of processors. */
#ifndef PARE_BUDGET_FOLDS_H
#define PARE_BUDGET_FOLDS_H

#include "model/model.h"

/* Whether the mapping has no grid, and uses more than `processors`. */
bool needs_folding(const struct model *model, const struct mapping *mapping, int64_t processors);

/*
 * Gives at most `most` copies of the mapping, each with another grid or fold, and their number.
 * Grids that use more processors come first, and among those the squarer ones. The arena owns them.
 */
struct mapping *folds_list(const struct model *model, const struct mapping *mapping,
                           int64_t processors, size_t most, struct arena *arena, size_t *count);

/* As a model file has it: "grid: [2, 2], fold: [block, cyclic]". The caller frees it. */
char *folds_text(const struct mapping *mapping);

#endif
