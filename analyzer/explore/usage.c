/* Moment m is the start of step m. The one after the last step has the number of steps. */
#include "explore/usage.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MESSAGE_SLOTS = 262139, /* messages that share a slot count as one, which only lowers a bound */
    SHORT_MESSAGE = 64,     /* in values */
    ROW = WATCHED_MOMENTS + 1,
};

/* A step in which a processor reads a value. */
struct visit {
    uint32_t step;
    uint32_t processor;
};

/* A value that a processor other than its producer reads. */
struct traveller {
    uint32_t value;
    uint32_t first_visit;
};

/* By watched processor and moment: the values that come, less those that go. One row is spare. */
struct changes {
    int32_t cells[(WATCHED_PROCESSORS + 1) * ROW];
};

struct meter {
    const struct trace *trace;
    const struct tariff *tariff;
    uint8_t *moments; /* by moment, and one more: the first watched one from there on */
    uint8_t *rows;    /* by processor: its row among the changes */
    uint32_t *stamps; /* by processor: when it was last met */
    uint32_t stamp;

    const struct variable *variable; /* the one that the next five are about */
    struct changes local;            /* of the values that only their producer reads */
    uint32_t traveller_count;
    struct traveller *travellers; /* with one more, where the last one's visits end */
    struct visit *visits;

    struct changes changes;
    uint32_t *lengths; /* by slot: the values in that message */
    uint32_t *used_slots;
    uint32_t used_count;
    bool has_shared_slots;
    bool is_flat; /* all messages go in one slot */
};

struct meter *meter_new(const struct trace *trace, const struct tariff *tariff)
{
    size_t values = trace->sample->values->count;
    struct meter *meter = allocate(1, sizeof *meter);
    meter->trace = trace;
    meter->tariff = tariff;
    meter->moments = allocate(values + 2, 1);
    meter->rows = allocate(MOST_TRACED_PROCESSORS, 1);
    meter->stamps = allocate(MOST_TRACED_PROCESSORS + 1, sizeof *meter->stamps);
    meter->travellers = allocate(values + 1, sizeof *meter->travellers);
    meter->visits = allocate(trace->sample->read_count, sizeof *meter->visits);
    meter->lengths = allocate(MESSAGE_SLOTS, sizeof *meter->lengths);
    meter->used_slots = allocate(MESSAGE_SLOTS, sizeof *meter->used_slots);
    return meter;
}

void meter_free(struct meter *meter)
{
    free(meter->moments);
    free(meter->rows);
    free(meter->stamps);
    free(meter->travellers);
    free(meter->visits);
    free(meter->lengths);
    free(meter->used_slots);
    free(meter);
}

/* The first two, the last two, and others at uneven distances, so that no period can hide a peak.
 */
static uint32_t watched_moment(uint32_t steps, uint32_t number)
{
    if (steps < WATCHED_MOMENTS || number < 2)
        return number;
    if (number >= WATCHED_MOMENTS - 2)
        return steps - (WATCHED_MOMENTS - 1 - number);
    uint64_t low = 2 + (uint64_t)(steps - 3) * (number - 2) / (WATCHED_MOMENTS - 4);
    uint64_t high = 2 + (uint64_t)(steps - 3) * (number - 1) / (WATCHED_MOMENTS - 4);
    return (uint32_t)(low + hash_number(number) % (high - low));
}

void meter_reset(struct meter *meter)
{
    uint32_t steps = meter->trace->step_count;
    uint32_t from = 0;
    uint8_t number = 0;
    for (; number < WATCHED_MOMENTS && from <= steps; number++) {
        uint32_t moment = watched_moment(steps, number);
        memset(meter->moments + from, number, moment + 1 - from);
        from = moment + 1;
    }
    meter->moments[steps + 1] = number;
    int processors = meter->trace->processor_count;
    memset(meter->rows, WATCHED_PROCESSORS, (size_t)processors);
    for (int row = WATCHED_PROCESSORS - 1; row >= 0; row--) {
        int spaced = row * (processors - 1) / (WATCHED_PROCESSORS - 1);
        meter->rows[processors <= WATCHED_PROCESSORS ? row : spaced] = (uint8_t)row;
    }
    meter->variable = NULL;
}

static void hold(const struct meter *meter, struct changes *changes, uint32_t processor,
                 uint32_t first, uint32_t last)
{
    int32_t *row = changes->cells + (ptrdiff_t)meter->rows[processor] * ROW;
    row[meter->moments[first]]++;
    row[meter->moments[last + 1]]--;
}

/* The host is the sender after the last processor. */
static inline void send(struct meter *meter, uint32_t step, uint32_t sender, uint32_t receiver)
{
    if (meter->is_flat) {
        meter->lengths[0]++;
        meter->used_slots[0] = 0;
        meter->used_count = 1;
        meter->has_shared_slots = true;
        return;
    }
    uint64_t parties = (uint64_t)meter->trace->processor_count + 1;
    uint64_t message = step * parties + sender;
    message = meter->tariff->is_direct ? message * parties + receiver : message;
    uint32_t slot = (uint32_t)(message % MESSAGE_SLOTS);
    meter->has_shared_slots |= message >= MESSAGE_SLOTS;
    if (meter->lengths[slot]++ == 0)
        meter->used_slots[meter->used_count++] = slot;
}

static void add_visits(struct meter *meter, uint32_t value, uint32_t *count)
{
    const struct trace *trace = meter->trace;
    const uint32_t *first_readers = trace->sample->first_readers;
    meter->travellers[meter->traveller_count++] = (struct traveller){value, *count};
    uint32_t step = UINT32_MAX;
    for (uint32_t i = first_readers[value]; i < first_readers[value + 1]; i++) {
        struct visit visit = {trace->steps[trace->readers[i]],
                              trace->processors[trace->readers[i]]};
        meter->stamp += visit.step != step;
        step = visit.step;
        if (meter->stamps[visit.processor] != meter->stamp)
            meter->visits[(*count)++] = visit;
        meter->stamps[visit.processor] = meter->stamp;
    }
}

static void sort_out(struct meter *meter, const struct variable *variable)
{
    const struct trace *trace = meter->trace;
    const uint32_t *first_readers = trace->sample->first_readers;
    const uint32_t *first = &trace->sample->values->first[variable->position];
    uint32_t visit_count = 0;
    meter->variable = variable;
    meter->local = (struct changes){0};
    meter->traveller_count = 0;
    for (uint32_t value = first[0]; value < first[1]; value++) {
        uint32_t end = first_readers[value + 1];
        uint32_t i = first_readers[value];
        if (i == end)
            continue;
        uint32_t producer = trace->processors[value];
        while (!variable->is_input && i < end && trace->processors[trace->readers[i]] == producer)
            i++;
        if (i < end)
            add_visits(meter, value, &visit_count);
        else
            hold(meter, &meter->local, producer, trace->steps[value] + 1,
                 trace->steps[trace->readers[end - 1]]);
    }
    meter->travellers[meter->traveller_count].first_visit = visit_count;
}

/* The visits of one period, from `first` to before `end`. Receivers hold the value `from` then. */
static void serve(struct meter *meter, const struct visit *first, const struct visit *end,
                  uint32_t sender, uint32_t sent_at, uint32_t from)
{
    bool is_sent = false;
    meter->stamps[sender] = ++meter->stamp;
    for (const struct visit *visit = end; visit-- > first;) {
        if (meter->stamps[visit->processor] == meter->stamp)
            continue;
        meter->stamps[visit->processor] = meter->stamp;
        hold(meter, &meter->changes, visit->processor, from, visit->step);
        if (!is_sent || meter->tariff->is_direct)
            send(meter, sent_at, sender, visit->processor);
        is_sent = true;
    }
}

/* Gives the number of periods in which the value is read. */
static uint32_t follow_value(struct meter *meter, const struct traveller *traveller,
                             struct scheme scheme)
{
    const struct trace *trace = meter->trace;
    const uint32_t *periods = trace->periods + (size_t)scheme.period_rank * trace->step_count;
    const struct visit *first = meter->visits + traveller[0].first_visit;
    const struct visit *last = meter->visits + traveller[1].first_visit - 1;
    bool is_input = meter->variable->is_input;
    uint32_t sender =
        is_input ? (uint32_t)trace->processor_count : trace->processors[traveller->value];
    uint32_t made = is_input ? 0 : trace->steps[traveller->value];
    uint32_t kept_until = made;
    uint32_t count = 0;
    for (const struct visit *end = first; first <= last; first = end, count++) {
        for (; end <= last && periods[end->step] == periods[first->step]; end++)
            kept_until = end->processor == sender ? end->step : kept_until;
        if (scheme.is_lazy) {
            kept_until = MAX(kept_until, first->step);
            serve(meter, first, end, sender, first->step, first->step);
        } else {
            serve(meter, first, end, sender, made, is_input ? 0 : made + 1);
        }
    }
    if (!is_input)
        hold(meter, &meter->changes, sender, made + 1, kept_until);
    return count;
}

/* Turns the changes and the messages into the usage. `kind` tells apart messages of one step. */
static void sum_up(struct meter *meter, const struct variable *variable, uint64_t kind,
                   struct usage *usage)
{
    int bytes = type_facts[variable->type].bytes;
    for (int row = 0; row < WATCHED_PROCESSORS; row++) {
        int32_t held = 0;
        for (int moment = 0; moment < WATCHED_MOMENTS; moment++) {
            held += meter->changes.cells[row * ROW + moment] * bytes;
            usage->held[row * WATCHED_MOMENTS + moment] = held;
            usage->most_held = MAX(usage->most_held, held);
        }
    }
    usage->messages = meter->used_count;
    usage->signature = hash_number(kind * ROUTE_COUNT + usage->route);
    double known[SHORT_MESSAGE] = {0}; /* seconds, by length */
    for (; meter->used_count > 0; meter->used_count--) {
        uint32_t slot = meter->used_slots[meter->used_count - 1];
        uint32_t count = meter->lengths[slot];
        double length = (double)count * bytes;
        double seconds = count < SHORT_MESSAGE ? known[count] : 0;
        if (seconds == 0)
            seconds =
                tariff_guess(meter->tariff, usage->route, meter->trace->processor_count, length);
        known[count < SHORT_MESSAGE ? count : 0] = seconds;
        usage->bytes += length;
        usage->seconds += seconds;
        usage->signature += hash_number(slot);
        meter->lengths[slot] = 0;
    }
    usage->most_messages = meter->has_shared_slots ? usage->bytes / bytes : usage->messages;
    meter->has_shared_slots = false;
}

void meter_reads(struct meter *meter, const struct variable *variable, struct scheme scheme,
                 struct usage *usage)
{
    if (meter->variable != variable)
        sort_out(meter, variable);
    *usage = (struct usage){.route = variable->is_input ? ROUTE_INPUTS : ROUTE_VALUES};
    meter->is_flat = tariff_is_flat(meter->tariff, usage->route);
    meter->changes = meter->local;
    for (uint32_t i = 0; i < meter->traveller_count; i++)
        usage->periods += follow_value(meter, &meter->travellers[i], scheme);
    sum_up(meter, variable, scheme.is_lazy, usage);
}

void meter_results(struct meter *meter, const struct variable *variable, bool are_kept,
                   struct usage *usage)
{
    const struct trace *trace = meter->trace;
    const uint32_t *first_readers = trace->sample->first_readers;
    const uint32_t *first = &trace->sample->values->first[variable->position];
    *usage = (struct usage){.route = ROUTE_RESULTS};
    meter->is_flat = tariff_is_flat(meter->tariff, usage->route);
    meter->changes = (struct changes){0};
    for (uint32_t value = first[0]; value < first[1]; value++) {
        uint32_t end = first_readers[value + 1];
        /* Up to the last read, the variable's own usage may have it. */
        uint32_t last = end > first_readers[value] ? trace->readers[end - 1] : value;
        if (are_kept)
            hold(meter, &meter->changes, trace->processors[value], trace->steps[last] + 1,
                 trace->step_count);
        send(meter, are_kept ? 0 : trace->steps[value], trace->processors[value], 0);
    }
    sum_up(meter, variable, 0, usage);
}
