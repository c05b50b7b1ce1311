#include "budget/assessment.h"

#include "analysis/peaks.h"
#include "budget/answers.h"

#include <stdlib.h>

static const uint64_t ESTIMATE_WORK = 10000000;

const char *timing_lacks(const struct target *target)
{
    if (target->clock == 0)
        return "'clock'";
    return target->processors > 1 && target->bus.bit_rate == 0 ? "'bit_rate' under 'bus'" : NULL;
}

static void put_peak(void *context, int item, FILE *answer)
{
    (void)item;
    const struct assessment *assessment = context;
    isl_val *peak = peak_bytes(assessment->fit->plan->spacetime);
    answer_put_integer(answer, peak);
    isl_val_free(peak);
}

static void take_peak(struct assessment *assessment, int item, char *answer)
{
    (void)item;
    assessment->peak_bytes = answer_take_integer(&answer, assessment->fit->setup.model->ctx);
}

static void put_wire(void *context, int delivery, FILE *answer)
{
    const struct assessment *assessment = context;
    struct wire_use use = wire_use_find(assessment->fit, (enum delivery)delivery);
    answer_put_real(answer, use.is_exact);
    for (int route = 0; route < ROUTE_COUNT; route++) {
        answer_put_integer(answer, use.bytes[route]);
        answer_put_real(answer, use.totals.frames[route]);
    }
    answer_put_real(answer, use.totals.roll_call_frames);
    answer_put_real(answer, use.totals.bus_bits);
    answer_put_real(answer, use.totals.bus_seconds);
    answer_put_real(answer, use.totals.host_seconds);
    wire_use_free(&use);
}

static void take_wire(struct assessment *assessment, int delivery, char *answer)
{
    struct wire_use *use = &assessment->wire[delivery];
    assessment->has_wire[delivery] = true;
    use->is_exact = answer_take_real(&answer) != 0;
    for (int route = 0; route < ROUTE_COUNT; route++) {
        use->bytes[route] = answer_take_integer(&answer, assessment->fit->setup.model->ctx);
        use->totals.frames[route] = answer_take_real(&answer);
    }
    use->totals.roll_call_frames = answer_take_real(&answer);
    use->totals.bus_bits = answer_take_real(&answer);
    use->totals.bus_seconds = answer_take_real(&answer);
    use->totals.host_seconds = answer_take_real(&answer);
}

static void put_computing(void *context, int item, FILE *answer)
{
    (void)item;
    const struct fit *fit = ((const struct assessment *)context)->fit;
    struct computing computing = computing_find(fit->plan, &fit->setup.target->costs);
    answer_put_real(answer, computing.cycles);
    answer_put_real(answer, computing.is_sampled);
}

static void take_computing(struct assessment *assessment, int item, char *answer)
{
    (void)item;
    assessment->has_computing = true;
    assessment->computing.cycles = answer_take_real(&answer);
    assessment->computing.is_sampled = answer_take_real(&answer) != 0;
}

/* The parts of an assessment that workers find, in the order in which they start. */
enum part {
    PART_PEAK,
    PART_BROADCAST,
    PART_COMPUTING,
    PART_POINT_TO_POINT,
    PART_COUNT,
};

static const struct {
    const char *name;
    void (*put)(void *assessment, int item, FILE *answer);
    void (*take)(struct assessment *assessment, int item, char *answer);
    int item;
} parts[PART_COUNT] = {
    {"peak", put_peak, take_peak, 0},
    {"traffic", put_wire, take_wire, DELIVERY_BROADCAST},
    {"computing time", put_computing, take_computing, 0},
    {"point-to-point traffic", put_wire, take_wire, DELIVERY_POINT_TO_POINT},
};

/* Where the bus repeats a broadcast, a back end without pare's protocol sends point to point. */
static enum delivery used_delivery(const struct setup *setup)
{
    bool is_direct = setup->target->bus.repeats_broadcasts && setup->backend != BACKEND_BUS;
    return is_direct ? DELIVERY_POINT_TO_POINT : DELIVERY_BROADCAST;
}

/* A mapping on more processors than there are cannot run, and so has no traffic or time. */
static bool is_wanted(const struct fit *fit, enum part part)
{
    return part == PART_PEAK || (fit->verdict.has_processors &&
                                 (part != PART_COMPUTING || !timing_lacks(fit->setup.target)));
}

/* Such a part has no limit on its work, and its failure is an error. */
static bool is_required(const struct assessment *assessment, enum part part)
{
    bool is_direct = used_delivery(&assessment->fit->setup) == DELIVERY_POINT_TO_POINT;
    bool is_timed =
        part == PART_COMPUTING || part == (is_direct ? PART_POINT_TO_POINT : PART_BROADCAST);
    return part == PART_PEAK || (is_timed && assessment->period > 0);
}

static void report_stopped(const struct fit *fit, const char *what, enum outcome outcome,
                           const struct limits *limits, struct diagnostics *diagnostics)
{
    char *why = outcome_describe(outcome, limits);
    report_limit(diagnostics, NOWHERE, "could not find the %s of '%s': %s", what,
                 fit->written->name, why);
    free(why);
}

static void find_parts(const struct assessments *all, const struct limits *limits,
                       struct diagnostics *diagnostics)
{
    struct job *jobs = allocate(all->count * PART_COUNT, sizeof *jobs);
    enum part *job_parts = allocate(all->count * PART_COUNT, sizeof *job_parts);
    size_t count = 0;
    for (enum part part = 0; part < PART_COUNT; part++) {
        for (struct assessment *one = all->items; one < all->items + all->count; one++) {
            if (!is_wanted(one->fit, part))
                continue;
            job_parts[count] = part;
            jobs[count++] = (struct job){parts[part].put, one, parts[part].item,
                                         .work = is_required(one, part) ? 0 : ESTIMATE_WORK};
        }
    }
    jobs_run(jobs, count, limits, "checking");
    for (size_t i = 0; i < count; i++) {
        struct assessment *one = jobs[i].context;
        if (jobs[i].outcome == OUTCOME_DONE)
            parts[job_parts[i]].take(one, jobs[i].item, jobs[i].answer);
        else if (is_required(one, job_parts[i]))
            report_stopped(one->fit, parts[job_parts[i]].name, jobs[i].outcome, limits,
                           diagnostics);
        free(jobs[i].answer);
    }
    free(job_parts);
    free(jobs);
}

static void add_up_time(struct assessment *assessment)
{
    const struct setup *setup = &assessment->fit->setup;
    enum delivery delivery = used_delivery(setup);
    assessment->has_time = assessment->has_computing && assessment->has_wire[delivery];
    if (!assessment->has_time)
        return;
    struct run_time *time = &assessment->time;
    time->computing = assessment->computing.cycles / setup->target->clock;
    time->bus = assessment->wire[delivery].totals.bus_seconds;
    time->host_link = assessment->wire[delivery].totals.host_seconds;
    time->total = time->computing + time->bus + time->host_link;
    assessment->meets_period = time->total <= assessment->period;
}

static void search_sizes(struct assessment *assessment, int parameter, const struct limits *limits,
                         struct diagnostics *diagnostics)
{
    assessment->has_largest = true;
    assessment->largest = largest_find(assessment->fit, parameter, limits);
    if (assessment->largest.outcome != OUTCOME_DONE)
        report_stopped(assessment->fit, "largest size", assessment->largest.outcome, limits,
                       diagnostics);
}

struct assessments assessments_find(const struct setup *setups, size_t count,
                                    struct questions questions, const struct limits *limits,
                                    struct diagnostics *diagnostics)
{
    struct assessments all = {.items = allocate(count, sizeof *all.items)};
    for (size_t i = 0; i < count; i++) {
        struct fit *fit = fit_new(setups[i], limits, diagnostics);
        if (fit)
            all.items[all.count++] = (struct assessment){fit, .period = questions.period};
    }
    find_parts(&all, limits, diagnostics);
    for (size_t i = 0; i < all.count; i++) {
        add_up_time(&all.items[i]);
        if (questions.largest >= 0)
            search_sizes(&all.items[i], questions.largest, limits, diagnostics);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (!all.items[i].fit->verdict.fits)
            all.items[i].advice = advice_find(all.items[i].fit, limits);
    }
    return all;
}

void assessments_free(struct assessments *assessments)
{
    for (size_t i = 0; i < assessments->count; i++) {
        struct assessment *one = &assessments->items[i];
        advice_free(&one->advice);
        for (int delivery = 0; delivery < DELIVERY_COUNT; delivery++)
            wire_use_free(&one->wire[delivery]);
        isl_val_free(one->peak_bytes);
        fit_free(one->fit);
    }
    free(assessments->items);
    *assessments = (struct assessments){0};
}

double assessment_bus_load(const struct assessment *assessment)
{
    double span = assessment->period > 0 ? assessment->period : assessment->time.total;
    return span > 0 ? assessment->time.bus / span : 0;
}

bool assessment_passes(const struct assessment *assessment)
{
    return assessment->fit->verdict.fits && (assessment->period == 0 || assessment->meets_period);
}
