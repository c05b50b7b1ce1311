/*
 * Numbers come first and may take all the time there is. Each formula has a fixed allowance of
 * work (see base/effort.h), so it neither holds up the numbers nor depends on the machine.
 */
#include "analysis/analyze.h"

#include "analysis/tasks.h"

#include <isl/options.h>
#include <stdlib.h>

static const uint64_t FORMULA_WORK = 1500000;
static const unsigned long GENERAL_OPERATIONS = 200000; /* as isl counts, for each variable */

enum {
    /* At all sizes a block fold has a piece for each processor. */
    MOST_GENERAL_BLOCKS = 16
};

struct order {
    struct subject *subject;
    const struct task *task;
};

struct batch {
    size_t count;
    struct job *jobs;
    struct order *orders;
};

static void run_order(void *context, int item, FILE *answer)
{
    const struct order *order = context;
    isl_options_set_on_error(order->subject->model->ctx, ISL_ON_ERROR_CONTINUE);
    if (!order->task->run(order->subject, item))
        return;
    struct channel channel = channel_writing(answer);
    order->task->pass(&channel, order->subject, item);
}

static void add_tasks(struct batch *batch, struct subject *subjects, const struct task *tasks,
                      uint64_t work)
{
    const struct model *model = subjects->model;
    for (const struct task *task = tasks; task->run; task++) {
        for (struct subject *subject = subjects; subject < subjects + model->mapping_count;
             subject++) {
            for (int item = 0; item < task->item_count(model); item++) {
                if (task->is_needed && !task->is_needed(subject, item))
                    continue;
                batch->jobs = grow(batch->jobs, batch->count, sizeof *batch->jobs);
                batch->orders = grow(batch->orders, batch->count, sizeof *batch->orders);
                batch->jobs[batch->count] =
                    (struct job){.run = run_order, .item = item, .work = work};
                batch->orders[batch->count++] = (struct order){subject, task};
            }
        }
    }
}

static void run_batch(struct batch *batch, const struct limits *limits)
{
    for (size_t i = 0; i < batch->count; i++)
        batch->jobs[i].context = &batch->orders[i];
    jobs_run(batch->jobs, batch->count, limits, "analyzing");
    for (size_t i = 0; i < batch->count; i++) {
        struct job *job = &batch->jobs[i];
        struct subject *subject = batch->orders[i].subject;
        struct channel channel = channel_reading(job, subject->model->ctx);
        if (job->outcome == OUTCOME_DONE && job->answer_length > 0)
            batch->orders[i].task->pass(&channel, subject, job->item);
        else if (job->work == 0 && subject->analysis->outcome == OUTCOME_DONE)
            subject->analysis->outcome =
                job->outcome == OUTCOME_DONE ? OUTCOME_OUT_OF_WORK : job->outcome;
        free(job->answer);
    }
    free(batch->jobs);
    free(batch->orders);
    *batch = (struct batch){0};
}

static bool has_many_blocks(const struct mapping *mapping)
{
    int64_t blocks = 1;
    for (int i = 0; mapping->folds && i < mapping->processor_rank; i++) {
        struct fold fold = mapping->folds[i];
        if (fold.cycle_block == 0 && fold.processors > MOST_GENERAL_BLOCKS / blocks)
            return true;
        blocks *= fold.cycle_block == 0 ? fold.processors : 1;
    }
    return false;
}

/* This needs isl alone, which can be interrupted. */
static void generalize(struct subject *subject, struct analyze_options options)
{
    const struct model *model = subject->model;
    const struct mapping *mapping = subject->analysis->mapping;
    subject->scope = (struct formula_scope){.assumptions = model->assumptions,
                                            .processor_rank = mapping->processor_rank,
                                            .unit = 1, .longest_period = options.longest_period};
    if (has_many_blocks(mapping))
        return;
    int on_error = isl_options_get_on_error(model->ctx);
    isl_options_set_on_error(model->ctx, ISL_ON_ERROR_CONTINUE);
    isl_ctx_reset_error(model->ctx);
    isl_ctx_reset_operations(model->ctx);
    isl_ctx_set_max_operations(model->ctx,
                               GENERAL_OPERATIONS * (unsigned long)model->variable_count);
    subject->general = spacetime_new(model, mapping, ALL_SIZES);
    subject->scope.box = peak_box(subject->general);
    isl_ctx_set_max_operations(model->ctx, 0);
    isl_options_set_on_error(model->ctx, on_error);
    if (isl_ctx_last_error(model->ctx) != isl_error_none) {
        spacetime_free(subject->general);
        subject->general = NULL;
    }
}

struct analysis *analyze(const struct model *model, struct analyze_options options,
                         const struct limits *limits)
{
    struct analysis *analyses = analyses_new(model);
    struct subject *subjects = allocate((size_t)model->mapping_count, sizeof *subjects);
    for (int i = 0; i < model->mapping_count; i++) {
        subjects[i] = (struct subject){.model = model, .analysis = &analyses[i]};
        subjects[i].given = spacetime_new(model, &model->mappings[i], GIVEN_SIZES);
        subjects[i].given_box = peak_box(subjects[i].given);
        if (options.effort)
            generalize(&subjects[i], options);
    }
    uint64_t work = FORMULA_WORK * (uint64_t)options.effort;
    struct batch batch = {0};
    add_tasks(&batch, subjects, number_tasks, 0);
    if (options.effort) {
        add_tasks(&batch, subjects, total_formula_tasks, work);
        add_tasks(&batch, subjects, detail_formula_tasks, work);
        add_tasks(&batch, subjects, kind_tasks, work * (uint64_t)(1 + model->dependence_count));
        run_batch(&batch, limits);
        add_tasks(&batch, subjects, detail_bound_tasks, work);
        run_batch(&batch, limits);
        add_tasks(&batch, subjects, total_bound_tasks, work);
    }
    run_batch(&batch, limits);
    for (int i = 0; i < model->mapping_count; i++) {
        spacetime_free(subjects[i].given);
        spacetime_free(subjects[i].general);
        box_free(subjects[i].given_box);
        box_free(subjects[i].scope.box);
    }
    free(subjects);
    return analyses;
}
