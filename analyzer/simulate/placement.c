#include "simulate/placement.h"

#include "simulate/indices.h"
#include "simulate/points.h"

#include <stdlib.h>

/* Gives, by element of the variable, the position of the rule that covers it. */
static int *choose_rules(const struct values *values, const struct variable *variable,
                         const struct assignment *assignment)
{
    const struct tuples *elements = &values->elements[variable->position];
    int *chosen = allocate(elements->count, sizeof *chosen);
    /* The first rule has what the others leave. */
    for (int rule = 1; rule < assignment->rule_count; rule++) {
        isl_set *covered = isl_set_intersect(isl_set_copy(variable->elements),
                                             isl_set_copy(assignment->rules[rule].elements));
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

/* Adds the vector of each computed value, in order. `assignments` is by variable. */
static bool list_vectors(const struct values *values, const struct assignment *assignments,
                         struct tuples *vectors, struct diagnostics *diagnostics)
{
    const struct model *model = values->model;
    bool fits = true;
    for (int v = 0; v < model->variable_count && fits; v++) {
        if (model->variables[v].is_input)
            continue;
        int *chosen = choose_rules(values, &model->variables[v], &assignments[v]);
        for (size_t i = 0; i < values->elements[v].count && fits; i++) {
            int64_t *vector = tuples_add(vectors);
            if (vectors->width > 0)
                fits =
                    indices_evaluate(assignments[v].rules[chosen[i]].coordinates, vectors->width,
                                     tuple_at(&values->elements[v], i), model, vector, diagnostics);
        }
        free(chosen);
    }
    return fits;
}

static void fold_in_blocks(struct tuples *vectors, int coordinate, int64_t processors)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < vectors->count; i++) {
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

static struct placement *place(const struct values *values, const struct mapping *mapping,
                               const struct tuples *times, struct tuples *processors)
{
    for (int i = 0; mapping->folds && i < mapping->processor_rank; i++) {
        if (mapping->folds[i].cycle_block == 0)
            fold_in_blocks(processors, i, mapping->folds[i].processors);
        else
            fold_cyclically(processors, i, mapping->folds[i]);
    }
    struct placement *placement = allocate(1, sizeof *placement);
    placement->values = values;
    placement->mapping = mapping;
    placement->first_computed = values->count - (uint32_t)times->count;
    placement->step = allocate(values->count, sizeof *placement->step);
    placement->processor = allocate(values->count, sizeof *placement->processor);
    placement->times = rank_vectors(times, placement->step + placement->first_computed);
    placement->processors =
        rank_vectors(processors, placement->processor + placement->first_computed);
    return placement;
}

struct placement *placement_new(const struct values *values, const struct mapping *mapping,
                                struct diagnostics *diagnostics)
{
    struct tuples times = {.width = mapping->time_rank};
    struct tuples processors = {.width = mapping->processor_rank};
    struct placement *placement = NULL;
    if (list_vectors(values, mapping->schedules, &times, diagnostics) &&
        list_vectors(values, mapping->allocations, &processors, diagnostics))
        placement = place(values, mapping, &times, &processors);
    tuples_free(&times);
    tuples_free(&processors);
    return placement;
}

void placement_free(struct placement *placement)
{
    if (!placement)
        return;
    tuples_free(&placement->times);
    tuples_free(&placement->processors);
    free(placement->step);
    free(placement->processor);
    free(placement);
}
