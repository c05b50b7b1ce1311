#include "plan/transfers.h"

#include <isl/ilp.h>
#include <isl/space.h>
#include <math.h>

/* A time before all steps, or after them. */
static isl_set *time_outside(const struct plan *plan, enum epoch epoch)
{
    isl_ctx *ctx = plan->model->ctx;
    isl_set *outside = isl_set_universe(isl_space_set_alloc(ctx, 0, plan->mapping->time_rank));
    isl_set *steps = isl_set_empty(isl_set_get_space(outside));
    for (int i = 0; i < plan->model->variable_count; i++) {
        const struct variable_flow *flow = &plan->flow->variables[i];
        if (flow->processor)
            steps = isl_set_union(steps, image_of(flow->time, flow->elements));
    }
    isl_val *first = epoch == EPOCH_BEFORE ? isl_val_sub_ui(isl_set_dim_min_val(steps, 0), 1)
                                           : isl_val_add_ui(isl_set_dim_max_val(steps, 0), 1);
    outside = isl_set_fix_val(outside, isl_dim_set, 0, first);
    for (int i = 1; i < plan->mapping->time_rank; i++)
        outside = isl_set_fix_si(outside, isl_dim_set, i, 0);
    return outside;
}

/* Adds the transfer of { [v] -> [t] }, from the values' producers. */
static void add_transfer(struct plan *plan, struct transfer transfer, isl_map *times)
{
    const struct variable_flow *flow = &plan->flow->variables[transfer.variable->position];
    isl_map *senders =
        flow->processor ? isl_map_from_pw_multi_aff(isl_pw_multi_aff_copy(flow->processor))
                        : isl_map_from_domain(isl_set_universe(isl_set_get_space(flow->elements)));
    isl_map *values = isl_map_reverse(isl_map_range_product(times, senders));
    values = isl_map_set_tuple_id(values, isl_dim_out,
                                  isl_set_get_tuple_id(transfer.variable->elements));
    transfer.values = isl_map_coalesce(values);
    plan->transfers[plan->transfer_count++] = transfer;
}

static void add_broadcasts(struct plan *plan, const struct variable *variable)
{
    const struct variable_flow *flow = &plan->flow->variables[variable->position];
    bool is_lazy = plan->mapping->schemes[variable->position].is_lazy;
    struct transfer transfer = {
        .variable = variable,
        .route = variable->is_input ? ROUTE_INPUTS : ROUTE_VALUES,
        .epoch = variable->is_input && !is_lazy ? EPOCH_BEFORE : EPOCH_STEPS,
        .phase = is_lazy ? PHASE_FETCH : PHASE_PUBLISH,
    };
    isl_map *times = transfer.epoch == EPOCH_BEFORE
                         ? isl_map_from_domain_and_range(isl_set_copy(flow->sent),
                                                         time_outside(plan, EPOCH_BEFORE))
                         : graph_of(flow->departure, flow->sent);
    add_transfer(plan, transfer, isl_map_project_out(times, isl_dim_in, 0, flow->period_rank));
}

static void add_results(struct plan *plan, const struct variable *variable)
{
    const struct variable_flow *flow = &plan->flow->variables[variable->position];
    bool is_kept = plan->mapping->keeps_results;
    struct transfer transfer = {
        .variable = variable,
        .route = ROUTE_RESULTS,
        .epoch = is_kept ? EPOCH_AFTER : EPOCH_STEPS,
        .phase =
            plan->computed_in[variable->position] == PHASE_REPORT ? PHASE_REPORT : PHASE_RETURN,
    };
    add_transfer(plan, transfer,
                 is_kept ? isl_map_from_domain_and_range(isl_set_copy(flow->elements),
                                                         time_outside(plan, EPOCH_AFTER))
                         : graph_of(flow->time, flow->elements));
}

/* The bytes of the box around a variable's elements. */
static double box_bytes(const struct plan *plan, const struct variable *variable)
{
    isl_set *elements = plan->flow->variables[variable->position].elements;
    double bytes = type_facts[variable->type].bytes;
    for (int i = 0; i < variable->rank; i++) {
        isl_val *width = isl_val_sub(isl_set_dim_max_val(isl_set_copy(elements), i),
                                     isl_set_dim_min_val(isl_set_copy(elements), i));
        bytes *= isl_val_get_d(width) + 1;
        isl_val_free(width);
    }
    return bytes;
}

/* No message holds a value twice. */
static int64_t longest_message(const struct plan *plan)
{
    double bytes[ROUTE_COUNT][PHASE_COUNT] = {{0}};
    double longest = 0;
    for (int i = 0; i < plan->transfer_count; i++) {
        const struct transfer *transfer = &plan->transfers[i];
        bytes[transfer->route][transfer->phase] += box_bytes(plan, transfer->variable);
        longest = fmax(longest, bytes[transfer->route][transfer->phase]);
    }
    return longest < 0x1p53 ? (int64_t)longest : INT64_MAX;
}

void transfers_find(struct plan *plan)
{
    const struct model *model = plan->model;
    plan->transfers =
        arena_allocate(&plan->arena, 2 * (size_t)model->variable_count, sizeof *plan->transfers);
    for (int i = 0; i < model->variable_count; i++) {
        const struct variable *variable = &model->variables[i];
        const struct variable_flow *flow = &plan->flow->variables[i];
        if (flow->departure)
            add_broadcasts(plan, variable);
        if (variable->is_output && isl_set_is_empty(flow->elements) == isl_bool_false)
            add_results(plan, variable);
    }
    plan->longest_message = longest_message(plan);
}
