#include "simulate/holdings.h"

#include "model/allocation.h"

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

    struct homes homes; /* of the value now followed */
    uint32_t born;      /* the first moment at which it exists */
};

static uint32_t during(uint32_t step)
{
    return 2 * step + 1;
}

static uint32_t just_after(uint32_t step)
{
    return 2 * step + 2;
}

static void add_reads(struct reads *reads, const struct placement *placement,
                      const struct dependence *dependence)
{
    const struct equation *equation = dependence->equation;
    const struct instances *instances = &placement->values->instances[equation->number - 1];
    const uint32_t *read = instances->reads + (dependence - equation->dependences);
    for (size_t i = 0; i < instances->indices.count; i++) {
        uint32_t reader = instances->defined[i];
        struct homes homes = placement_homes(placement, reader);
        for (size_t j = 0; j < homes.count; j++) {
            reads->items = grow(reads->items, reads->count, sizeof *reads->items);
            reads->items[reads->count++] =
                (struct read){read[i * (size_t)equation->dependence_count], placement->step[reader],
                              homes.processors[j]};
        }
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

/* The holdings of one value may overlap until `join_holdings`. */
static void hold(struct tracer *tracer, enum role role, uint32_t processor, uint32_t from,
                 uint32_t through)
{
    if (!(tracer->roles & role))
        return;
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

static bool is_emitter(const struct tracer *tracer, uint32_t processor)
{
    return tracer->homes.count > 0 && tracer->homes.processors[0] == processor;
}

/* Hands the value to those who make these reads, which it reorders, at the moment `sent`. */
static void send(struct tracer *tracer, struct reads reads, uint32_t sent, bool is_from_host)
{
    int64_t others = 0;
    qsort(reads.items, reads.count, sizeof *reads.items, by_processor_and_step);
    for (size_t i = 0; i < reads.count; i++) {
        struct read read = reads.items[i];
        if (i + 1 < reads.count && reads.items[i + 1].processor == read.processor)
            continue; /* not this processor's last read */
        hold(tracer, ROLE_RECEIVER, read.processor, sent, during(read.step));
        others += !is_emitter(tracer, read.processor);
    }
    struct traffic *traffic = &tracer->holdings->traffic;
    if (is_from_host) {
        traffic->input_broadcasts++;
    } else {
        traffic->broadcasts += others > 0;
        traffic->unicasts += others;
    }
}

/* Follows a value under `eager` or `lazy(K)`. Here and below, reads come in order of time. */
static void trace_periods(struct tracer *tracer, struct reads reads)
{
    bool has_emitter = tracer->homes.count > 0;
    for (size_t start = 0, end = 0; start < reads.count; start = end) {
        uint32_t first = reads.items[start].step;
        while (end < reads.count && same_period(tracer, first, reads.items[end].step))
            end++;
        if (tracer->scheme.is_lazy && has_emitter && end == reads.count)
            hold(tracer, ROLE_EMITTER, tracer->homes.processors[0], tracer->born, during(first));
        send(tracer, (struct reads){end - start, reads.items + start},
             tracer->scheme.is_lazy ? during(first) : tracer->born, !has_emitter);
    }
}

/* Orders reads by station: the coordinates of their processors along the pipeline's axes. */
static int by_station(const struct read *a, const struct read *b, const struct tracer *tracer)
{
    const struct tuples *processors = &tracer->placement->processors;
    for (int axis = 0; axis < processors->width; axis++) {
        int order = tuple_compare(tuple_at(processors, a->processor) + axis,
                                  tuple_at(processors, b->processor) + axis, 1);
        if (order != 0 && has_axis(tracer->scheme.axes, axis))
            return order;
    }
    return 0;
}

static int by_station_and_step(const void *left, const void *right, void *tracer)
{
    int order = by_station(left, right, tracer);
    return order != 0 ? order : by_value_and_step(left, right);
}

/* Each hop is like a value of its own: this gives each read, as its value, the step of its hop. */
static void sort_by_hop(struct tracer *tracer, struct reads reads)
{
    qsort_r(reads.items, reads.count, sizeof *reads.items, by_station_and_step, tracer);
    for (size_t first = 0, i = 0; i < reads.count; i++) {
        first = by_station(&reads.items[first], &reads.items[i], tracer) == 0 ? first : i;
        reads.items[i].value = reads.items[first].step;
    }
    qsort(reads.items, reads.count, sizeof *reads.items, by_value_and_step);
}

/* Of the receivers of a hop, the first that reads the value at once. */
static uint32_t relay_of(struct reads hop)
{
    uint32_t relay = hop.items[0].processor;
    for (size_t i = 1; i < hop.count && hop.items[i].step == hop.items[0].step; i++)
        relay = hop.items[i].processor < relay ? hop.items[i].processor : relay;
    return relay;
}

static void trace_pipeline(struct tracer *tracer, struct reads reads)
{
    sort_by_hop(tracer, reads);
    bool is_from_host = tracer->homes.count == 0;
    uint32_t sender = is_from_host ? 0 : tracer->homes.processors[0];
    uint32_t since = tracer->born;
    for (size_t start = 0, end = 0; start < reads.count; start = end) {
        while (end < reads.count && reads.items[end].value == reads.items[start].value)
            end++;
        struct reads hop = {end - start, reads.items + start};
        uint32_t sent = during(hop.items[0].step);
        if (!is_from_host)
            hold(tracer, ROLE_EMITTER, sender, since, sent);
        sender = relay_of(hop);
        since = sent;
        send(tracer, hop, sent, is_from_host);
        is_from_host = false;
    }
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Follows the reads of replicas, and of a pipeline's emitter. Gives the others. */
static struct reads trace_own_reads(struct tracer *tracer, struct reads reads)
{
    struct homes homes = tracer->homes;
    size_t first = tracer->scheme.is_pipeline ? 0 : 1;
    if (homes.count <= first)
        return reads;
    struct reads others = {0, reads.items};
    for (size_t i = 0; i < reads.count; i++) {
        struct read read = reads.items[i];
        if (bsearch(&read.processor, homes.processors + first, homes.count - first,
                    sizeof *homes.processors, by_number))
            hold(tracer, ROLE_RECEIVER, read.processor, tracer->born, during(read.step));
        else
            others.items[others.count++] = read;
    }
    return others;
}

static int by_processor_and_start(const void *left, const void *right)
{
    const struct holding *a = left;
    const struct holding *b = right;
    int order = by_number(&a->processor, &b->processor);
    return order != 0 ? order : by_number(&a->from, &b->from);
}

/* Makes one of each run of overlapping holdings from `first` on, which are all of one value. */
static void join_holdings(struct holdings *holdings, size_t first)
{
    if (holdings->count < first + 2)
        return;
    struct holding *items = holdings->items;
    qsort(items + first, holdings->count - first, sizeof *items, by_processor_and_start);
    size_t last = first;
    for (size_t i = first + 1; i < holdings->count; i++) {
        if (items[i].processor != items[last].processor || items[i].from > items[last].through)
            items[++last] = items[i];
        else if (items[i].through > items[last].through)
            items[last].through = items[i].through;
    }
    holdings->count = last + 1;
}

static void trace_value(struct tracer *tracer, uint32_t value, struct reads reads)
{
    const struct placement *placement = tracer->placement;
    size_t first = tracer->holdings->count;
    tracer->homes = placement_homes(placement, value);
    tracer->born = tracer->variable->is_input ? 0 : just_after(placement->step[value]);
    for (size_t i = 0; i < tracer->homes.count && is_kept(placement->mapping, tracer->variable);
         i++)
        hold(tracer, ROLE_KEEPER, tracer->homes.processors[i], tracer->born,
             just_after((uint32_t)placement->times.count - 1));
    reads = trace_own_reads(tracer, reads);
    (tracer->scheme.is_pipeline ? trace_pipeline : trace_periods)(tracer, reads);
    join_holdings(tracer->holdings, first);
}

/* Adds the holdings of a variable under the reads of one of the model's `references`, or of all if
 * that is NULL. */
static void trace_variable(const struct placement *placement, const struct variable *variable,
                           const struct dependence *reference, enum role roles,
                           struct holdings *holdings)
{
    struct reads reads = {0, allocate(1, sizeof *reads.items)};
    const struct model *model = placement->values->model;
    for (int i = 0; i < model->dependence_count; i++) {
        const struct dependence *dependence = &model->dependences[i];
        if (reference ? dependence->listed_as == reference->listed_as
                      : dependence->variable == variable)
            add_reads(&reads, placement, dependence);
    }
    qsort(reads.items, reads.count, sizeof *reads.items, by_value_and_step);

    struct tracer tracer = {.placement = placement,
                            .variable = variable,
                            .scheme = placement->mapping->schemes[variable->position],
                            .roles = roles,
                            .holdings = holdings};
    const uint32_t *first = &placement->values->first[variable->position];
    size_t end = 0;
    for (uint32_t value = first[0]; value < first[1]; value++) {
        size_t start = end;
        while (end < reads.count && reads.items[end].value == value)
            end++;
        holdings->traffic.values_read += end > start;
        if (!variable->is_constant)
            trace_value(&tracer, value, (struct reads){end - start, reads.items + start});
    }
    free(reads.items);
}

struct holdings holdings_of_dependence(const struct placement *placement,
                                       const struct dependence *dependence, enum role roles)
{
    struct holdings holdings = {0};
    trace_variable(placement, dependence->variable, dependence, roles, &holdings);
    return holdings;
}

struct holdings holdings_of_model(const struct placement *placement)
{
    const struct model *model = placement->values->model;
    struct holdings holdings = {0};
    for (int i = 0; i < model->variable_count; i++)
        trace_variable(placement, &model->variables[i], NULL, ROLE_ANY, &holdings);
    return holdings;
}
