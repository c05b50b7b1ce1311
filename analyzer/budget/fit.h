/*
 * The mapping to use on a target, with its plan and verdict. `check` reports it and `generate`
 * prints it, so the two cannot disagree.
 */
#ifndef PARE_BUDGET_FIT_H
#define PARE_BUDGET_FIT_H

#include "budget/choice.h"

struct fit {
    struct arena arena;
    struct setup setup;            /* its mapping is the one to use */
    const struct mapping *written; /* the same, unless that one was folded for the user */
    struct fold_counts folds;

    struct plan *plan;
    struct runtime_size runtime;
    struct verdict verdict;
};

/*
 * A mapping that has no grid and needs more processors than the target has is given the fold that
 * allocates least. What `setup` points to must outlive the result. Gives NULL after a message.
 */
struct fit *fit_new(struct setup setup, const struct limits *limits,
                    struct diagnostics *diagnostics);
void fit_free(struct fit *fit);

static inline bool fit_was_folded(const struct fit *fit)
{
    return fit->setup.mapping != fit->written;
}

#endif
