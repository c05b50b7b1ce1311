#include "simulate/holdings.h"

#include <stdlib.h>

/* One computation's read of one value. */
struct read {
    uint32_t value;
    uint32_t step;
    uint32_t processor;
};

struct reads {
    size_t count;
    struct read *items;
};

/* The work of following the values of one variable through their lives. */
struct tracer {
    const struct placement *placement;
    const struct variable *variable;
    struct scheme scheme;
    enum role roles;
    struct holdings *holdings;
};

static uint32_t during(uint32_t step)
{
    return 2 * step + 1;
}

static uint32_t just_after(uint32_t step)
{
    return 2 * step + 2;
}

uint32_t moment_of_time(const struct placement *placement, const int64_t *time)
{
    size_t earlier = 0;
    bool is_step = tuples_find(&placement->times, time, &earlier);
    return 2 * (uint32_t)earlier + is_step;
}

static void add_reads(struct reads *reads, const struct placement *placement,
                      const struct dependence *dependence)
{
    const struct equation *equation = dependence->equation;
    const struct instances *instances = &placement->values->instances[equation->number - 1];
    const uint32_t *read = instances->reads + (dependence - equation->dependences);
    for (size_t i = 0; i < instances->indices.count; i++) {
        uint32_t reader = instances->defined[i];
        reads->items = grow(reads->items, reads->count, sizeof *reads->items);
        reads->items[reads->count++] =
            (struct read){read[i * (size_t)equation->dependence_count], placement->step[reader],
                          placement->processor[reader]};
    }
}

static int by_value_and_step(const void *left, const void *right)
{
    const struct read *a = left;
    const struct read *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

static bool same_period(const struct tracer *tracer, uint32_t step, uint32_t other)
{
    const struct tuples *times = &tracer->placement->times;
    int rank = tracer->scheme.is_lazy ? tracer->scheme.period_rank : 0;
    return tuple_compare(tuple_at(times, step), tuple_at(times, other), rank) == 0;
}

static void hold(struct tracer *tracer, uint32_t processor, uint32_t from, uint32_t through)
{
    struct holdings *holdings = tracer->holdings;
    holdings->items = grow(holdings->items, holdings->count, sizeof *holdings->items);
    holdings->items[holdings->count++] =
        (struct holding){processor, from, through, tracer->variable->position};
}

static int by_processor_and_step(const void *left, const void *right)
{
    const struct read *a = left;
    const struct read *b = right;
    if (a->processor != b->processor)
        return a->processor < b->processor ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

/*
 * Follows a value through one period, given its reads there in order of time, which it reorders.
 * The producer holds the value anyway before the moment `released`.
 */
static void trace_period(struct tracer *tracer, struct read *reads, size_t count, uint32_t released)
{
    const struct placement *placement = tracer->placement;
    uint32_t value = reads[0].value;
    bool is_input = tracer->variable->is_input;
    uint32_t sent = tracer->scheme.is_lazy ? during(reads[0].step)
                    : is_input             ? 0
                                           : just_after(placement->step[value]);
    int64_t others = 0;
    qsort(reads, count, sizeof *reads, by_processor_and_step);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && reads[i + 1].processor == reads[i].processor)
            continue; /* not this processor's last read */
        bool is_producer = !is_input && reads[i].processor == placement->processor[value];
        uint32_t from = is_producer && released > sent ? released : sent;
        if (tracer->roles & ROLE_RECEIVER && from <= during(reads[i].step))
            hold(tracer, reads[i].processor, from, during(reads[i].step));
        others += !is_producer;
    }
    struct traffic *traffic = &tracer->holdings->traffic;
    if (is_input) {
        traffic->input_broadcasts++;
    } else {
        traffic->broadcasts += others > 0;
        traffic->unicasts += others;
    }
}

/* The moment from which the producer, as emitter or keeper, no longer holds a value; or 0. */
static uint32_t release_moment(const struct tracer *tracer, const struct read *reads, size_t count)
{
    const struct placement *placement = tracer->placement;
    if (tracer->variable->is_input)
        return 0;
    if (tracer->roles & ROLE_KEEPER && tracer->variable->is_output &&
        placement->mapping->keeps_results)
        return just_after((uint32_t)placement->times.count - 1) + 1;
    if (!(tracer->roles & ROLE_EMITTER) || !tracer->scheme.is_lazy || count == 0)
        return 0;
    size_t first = count - 1; /* of the last period */
    while (first > 0 && same_period(tracer, reads[first - 1].step, reads[first].step))
        first--;
    return just_after(reads[first].step);
}

/* Follows one value, given all of its reads in order of time. */
static void trace_value(struct tracer *tracer, uint32_t value, struct read *reads, size_t count)
{
    const struct placement *placement = tracer->placement;
    uint32_t released = release_moment(tracer, reads, count);
    if (released > 0)
        hold(tracer, placement->processor[value], just_after(placement->step[value]), released - 1);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && same_period(tracer, reads[start].step, reads[end].step))
            end++;
        trace_period(tracer, reads + start, end - start, released);
    }
    tracer->holdings->traffic.values_read += count > 0;
}

/* Adds the holdings of a variable under the reads of those `dependences` that read it. */
static void trace_variable(const struct placement *placement, const struct variable *variable,
                           const struct dependence *dependences, int dependence_count,
                           enum role roles, struct holdings *holdings)
{
    struct reads reads = {0, allocate(1, sizeof *reads.items)};
    for (int i = 0; i < dependence_count; i++) {
        if (dependences[i].variable == variable)
            add_reads(&reads, placement, &dependences[i]);
    }
    qsort(reads.items, reads.count, sizeof *reads.items, by_value_and_step);

    struct tracer tracer = {placement, variable, placement->mapping->schemes[variable->position],
                            roles, holdings};
    const uint32_t *first = &placement->values->first[variable->position];
    size_t end = 0;
    for (uint32_t value = first[0]; value < first[1]; value++) {
        size_t start = end;
        while (end < reads.count && reads.items[end].value == value)
            end++;
        trace_value(&tracer, value, reads.items + start, end - start);
    }
    free(reads.items);
}

struct holdings holdings_of_dependence(const struct placement *placement,
                                       const struct dependence *dependence, enum role roles)
{
    struct holdings holdings = {0};
    trace_variable(placement, dependence->variable, dependence, 1, roles, &holdings);
    return holdings;
}

struct holdings holdings_of_model(const struct placement *placement)
{
    const struct model *model = placement->values->model;
    struct holdings holdings = {0};
    for (int i = 0; i < model->variable_count; i++)
        trace_variable(placement, &model->variables[i], model->dependences, model->dependence_count,
                       ROLE_ANY, &holdings);
    return holdings;
}
