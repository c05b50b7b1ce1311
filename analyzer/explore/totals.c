#include "explore/totals.h"

#include "budget/cycles.h"
#include "budget/points.h"
#include "count/count.h"

#include <math.h>
#include <stdlib.h>

/* 0 if a library fails, which is still a lower bound. */
static double size_of(isl_set *set, const struct model *model)
{
    return fmax(real_of(count_points(set_at_sizes(set, model))), 0);
}

static double host_bytes(const struct model *model, const struct variable *variable)
{
    if (!variable->is_input && !variable->is_output)
        return 0;
    isl_set *moved = variable->is_input ? isl_set_empty(isl_set_get_space(variable->elements))
                                        : isl_set_copy(variable->elements);
    for (int i = 0; variable->is_input && i < model->dependence_count; i++) {
        if (model->dependences[i].variable == variable)
            moved = isl_set_union(moved, isl_map_range(isl_map_copy(model->dependences[i].reads)));
    }
    return size_of(isl_set_coalesce(moved), model) * type_facts[variable->type].bytes;
}

struct totals totals_find(const struct setup *setup)
{
    const struct model *model = setup->model;
    struct totals totals = {
        .cycles = allocate((size_t)model->equation_count, sizeof(double)),
        .host_bytes = allocate((size_t)model->variable_count, sizeof(double)),
    };
    double most = 0;
    for (int i = 0; i < model->equation_count; i++) {
        totals.cycles[i] = equation_cycles(&model->equations[i], &setup->target->costs);
        double cycles =
            totals.cycles[i] * size_of(isl_set_copy(model->equations[i].instances), model);
        totals.all_cycles += cycles;
        totals.anchor = cycles > most ? i : totals.anchor;
        most = fmax(most, cycles);
    }
    double longest = 0;
    for (int i = 0; i < model->variable_count; i++) {
        totals.host_bytes[i] = host_bytes(model, &model->variables[i]);
        longest = fmax(longest, totals.host_bytes[i]);
    }
    struct runtime_size runtime =
        runtime_size(setup->backend, setup->target, (int64_t)fmin(longest, INT32_MAX));
    totals.runtime_bytes = (double)(runtime.message_bytes + runtime.state_bytes);
    return totals;
}

void totals_free(struct totals *totals)
{
    free(totals->cycles);
    free(totals->host_bytes);
}
