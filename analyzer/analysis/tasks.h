/* The parts of an analysis, which run in worker processes. */
#ifndef PARE_ANALYSIS_TASKS_H
#define PARE_ANALYSIS_TASKS_H

#include "analysis/analysis.h"
#include "base/channel.h"

/* What the tasks of one mapping start from. */
struct subject {
    const struct model *model;
    struct analysis *analysis;
    bool is_brief; /* see struct analyze_options */
    struct spacetime *given;
    struct box given_box;
    struct spacetime *general; /* at all sizes; NULL if that is too hard */
    struct formula_scope scope;
    struct contents contents; /* at all sizes: what this worker has counted so far */
    /* For bounds, once this worker needs them: on one processor, on windows, and as it is mapped.
     */
    struct subject *merged;
    struct subject *windowed;
    struct subject *as_mapped;
};

/* An item is a dependence, a variable, a total or a tally. */
struct task {
    bool is_hard_folded;  /* a fold changes the work that it gets (see batch.c) */
    int items_per_worker; /* starting one takes as long as a small item */

    int (*item_count)(const struct model *model);
    /* Whether the item still needs this task. NULL: always. */
    bool (*is_needed)(const struct subject *subject, int item);
    /* Fills in its part of the analysis. Gives false if a library failed. */
    bool (*run)(struct subject *subject, int item);
    void (*pass)(struct channel *channel, struct subject *subject, int item);
};

enum {
    FEW_ITEMS = 8,
    ALL_ITEMS = 1 << 30,
};

/* Each list ends with an empty task. */
extern const struct task number_tasks[];
extern const struct task kind_tasks[];
extern const struct task geometry_tasks[];
extern const struct task formula_tasks[];
extern const struct task level_number_tasks[];
extern const struct task level_formula_tasks[];

/* For the formulas that are still missing. Totals are bounded by the variables' formulas. */
extern const struct task close_bound_tasks[];
extern const struct task window_bound_tasks[];
extern const struct task merged_bound_tasks[];
extern const struct task detail_bound_tasks[];
extern const struct task box_bound_tasks[];
extern const struct task total_bound_tasks[];
extern const struct task level_bound_tasks[];

/* After `number_tasks`: gives a variable's peak to the reference that has all its lifetimes. */
void share_numbers(struct subject *subject);

/* For a formula of something that is at least the figure. */
struct formula as_rough_bound(struct formula formula);

int count_dependences(const struct model *model);
void pass_formula(struct channel *channel, struct formula *formula);

#endif
