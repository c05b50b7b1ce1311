/* Bounds from what processors hold, for the formulas that are out of reach. */
#include "analysis/formula_tasks.h"
#include "model/allocation.h"

bool lacks_dependence(const struct subject *subject, int item)
{
    return !subject->is_brief &&
           subject->analysis->dependences[item].formula.certainty == CERTAINTY_NONE;
}

bool lacks_variable(const struct subject *subject, int item)
{
    return subject->analysis->variables[item].formula.certainty == CERTAINTY_NONE;
}

static bool may_bound_peak(const struct subject *subject, int item)
{
    return subject->general && peak_formula(subject, item)->certainty == CERTAINTY_NONE &&
           has_parts(subject, item);
}

static bool may_bound_dependence(const struct subject *subject, int item)
{
    return subject->general && lacks_dependence(subject, item);
}

static bool bound_peak(struct subject *subject, int item)
{
    struct sum *held = held_for_peak(subject, item);
    struct formula_scope scope = scope_of_peak(subject, item);
    *peak_formula(subject, item) = bound_of_maximum(held, &scope);
    sum_free(held);
    return true;
}

static bool bound_dependence(struct subject *subject, int item)
{
    struct sum *held = held_by_receivers(subject, item);
    struct formula_scope scope = per_processor(subject);
    subject->analysis->dependences[item].formula = bound_of_maximum(held, &scope);
    sum_free(held);
    return true;
}

/* A subject for other relations, which are counted from above. It lasts as long as the worker. */
static struct subject *stand_in(const struct subject *subject, struct spacetime *general)
{
    struct subject *other = allocate(1, sizeof *other);
    *other = (struct subject){subject->model, subject->analysis, .scope = subject->scope};
    other->general = general;
    general->counting = COUNT_FROM_ABOVE;
    other->scope.box = peak_box(other->general);
    return other;
}

static struct subject *as_mapped_of(struct subject *subject)
{
    if (!subject->as_mapped)
        subject->as_mapped =
            stand_in(subject, spacetime_new(subject->model, subject->analysis->mapping, ALL_SIZES));
    return subject->as_mapped;
}

static bool close_peak(struct subject *subject, int item)
{
    return bound_peak(as_mapped_of(subject), item);
}

static bool close_dependence(struct subject *subject, int item)
{
    return bound_dependence(as_mapped_of(subject), item);
}

static bool may_bound_tally(const struct subject *subject, int item)
{
    return subject->general && subject->analysis->tally_formulas[item].certainty == CERTAINTY_NONE;
}

static bool close_tally(struct subject *subject, int item)
{
    struct sum *tally = tally_sum(subject->general, (enum tally)item, COUNT_FROM_ABOVE);
    subject->analysis->tally_formulas[item] = bound_of_sum(tally, &subject->scope);
    sum_free(tally);
    return true;
}

const struct task close_bound_tasks[] = {
    {false, ALL_ITEMS, count_peaks, may_bound_peak, close_peak, pass_peak_formula},
    {false, FEW_ITEMS, count_dependences, may_bound_dependence, close_dependence,
     pass_dependence_formula},
    {false, FEW_ITEMS, count_tallies, may_bound_tally, close_tally, pass_tally_formula},
    {0},
};

static struct subject *windowed_of(struct subject *subject)
{
    if (!subject->windowed)
        subject->windowed = stand_in(
            subject, spacetime_of_windows(subject->model, subject->analysis->mapping, ALL_SIZES));
    return subject->windowed;
}

/* With few blocks, the windows have been counted already. */
static bool has_windows(const struct subject *subject)
{
    return !subject->general && may_use_windows(subject->model, subject->analysis->mapping);
}

static bool may_window_peak(const struct subject *subject, int item)
{
    return peak_formula(subject, item)->certainty == CERTAINTY_NONE && has_parts(subject, item) &&
           has_windows(subject);
}

static bool may_window_dependence(const struct subject *subject, int item)
{
    return lacks_dependence(subject, item) && has_windows(subject);
}

static bool window_peak(struct subject *subject, int item)
{
    return bound_peak(windowed_of(subject), item);
}

static bool window_dependence(struct subject *subject, int item)
{
    return bound_dependence(windowed_of(subject), item);
}

const struct task window_bound_tasks[] = {
    {false, ALL_ITEMS, count_peaks, may_window_peak, window_peak, pass_peak_formula},
    {false, FEW_ITEMS, count_dependences, may_window_dependence, window_dependence,
     pass_dependence_formula},
    {0},
};

/*
 * What a processor holds at some moment, one processor that did everything would hold too. Only a
 * replica can hold a value for longer.
 */
static bool may_merge(const struct subject *subject)
{
    const struct mapping *mapping = subject->analysis->mapping;
    bool has_replicas = false;
    for (int i = 0; i < subject->model->variable_count; i++)
        has_replicas |= replicated_axes(mapping, &subject->model->variables[i]) != 0;
    return mapping->folds && !has_replicas;
}

static struct subject *merged_of(struct subject *subject)
{
    if (subject->merged)
        return subject->merged;
    struct mapping *mapping = allocate(1, sizeof *mapping);
    *mapping = *subject->analysis->mapping;
    mapping->folds = allocate((size_t)mapping->processor_rank, sizeof *mapping->folds);
    for (int axis = 0; axis < mapping->processor_rank; axis++)
        mapping->folds[axis] = (struct fold){.processors = 1, .cycle_block = 1};
    return subject->merged = stand_in(subject, spacetime_new(subject->model, mapping, ALL_SIZES));
}

static bool may_merge_variable(const struct subject *subject, int item)
{
    return lacks_variable(subject, item) && may_merge(subject);
}

static bool may_merge_dependence(const struct subject *subject, int item)
{
    return lacks_dependence(subject, item) && may_merge(subject);
}

/* These two do not depend on the fold. */
static bool may_merge_tally(const struct subject *subject, int item)
{
    return (item == TALLY_STEPS || item == TALLY_INPUT_BROADCASTS) &&
           subject->analysis->tally_formulas[item].certainty == CERTAINTY_NONE &&
           may_merge(subject);
}

static bool merge_variable(struct subject *subject, int item)
{
    bool is_done = bound_peak(merged_of(subject), item);
    peak_formula(subject, item)->is_rough = true;
    return is_done;
}

static bool merge_dependence(struct subject *subject, int item)
{
    bool is_done = bound_dependence(merged_of(subject), item);
    subject->analysis->dependences[item].formula.is_rough = true;
    return is_done;
}

static bool merge_tally(struct subject *subject, int item)
{
    return find_tally_formula(merged_of(subject), item);
}

const struct task merged_bound_tasks[] = {
    {false, FEW_ITEMS, count_variables, may_merge_variable, merge_variable, pass_variable_formula},
    {false, FEW_ITEMS, count_dependences, may_merge_dependence, merge_dependence,
     pass_dependence_formula},
    {false, FEW_ITEMS, count_tallies, may_merge_tally, merge_tally, pass_tally_formula},
    {0},
};
