#include "analysis/batch.h"

#include "base/effort.h"

#include <isl/options.h>
#include <stdlib.h>

/*
 * The items that one worker does in turn. The work that an item takes depends a little on those
 * before it, so they are dealt out without regard to the number of cores.
 */
struct order {
    struct subject *subject;
    const struct task *task;
    int first;
    int end;
    enum topic topic;
    uint64_t work;
};

enum {
    LIGHT_WORK = 150000,      /* after which the other orders get workers of their own */
    MOST_LIGHT_ITEM = 300000, /* an item that takes more starts again in its own */
};

/* It starts each item's answer. */
enum mark {
    MARK_STOPPED,
    MARK_SKIPPED,
    MARK_ENDED, /* the outcome follows */
};

static bool is_needed(const struct order *order, int item)
{
    return !order->task->is_needed || order->task->is_needed(order->subject, item);
}

static void add_order(struct batch *batch, struct order order)
{
    while (order.first < order.end && !is_needed(&order, order.first))
        order.first++;
    if (order.first < order.end) {
        batch->orders = grow(batch->orders, batch->count, sizeof order);
        batch->orders[batch->count++] = order;
    }
}

/* A folded mapping's exact formula often comes with more work, above all in one size. */
static uint64_t work_when_folded(const struct model *model, uint64_t work)
{
    return (model->parameter_count == 1 ? 7 : 4) * work;
}

void batch_add(struct batch *batch, struct subject *subjects, const struct task *tasks,
               enum topic topic, uint64_t work)
{
    const struct model *model = subjects->model;
    for (const struct task *task = tasks; task->run; task++) {
        int count = task->item_count(model);
        for (int i = 0; i < model->mapping_count; i++) {
            uint64_t own = task->is_hard_folded && model->mappings[i].folds
                               ? work_when_folded(model, work)
                               : work;
            for (int first = 0, end = 0; first < count; first = end) {
                end =
                    count - first > task->items_per_worker ? first + task->items_per_worker : count;
                add_order(batch, (struct order){&subjects[i], task, first, end, topic, own});
            }
        }
    }
}

/* What comes of a failed call is not trusted, even if it looks like a result. */
static enum outcome run_item(const struct order *order, int item, uint64_t *spent)
{
    isl_ctx *ctx = order->subject->model->ctx;
    isl_ctx_reset_error(ctx);
    effort_allow(order->work);
    if (order->topic == TOPIC_FORMULAS)
        effort_limit_pivots();
    uint64_t before = effort_left();
    bool is_found = order->task->run(order->subject, item);
    *spent += before - effort_left();
    effort_allow(0);
    return outcome_worse(outcome_of_isl(ctx), is_found ? OUTCOME_DONE : OUTCOME_NO_ANSWER);
}

/* Gives the outcome. */
static enum outcome pass_item(struct channel *channel, const struct order *order, int item,
                              enum outcome outcome)
{
    int number = (int)outcome;
    pass_number(channel, &number);
    if (number == OUTCOME_DONE)
        order->task->pass(channel, order->subject, item);
    return (enum outcome)number;
}

/* Gives the work that it took. */
static uint64_t work_on_order(const struct order *order, FILE *answer)
{
    uint64_t spent = 0;
    struct channel channel = channel_writing(answer);
    isl_options_set_on_error(order->subject->model->ctx, ISL_ON_ERROR_CONTINUE);
    for (int item = order->first; item < order->end; item++) {
        int mark = is_needed(order, item) ? MARK_ENDED : MARK_SKIPPED;
        enum outcome outcome = mark == MARK_ENDED ? run_item(order, item, &spent) : OUTCOME_DONE;
        pass_number(&channel, &mark);
        if (mark == MARK_ENDED)
            pass_item(&channel, order, item, outcome);
        fflush(answer);
    }
    return spent;
}

static void work_on(void *orders, int which, FILE *answer)
{
    work_on_order((const struct order *)orders + which, answer);
}

static void note_outcome(const struct order *order, enum outcome outcome)
{
    enum outcome *noted = &order->subject->analysis->outcomes[order->topic];
    *noted = outcome_worse(*noted, outcome);
}

/* Takes the items that the worker finished out of the order. */
static void take_items(struct order *order, struct channel *channel)
{
    for (; order->first < order->end; order->first++) {
        int mark = MARK_STOPPED;
        pass_number(channel, &mark);
        if (mark == MARK_STOPPED)
            return;
        if (mark == MARK_ENDED)
            note_outcome(order, pass_item(channel, order, order->first, OUTCOME_DONE));
    }
}

/* If an item stopped the worker, those after it go into `again`. */
static void take_answer(struct order order, const struct job *job, struct batch *again)
{
    struct channel channel = channel_reading(job, order.subject->model->ctx);
    take_items(&order, &channel);
    order.first++;
    note_outcome(&order, job->outcome);
    if (job->outcome != OUTCOME_OUT_OF_TIME)
        add_order(again, order);
}

/* Gives the orders that are left over. */
static struct batch run_once(struct batch batch, const struct limits *limits)
{
    struct batch again = {0};
    struct job *jobs = allocate(batch.count, sizeof *jobs);
    for (size_t i = 0; i < batch.count; i++)
        jobs[i] = (struct job){.run = work_on, .context = batch.orders, .item = (int)i};
    jobs_run(jobs, batch.count, limits, "analyzing");
    for (size_t i = 0; i < batch.count; i++) {
        take_answer(batch.orders[i], &jobs[i], &again);
        free(jobs[i].answer);
    }
    free(jobs);
    return again;
}

void batch_run(struct batch *batch, const struct limits *limits)
{
    while (batch->count > 0) {
        struct batch again = run_once(*batch, limits);
        free(batch->orders);
        batch->orders = again.orders;
        batch->count = again.count;
    }
}

static void work_while_light(void *context, int unused, FILE *answer)
{
    (void)unused;
    const struct batch *batch = context;
    uint64_t spent = 0;
    for (size_t i = 0; i < batch->count && spent < LIGHT_WORK; i++) {
        struct order order = batch->orders[i];
        order.work = MOST_LIGHT_ITEM;
        spent += work_on_order(&order, answer);
    }
}

void batch_run_light(struct batch *batch, const struct limits *limits)
{
    if (batch->count == 0)
        return;
    struct job job = {.run = work_while_light, .context = batch};
    jobs_run(&job, 1, limits, "analyzing");
    struct channel channel = channel_reading(&job, batch->orders->subject->model->ctx);
    struct batch rest = {0};
    for (struct order *order = batch->orders; order < batch->orders + batch->count; order++) {
        take_items(order, &channel);
        add_order(&rest, *order);
    }
    free(job.answer);
    free(batch->orders);
    *batch = rest;
}
