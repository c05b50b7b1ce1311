#include "simulate/placement.h"

#include "base/integers.h"
#include "model/allocation.h"
#include "simulate/indices.h"
#include "simulate/points.h"

#include <stdlib.h>
#include <string.h>

/* Gives, by element of the variable, the position of the rule that covers it. */
static int *choose_rules(const struct values *values, const struct variable *variable,
                         const struct assignment *assignment)
{
    const struct tuples *elements = &values->elements[variable->position];
    int *chosen = allocate(elements->count, sizeof *chosen);
    /* The first rule has what the others leave. */
    for (int rule = 1; rule < assignment->rule_count; rule++) {
        isl_set *covered = isl_set_copy(assignment->rules[rule].elements);
        covered = isl_set_intersect(isl_set_copy(variable->elements),
                                    isl_set_set_tuple_name(covered, variable->name));
        struct tuples points = {.width = variable->rank};
        points_list(covered, values->model, &points);
        for (size_t i = 0; i < points.count; i++) {
            size_t position = 0;
            if (tuples_find(elements, tuple_at(&points, i), &position))
                chosen[position] = rule;
        }
        tuples_free(&points);
        isl_set_free(covered);
    }
    return chosen;
}

/* The times or the processors of values, in order, as their rules give them. */
struct vectors {
    struct tuples tuples;
    uint32_t *replicated; /* by vector: its rule's */
};

static bool add_vectors(struct vectors *vectors, const struct values *values,
                        const struct variable *variable, const struct assignment *assignment,
                        struct diagnostics *diagnostics)
{
    const struct tuples *elements = &values->elements[variable->position];
    int *chosen = choose_rules(values, variable, assignment);
    bool fits = true;
    for (size_t i = 0; i < elements->count && fits; i++) {
        const struct rule *rule = &assignment->rules[chosen[i]];
        if (rule->replicated)
            vectors->replicated[vectors->tuples.count] = rule->replicated;
        int64_t *vector = tuples_add(&vectors->tuples);
        if (vectors->tuples.width > 0)
            fits = indices_evaluate(rule->coordinates, vectors->tuples.width, tuple_at(elements, i),
                                    values->model, vector, diagnostics);
    }
    free(chosen);
    return fits;
}

static bool list_vectors(const struct placement *placement, struct vectors *times,
                         struct vectors *places, struct diagnostics *diagnostics)
{
    const struct values *values = placement->values;
    for (int i = 0; i < values->model->variable_count; i++) {
        const struct variable *variable = &values->model->variables[i];
        const struct assignment *schedule = &placement->mapping->schedules[i];
        const struct assignment *allocation = allocation_of(placement->mapping, variable);
        if ((!variable->is_input && !add_vectors(times, values, variable, schedule, diagnostics)) ||
            (allocation && !add_vectors(places, values, variable, allocation, diagnostics)))
            return false;
    }
    return true;
}

static void fold_in_blocks(struct vectors *places, int coordinate, int64_t processors)
{
    struct tuples *vectors = &places->tuples;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < vectors->count; i++) {
        if (has_axis(places->replicated[i], coordinate))
            continue;
        int64_t a = tuple_at(vectors, i)[coordinate];
        least = a < least ? a : least;
        most = a > most ? a : most;
    }
    /* ceil((most-least+1)/P). Unsigned differences fit; only one block of 2^64 would not. */
    uint64_t block = ((uint64_t)most - (uint64_t)least) / (uint64_t)processors + 1;
    for (size_t i = 0; i < vectors->count; i++) {
        int64_t *a = &tuple_at(vectors, i)[coordinate];
        *a = processors == 1 ? 0 : (int64_t)(((uint64_t)*a - (uint64_t)least) / block);
    }
}

static void fold_cyclically(struct tuples *vectors, int coordinate, struct fold fold)
{
    for (size_t i = 0; i < vectors->count; i++) {
        int64_t *a = &tuple_at(vectors, i)[coordinate];
        *a = floor_modulo(floor_divide(*a, fold.cycle_block), fold.processors);
    }
}

/* Gives the distinct vectors, and the position of each vector among them. */
static struct tuples rank_vectors(const struct tuples *vectors, uint32_t *positions)
{
    struct tuples distinct = tuples_sorted(vectors);
    for (size_t i = 0; i < vectors->count; i++) {
        size_t position = 0;
        tuples_find(&distinct, tuple_at(vectors, i), &position);
        positions[i] = (uint32_t)position;
    }
    return distinct;
}

/* What "*" stands for along an axis, in order. Of a huge grid, enough to be past the limits. */
static struct tuples axis_coordinates(const struct vectors *places, const struct mapping *mapping,
                                      int axis)
{
    struct tuples all = {.width = 1};
    if (mapping->folds) {
        for (int64_t i = 0; i < mapping->folds[axis].processors && i <= MOST_VALUES; i++)
            *tuples_add(&all) = i;
        return all;
    }
    for (size_t i = 0; i < places->tuples.count; i++) {
        if (!has_axis(places->replicated[i], axis))
            *tuples_add(&all) = tuple_at(&places->tuples, i)[axis];
    }
    if (all.count == 0)
        tuples_add(&all);
    struct tuples distinct = tuples_sorted(&all);
    tuples_free(&all);
    return distinct;
}

/* Turns each value's vector into those of its processors. */
struct spreader {
    struct tuples axes[MOST_DIMENSIONS]; /* the coordinates of those that have a "*" */
    struct tuples homes;
};

/* Adds `vector` with each choice for its "*"s from `axis` on. Gives false if they are too many. */
static bool spread(struct spreader *spreader, int64_t *vector, uint32_t replicated, int axis)
{
    if (axis == spreader->homes.width) {
        memcpy(tuples_add(&spreader->homes), vector, (size_t)axis * sizeof *vector);
        return spreader->homes.count <= MOST_VALUES;
    }
    if (!has_axis(replicated, axis))
        return spread(spreader, vector, replicated, axis + 1);
    bool fits = true;
    for (size_t i = 0; i < spreader->axes[axis].count && fits; i++) {
        vector[axis] = *tuple_at(&spreader->axes[axis], i);
        fits = spread(spreader, vector, replicated, axis + 1);
    }
    return fits;
}

static bool spread_all(struct placement *placement, struct spreader *spreader,
                       const struct vectors *places)
{
    const struct values *values = placement->values;
    size_t next = 0;
    for (int i = 0; i < values->model->variable_count; i++) {
        bool is_placed = allocation_of(placement->mapping, &values->model->variables[i]) != NULL;
        for (uint32_t value = values->first[i]; value < values->first[i + 1]; value++) {
            if (is_placed &&
                !spread(spreader, tuple_at(&places->tuples, next), places->replicated[next], 0))
                return false;
            next += is_placed;
            placement->first_home[value + 1] = (uint32_t)spreader->homes.count;
        }
    }
    return true;
}

static bool has_few_reads(const struct placement *placement)
{
    const struct model *model = placement->values->model;
    size_t reads = 0;
    for (int i = 0; i < model->equation_count; i++) {
        const struct instances *instances = &placement->values->instances[i];
        for (size_t j = 0; j < instances->indices.count; j++) {
            const uint32_t *first = &placement->first_home[instances->defined[j]];
            reads += (first[1] - first[0]) * (size_t)model->equations[i].dependence_count;
        }
    }
    return reads <= MOST_READS;
}

/* Fills in the processors and the homes. Gives false if replication passes the limits. */
static bool find_homes(struct placement *placement, struct vectors *places)
{
    const struct mapping *mapping = placement->mapping;
    const struct model *model = placement->values->model;
    struct spreader spreader = {.homes.width = mapping->processor_rank};
    uint32_t replicated = 0;
    for (int i = 0; i < model->variable_count; i++)
        replicated |= replicated_axes(mapping, &model->variables[i]);
    for (int i = 0; i < mapping->processor_rank; i++) {
        if (has_axis(replicated, i))
            spreader.axes[i] = axis_coordinates(places, mapping, i);
        if (mapping->folds && mapping->folds[i].cycle_block == 0)
            fold_in_blocks(places, i, mapping->folds[i].processors);
        else if (mapping->folds)
            fold_cyclically(&places->tuples, i, mapping->folds[i]);
    }
    bool fits = spread_all(placement, &spreader, places) && has_few_reads(placement);
    tuples_free(&places->tuples);
    if (fits) {
        placement->homes = allocate(spreader.homes.count, sizeof *placement->homes);
        placement->processors = rank_vectors(&spreader.homes, placement->homes);
    }
    for (int i = 0; i < mapping->processor_rank; i++)
        tuples_free(&spreader.axes[i]);
    tuples_free(&spreader.homes);
    return fits;
}

static bool place(struct placement *placement, struct vectors *times, struct vectors *places,
                  struct diagnostics *diagnostics)
{
    if (!list_vectors(placement, times, places, diagnostics))
        return false;
    placement->first_computed = placement->values->count - (uint32_t)times->tuples.count;
    placement->times = rank_vectors(&times->tuples, placement->step + placement->first_computed);
    if (find_homes(placement, places))
        return true;
    report_limit(diagnostics, placement->mapping->place,
                 "at these sizes the replicas of '%s' make more than %d million values or %d "
                 "million reads, the limit for enumeration",
                 placement->mapping->name, MOST_VALUES / 1000000, MOST_READS / 1000000);
    report_remedy(diagnostics, "choose smaller sizes with --set, or use 'pare analyze'");
    return false;
}

struct placement *placement_new(const struct values *values, const struct mapping *mapping,
                                struct diagnostics *diagnostics)
{
    struct placement *placement = allocate(1, sizeof *placement);
    *placement = (struct placement){
        .values = values,
        .mapping = mapping,
        .step = allocate(values->count, sizeof *placement->step),
        .first_home = allocate((size_t)values->count + 1, sizeof *placement->first_home),
    };
    struct vectors times = {{.width = mapping->time_rank},
                            allocate(values->count, sizeof *times.replicated)};
    struct vectors places = {{.width = mapping->processor_rank},
                             allocate(values->count, sizeof *places.replicated)};
    bool is_placed = place(placement, &times, &places, diagnostics);
    tuples_free(&times.tuples);
    tuples_free(&places.tuples);
    free(times.replicated);
    free(places.replicated);
    if (is_placed)
        return placement;
    placement_free(placement);
    return NULL;
}

void placement_free(struct placement *placement)
{
    if (!placement)
        return;
    tuples_free(&placement->times);
    tuples_free(&placement->processors);
    free(placement->step);
    free(placement->first_home);
    free(placement->homes);
    free(placement);
}

struct homes placement_homes(const struct placement *placement, uint32_t value)
{
    const uint32_t *first = &placement->first_home[value];
    return (struct homes){first[1] - first[0], placement->homes + first[0]};
}
