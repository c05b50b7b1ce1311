/* The ways to fold a mapping onto a target's processors, and the best of them. */
#ifndef PARE_BUDGET_FOLDS_H
#define PARE_BUDGET_FOLDS_H

#include "budget/verdict.h"

enum {
    MOST_FOLDS = 24 /* that are compared for one mapping */
};

/* Whether the mapping has no grid, and uses more processors than it may. */
bool needs_folding(const struct setup *setup);

/*
 * Copies of the mapping with a grid that leaves no room for another row, and block or cyclic along
 * each axis. Grids that use more processors come first, and among those the squarer ones.
 * Gives their number, which is at least 1 and at most `most`. The arena owns them.
 */
size_t folds_list(const struct setup *setup, size_t most, struct arena *arena,
                  struct mapping **mappings);

struct fold_choice {
    const struct mapping *mapping; /* the first of those that allocate least */
    struct verdict verdict;        /* zeroed if `compared` is 0; the caller frees it */
    int compared;
    int given_up;         /* others, which took too much work to plan */
    enum outcome outcome; /* not OUTCOME_DONE if a limit of time or memory may have hidden one */
};

/* Plans the first `most` folds of the list. The arena owns the chosen mapping. */
struct fold_choice folds_choose(const struct setup *setup, size_t most,
                                struct arena *arena, const struct limits *limits);

/* "block", "cyclic" or "cyclic(2)". The caller frees it. */
char *fold_name(struct fold fold);

/* As a model file has it: "grid: [2, 2], fold: [block, cyclic]". The caller frees it. */
char *folds_text(const struct mapping *mapping);

#endif
