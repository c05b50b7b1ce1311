/* The parts of an analysis that run in a process each. */
#ifndef PARE_ANALYSIS_TASKS_H
#define PARE_ANALYSIS_TASKS_H

#include "analysis/analysis.h"
#include "base/channel.h"

/* What the tasks of one mapping start from. */
struct subject {
    const struct model *model;
    struct analysis *analysis;
    struct spacetime *given;
    struct box given_box;
    struct spacetime *general; /* at all sizes; NULL if that is too hard */
    struct formula_scope scope;
};

/* An item is a dependence, a variable, a total or a tally. */
struct task {
    int (*item_count)(const struct model *model);
    /* Whether the item still needs this task. NULL: always. */
    bool (*is_needed)(const struct subject *subject, int item);
    /* Fills in its part of the analysis. Gives false if a library failed. */
    bool (*run)(struct subject *subject, int item);
    void (*pass)(struct channel *channel, struct subject *subject, int item);
};

/* Each list ends with an empty task. */
extern const struct task number_tasks[];
extern const struct task kind_tasks[];
extern const struct task total_formula_tasks[];
extern const struct task detail_formula_tasks[];

/* For the formulas that are still missing. Totals are bounded by the variables' formulas. */
extern const struct task detail_bound_tasks[];
extern const struct task total_bound_tasks[];

int count_dependences(const struct model *model);

#endif
