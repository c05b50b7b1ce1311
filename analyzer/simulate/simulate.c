#include "simulate/simulate.h"

#include "simulate/holdings.h"

#include <stdlib.h>

/* A processor takes a value, or lets one go. */
struct change {
    uint32_t processor;
    uint32_t order; /* twice the moment, and one more for letting go, which comes after taking */
    int variable;
};

static int by_processor_and_order(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    if (a->processor != b->processor)
        return a->processor < b->processor ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Gives two changes for each holding, one processor after the other and in order of time. */
static struct change *list_changes(const struct holdings *holdings)
{
    struct change *changes = allocate(2 * holdings->count, sizeof *changes);
    for (size_t i = 0; i < holdings->count; i++) {
        struct holding held = holdings->items[i];
        changes[2 * i] = (struct change){held.processor, 2 * held.from, held.variable};
        changes[2 * i + 1] = (struct change){held.processor, 2 * held.through + 1, held.variable};
    }
    qsort(changes, 2 * holdings->count, sizeof *changes, by_processor_and_order);
    return changes;
}

/* An amount that goes up and down. It is 0 again after each processor's last change. */
struct gauge {
    int64_t level;
    int64_t peak;
};

static void move(struct gauge *gauge, struct change change, int weight)
{
    gauge->level += change.order % 2 ? -weight : weight;
    if (gauge->level > gauge->peak)
        gauge->peak = gauge->level;
}

/* Gives the most values held at once on each processor, and frees the holdings. */
static int64_t *peaks_by_processor(const struct placement *placement, struct holdings holdings)
{
    int64_t *peaks = allocate(placement->processors.count, sizeof *peaks);
    struct change *changes = list_changes(&holdings);
    struct gauge gauge = {0};
    for (size_t i = 0; i < 2 * holdings.count; i++) {
        gauge.peak = peaks[changes[i].processor];
        move(&gauge, changes[i], 1);
        peaks[changes[i].processor] = gauge.peak;
    }
    free(changes);
    free(holdings.items);
    return peaks;
}

static isl_val *figure(const struct placement *placement, int64_t number)
{
    return isl_val_int_from_si(placement->values->model->ctx, number);
}

/* Gives the greatest of one number for each processor, and frees them. */
static isl_val *greatest(const struct placement *placement, int64_t *numbers)
{
    int64_t most = 0;
    for (size_t i = 0; i < placement->processors.count; i++)
        most = numbers[i] > most ? numbers[i] : most;
    free(numbers);
    return figure(placement, most);
}

int64_t *simulate_receiver_peaks(const struct placement *placement,
                                 const struct dependence *dependence)
{
    return peaks_by_processor(placement,
                              holdings_of_dependence(placement, dependence, ROLE_RECEIVER));
}

static struct dependence_figures count_dependence(const struct placement *placement,
                                                  const struct dependence *dependence)
{
    struct holdings receivers = holdings_of_dependence(placement, dependence, ROLE_RECEIVER);
    struct dependence_figures figures = {0};
    figures.emitted = figure(placement, receivers.traffic.values_read);
    figures.peak = greatest(placement, peaks_by_processor(placement, receivers));
    struct holdings emitters = holdings_of_dependence(placement, dependence, ROLE_EMITTER);
    figures.emitter_peak = greatest(placement, peaks_by_processor(placement, emitters));
    return figures;
}

static void count_memory(const struct placement *placement, const struct holdings *holdings,
                         struct figures *figures)
{
    const struct model *model = placement->values->model;
    struct gauge bytes = {0};
    struct gauge computed = {0};
    struct gauge *variables = allocate((size_t)model->variable_count, sizeof *variables);
    struct change *changes = list_changes(holdings);
    for (size_t i = 0; i < 2 * holdings->count; i++) {
        const struct variable *variable = &model->variables[changes[i].variable];
        move(&bytes, changes[i], type_facts[variable->type].bytes);
        move(&computed, changes[i], !variable->is_input);
        move(&variables[variable->position], changes[i], 1);
    }
    figures->peak_bytes = figure(placement, bytes.peak);
    figures->computed_peak = figure(placement, computed.peak);
    for (int i = 0; i < model->variable_count; i++)
        figures->variable_peaks[i] = figure(placement, variables[i].peak);
    free(changes);
    free(variables);
}

static void count_work(const struct placement *placement, struct figures *figures)
{
    int64_t *loads = allocate(placement->processors.count, sizeof *loads);
    struct tuples computations = {.width = 2};
    for (uint32_t value = placement->first_computed; value < placement->values->count; value++) {
        struct homes homes = placement_homes(placement, value);
        for (size_t i = 0; i < homes.count; i++) {
            int64_t *where = tuples_add(&computations);
            where[0] = homes.processors[i];
            where[1] = placement->step[value];
            loads[homes.processors[i]]++;
        }
    }
    struct tuples busy = tuples_sorted(&computations);
    figures->steps = figure(placement, (int64_t)placement->times.count);
    figures->processors = figure(placement, (int64_t)placement->processors.count);
    figures->computations = figure(placement, (int64_t)computations.count);
    figures->most_computations = greatest(placement, loads);
    figures->busy_processor_steps = figure(placement, (int64_t)busy.count);
    tuples_free(&busy);
    tuples_free(&computations);
}

struct figures *simulate_figures(const struct placement *placement)
{
    const struct model *model = placement->values->model;
    struct figures *figures = figures_new(model);
    count_work(placement, figures);
    for (int i = 0; i < model->reference_count; i++)
        figures->dependences[i] = count_dependence(placement, &model->references[i]);

    struct holdings holdings = holdings_of_model(placement);
    count_memory(placement, &holdings, figures);
    figures->broadcasts = figure(placement, holdings.traffic.broadcasts);
    figures->unicasts = figure(placement, holdings.traffic.unicasts);
    figures->input_broadcasts = figure(placement, holdings.traffic.input_broadcasts);
    free(holdings.items);
    return figures;
}
