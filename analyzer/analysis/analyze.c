/*
 * Numbers come first and may take all the time there is. Each formula has a fixed allowance of
 * work (see base/effort.h), so it neither holds up the numbers nor depends on the machine.
 */
#include "analysis/analyze.h"

#include "analysis/batch.h"
#include "analysis/gaps.h"

#include <isl/options.h>
#include <stdlib.h>

static const uint64_t FORMULA_WORK = 3000000;
static const unsigned long GENERAL_OPERATIONS = 200000; /* as isl counts, for each variable */

enum {
    /* For each unit of effort. At all sizes a block fold has a piece for each processor. */
    MOST_GENERAL_BLOCKS = 16
};

static bool has_many_blocks(const struct mapping *mapping, int64_t most)
{
    int64_t blocks = 1;
    for (int i = 0; mapping->folds && i < mapping->processor_rank; i++) {
        struct fold fold = mapping->folds[i];
        if (fold.cycle_block == 0 && fold.processors > most / blocks)
            return true;
        blocks *= fold.cycle_block == 0 ? fold.processors : 1;
    }
    return false;
}

/* This needs isl alone, which can be interrupted. */
static enum outcome generalize(struct subject *subject, struct analyze_options options)
{
    const struct model *model = subject->model;
    const struct mapping *mapping = subject->analysis->mapping;
    subject->scope = (struct formula_scope){.assumptions = model->assumptions,
                                            .processor_rank = mapping->processor_rank,
                                            .unit = 1,
                                            .longest_period = options.longest_period};
    if (has_many_blocks(mapping, MOST_GENERAL_BLOCKS * (int64_t)options.effort))
        return OUTCOME_OUT_OF_WORK;
    int on_error = isl_options_get_on_error(model->ctx);
    isl_options_set_on_error(model->ctx, ISL_ON_ERROR_CONTINUE);
    isl_ctx_reset_error(model->ctx);
    isl_ctx_reset_operations(model->ctx);
    isl_ctx_set_max_operations(model->ctx, GENERAL_OPERATIONS *
                                               (unsigned long)model->variable_count *
                                               (unsigned long)options.effort);
    subject->general = spacetime_new(model, mapping, ALL_SIZES);
    subject->scope.box = peak_box(subject->general);
    isl_ctx_set_max_operations(model->ctx, 0);
    isl_options_set_on_error(model->ctx, on_error);
    enum outcome outcome = outcome_of_isl(model->ctx);
    if (outcome != OUTCOME_DONE) {
        spacetime_free(subject->general);
        subject->general = NULL;
    }
    return outcome;
}

static void run_tasks(struct subject *subjects, struct analyze_options options,
                      const struct limits *limits)
{
    uint64_t work = FORMULA_WORK * (uint64_t)(options.effort ? options.effort : 1);
    struct batch batch = {0};
    if (!options.is_brief) {
        batch_add(&batch, subjects, kind_tasks, TOPIC_KINDS, work);
        batch_add(&batch, subjects, number_tasks, TOPIC_NUMBERS, 0);
        batch_add(&batch, subjects, level_number_tasks, TOPIC_NUMBERS, 0);
    }
    if (options.effort) {
        batch_add(&batch, subjects, formula_tasks, TOPIC_FORMULAS, work);
        batch_add(&batch, subjects, level_formula_tasks, TOPIC_FORMULAS, work);
    }
    batch_run_light(&batch, limits);
    if (options.has_geometry)
        batch_add(&batch, subjects, geometry_tasks, TOPIC_GEOMETRY, work);
    batch_run(&batch, limits);
    /* A bound is the last resort, and in one size it seldom fails. */
    bool has_one_size = subjects->model->parameter_count == 1;
    uint64_t close_work = 16 * work;
    uint64_t bound_work = (has_one_size ? 16 : 3) * work;
    const struct task *bounds[] = {close_bound_tasks,  window_bound_tasks, merged_bound_tasks,
                                   detail_bound_tasks, box_bound_tasks,    total_bound_tasks,
                                   level_bound_tasks};
    for (size_t i = 0; options.effort && i < COUNT_OF(bounds); i++) {
        batch_add(&batch, subjects, bounds[i], TOPIC_FORMULAS,
                  bounds[i] == close_bound_tasks ? close_work : bound_work);
        batch_run(&batch, limits);
    }
}

struct analysis *analyze(const struct model *model, struct analyze_options options,
                         const struct limits *limits)
{
    struct analysis *analyses = analyses_new(model);
    struct subject *subjects = allocate((size_t)model->mapping_count, sizeof *subjects);
    for (int i = 0; i < model->mapping_count; i++) {
        subjects[i] = (struct subject){
            .model = model, .analysis = &analyses[i], .is_brief = options.is_brief};
        subjects[i].given = spacetime_new(model, &model->mappings[i], GIVEN_SIZES);
        subjects[i].given_box = peak_box(subjects[i].given);
        if (options.effort)
            analyses[i].outcomes[TOPIC_FORMULAS] = generalize(&subjects[i], options);
    }
    run_tasks(subjects, options, limits);
    for (int i = 0; i < model->mapping_count; i++) {
        share_numbers(&subjects[i]);
        gaps_name(&analyses[i], model, options, limits);
        spacetime_free(subjects[i].given);
        spacetime_free(subjects[i].general);
        box_free(subjects[i].given_box);
        box_free(subjects[i].scope.box);
    }
    free(subjects);
    return analyses;
}
