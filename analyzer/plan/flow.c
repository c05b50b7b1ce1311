#include "plan/flow.h"

#include "analysis/lifetimes.h"
#include "model/allocation.h"

#include <isl/space.h>
#include <stdlib.h>

isl_pw_multi_aff *coordinates_of(isl_set *set, int first, int count)
{
    isl_multi_aff *all = isl_multi_aff_identity_on_domain_space(isl_set_get_space(set));
    int end = first + count;
    all = isl_multi_aff_drop_dims(all, isl_dim_out, end, isl_set_dim(set, isl_dim_set) - end);
    all = isl_multi_aff_drop_dims(all, isl_dim_out, 0, first);
    return isl_pw_multi_aff_from_multi_aff(all);
}

isl_pw_multi_aff *compose(isl_pw_multi_aff *outer, isl_pw_multi_aff *inner)
{
    return isl_pw_multi_aff_pullback_pw_multi_aff(isl_pw_multi_aff_copy(outer),
                                                  isl_pw_multi_aff_copy(inner));
}

isl_map *graph_of(isl_pw_multi_aff *function, isl_set *set)
{
    function =
        isl_pw_multi_aff_intersect_domain(isl_pw_multi_aff_copy(function), isl_set_copy(set));
    return isl_map_from_pw_multi_aff(function);
}

isl_set *image_of(isl_pw_multi_aff *function, isl_set *set)
{
    return isl_map_range(graph_of(function, set));
}

int replica_rank(const struct variable_flow *flow)
{
    return isl_set_dim(flow->instances, isl_dim_set) - isl_set_dim(flow->elements, isl_dim_set);
}

isl_pw_multi_aff *on_instances(const struct variable_flow *flow, isl_pw_multi_aff *function)
{
    function = isl_pw_multi_aff_copy(function);
    if (replica_rank(flow) == 0)
        return function;
    return isl_pw_multi_aff_pullback_pw_multi_aff(
        function, coordinates_of(flow->instances, 0, isl_set_dim(flow->elements, isl_dim_set)));
}

isl_set *homes_of(const struct variable_flow *flow)
{
    isl_map *places =
        isl_map_project_out(graph_of(flow->place, flow->instances), isl_dim_in,
                            isl_set_dim(flow->elements, isl_dim_set), replica_rank(flow));
    return isl_set_flatten(isl_map_wrap(isl_map_reverse(places)));
}

isl_set *first_sent(const struct variable_flow *flow)
{
    if (!flow->arrival)
        return isl_set_copy(flow->sent);
    isl_map *hops = isl_map_move_dims(isl_map_from_domain(isl_set_copy(flow->sent)), isl_dim_out, 0,
                                      isl_dim_in, 0, flow->period_rank);
    return isl_set_coalesce(isl_set_flatten(isl_map_wrap(isl_map_reverse(isl_map_lexmin(hops)))));
}

isl_map *map_unnamed(isl_map *map)
{
    return isl_map_reset_tuple_id(isl_map_reset_tuple_id(map, isl_dim_in), isl_dim_out);
}

static isl_stat take_piece(isl_set *domain, isl_multi_aff *function, void *piece)
{
    isl_set_free(domain);
    *(isl_multi_aff **)piece = function;
    return isl_stat_ok;
}

/* Drops the bounds of a function's domain, which would multiply the pieces of each composition. */
static isl_pw_multi_aff *loosened(isl_pw_multi_aff *function)
{
    function = isl_pw_multi_aff_coalesce(function);
    if (isl_pw_multi_aff_n_piece(function) != 1)
        return isl_pw_multi_aff_gist(function,
                                     isl_pw_multi_aff_domain(isl_pw_multi_aff_copy(function)));
    isl_multi_aff *piece = NULL;
    isl_pw_multi_aff_foreach_piece(function, take_piece, &piece);
    isl_pw_multi_aff_free(function);
    return isl_pw_multi_aff_from_multi_aff(piece);
}

/* Solved before it is cut down, a function keeps the form in which it was written. */
static isl_pw_multi_aff *function_on(isl_map *map, isl_set *elements)
{
    map = map_unnamed(map);
    if (isl_map_n_basic_map(map) > 1)
        map = isl_map_intersect_domain(map, isl_set_copy(elements));
    return loosened(isl_pw_multi_aff_from_map(map));
}

/* Folding a function keeps its remainders in one form throughout; solving the relation does not. */
static isl_pw_multi_aff *processor_of(const struct spacetime *spacetime,
                                      const struct variable *variable, isl_set *elements)
{
    if (replicated_axes(spacetime->mapping, variable))
        return function_on(isl_map_copy(spacetime->emitters[variable->position]), elements);
    isl_map *allocation = allocation_function(spacetime->mapping, variable);
    isl_pw_multi_aff *unfolded = function_on(map_at_sizes(allocation, spacetime->model), elements);
    if (!spacetime->fold)
        return unfolded;
    return isl_pw_multi_aff_pullback_pw_multi_aff(
        isl_pw_multi_aff_from_map(isl_map_copy(spacetime->fold)), unfolded);
}

static void find_instances(const struct spacetime *spacetime, const struct variable *variable,
                           struct variable_flow *flow)
{
    uint32_t axes = replicated_axes(spacetime->mapping, variable);
    int rank = spacetime->mapping->processor_rank;
    if (!axes) {
        flow->instances = isl_set_copy(flow->elements);
        flow->place = isl_pw_multi_aff_copy(flow->processor);
        return;
    }
    isl_map *homes = map_unnamed(spacetime_homes(spacetime, variable));
    for (int axis = rank; axis-- > 0;) {
        if (!has_axis(axes, axis))
            homes = isl_map_project_out(homes, isl_dim_out, axis, 1);
    }
    flow->instances = isl_set_coalesce(isl_set_flatten(isl_map_wrap(homes)));
    isl_pw_multi_aff *emitter = on_instances(flow, flow->processor);
    flow->place = coordinates_of(flow->instances, 0, 0);
    for (int axis = 0, next = variable->rank; axis < rank; axis++) {
        isl_pw_multi_aff *one =
            has_axis(axes, axis)
                ? coordinates_of(flow->instances, next++, 1)
                : isl_pw_multi_aff_from_pw_aff(isl_pw_multi_aff_get_at(emitter, axis));
        flow->place = isl_pw_multi_aff_flat_range_product(flow->place, one);
    }
    flow->place = isl_pw_multi_aff_coalesce(flow->place);
    isl_pw_multi_aff_free(emitter);
}

/* Flattens a set, and puts its coordinates in the order of `slices`: each a first and a count. */
static isl_set *rearranged(isl_set *set, const int (*slices)[2], size_t count)
{
    set = isl_set_flatten(set);
    isl_pw_multi_aff *order = coordinates_of(set, 0, 0);
    for (size_t i = 0; i < count; i++)
        order = isl_pw_multi_aff_flat_range_product(
            order, coordinates_of(set, slices[i][0], slices[i][1]));
    return isl_set_coalesce(isl_set_apply(set, isl_map_from_pw_multi_aff(order)));
}

static void find_hops(const struct spacetime *spacetime, const struct variable *variable,
                      struct variable_flow *flow)
{
    int v = variable->rank, t = spacetime->mapping->time_rank,
        p = spacetime->mapping->processor_rank;
    struct reads reads = reads_of_variable(spacetime, variable);
    flow->period_rank = t;

    isl_set *holders = rearranged(isl_map_domain(isl_map_copy(reads.visits)),
                                  (const int[][2]){{v + t, p}, {0, v + t}}, 2);
    isl_map *arrival =
        isl_map_move_dims(isl_map_from_domain(holders), isl_dim_out, 0, isl_dim_in, p + v, t);
    flow->arrival = loosened(isl_pw_multi_aff_from_map(arrival));

    isl_set *handovers = isl_map_wrap(isl_map_range_product(hop_relays(&reads), next_hops(&reads)));
    flow->handovers =
        rearranged(handovers, (const int[][2]){{v + t, p}, {v, t}, {0, v}, {v + t + p, t}}, 4);
    reads_free(reads);
}

static void find_productions(const struct spacetime *spacetime, const struct variable *variable,
                             struct variable_flow *flow)
{
    int position = variable->position;
    struct scheme scheme = spacetime->mapping->schemes[position];
    isl_set *elements = isl_set_reset_tuple_id(isl_set_copy(spacetime->elements[position]));
    flow->elements = isl_set_coalesce(elements);
    flow->period_rank = scheme.is_lazy ? scheme.period_rank : 0;
    flow->time = variable->is_input
                     ? isl_pw_multi_aff_zero(isl_space_add_unnamed_tuple_ui(
                           isl_set_get_space(flow->elements), spacetime->mapping->time_rank))
                     : function_on(isl_map_copy(spacetime->times[position]), flow->elements);
    if (spacetime->processors[position]) {
        flow->processor = processor_of(spacetime, variable, flow->elements);
        find_instances(spacetime, variable, flow);
    }
    if (scheme.is_pipeline && !variable->is_constant)
        find_hops(spacetime, variable, flow);
}

/* The two ends of a dependence. */
struct link {
    const struct variable_flow *reader, *source;
    isl_pw_multi_aff *value; /* { [w, s] -> [v] } */
};

static struct link link_of(const struct flow *flow, const struct dependence *dependence)
{
    const struct variable_flow *reader = &flow->variables[dependence->equation->variable->position];
    isl_pw_multi_aff *value = flow->dependences[dependence - flow->model->dependences].value;
    return (struct link){reader, &flow->variables[dependence->variable->position],
                         on_instances(reader, value)};
}

/* { [w, s] -> [p, v] } */
static isl_pw_multi_aff *visit_of(struct link link)
{
    return isl_pw_multi_aff_flat_range_product(isl_pw_multi_aff_copy(link.reader->place),
                                               isl_pw_multi_aff_copy(link.value));
}

/* { [w, s] }: on the emitter of the value. */
static isl_set *at_emitter(struct link link)
{
    isl_map *here = isl_map_from_pw_multi_aff(isl_pw_multi_aff_copy(link.reader->place));
    isl_map *there = isl_map_from_pw_multi_aff(compose(link.source->processor, link.value));
    return isl_set_coalesce(isl_map_domain(isl_map_intersect(here, there)));
}

static isl_set *local_readers(struct link link)
{
    if (!link.source->processor)
        return isl_set_empty(isl_set_get_space(link.reader->instances));
    if (replica_rank(link.source) == 0)
        return at_emitter(link);
    return isl_set_coalesce(isl_set_preimage_pw_multi_aff(homes_of(link.source), visit_of(link)));
}

/* { [w, s] -> [period] } */
static isl_pw_multi_aff *period_of(struct link link)
{
    if (link.source->arrival)
        return isl_pw_multi_aff_pullback_pw_multi_aff(isl_pw_multi_aff_copy(link.source->arrival),
                                                      visit_of(link));
    isl_pw_multi_aff *time = on_instances(link.reader, link.reader->time);
    int rank = link.source->period_rank;
    return isl_pw_multi_aff_drop_dims(time, isl_dim_out, rank,
                                      isl_pw_multi_aff_dim(time, isl_dim_out) - rank);
}

static isl_set *instances_of(const struct variable_flow *flow, isl_set *values)
{
    if (replica_rank(flow) == 0)
        return isl_set_copy(values);
    values = isl_set_add_dims(isl_set_copy(values), isl_dim_set, replica_rank(flow));
    return isl_set_intersect(values, isl_set_copy(flow->instances));
}

static void find_reads(const struct flow *flow, const struct dependence *dependence,
                       struct dependence_flow *reads)
{
    isl_map *map = map_unnamed(map_at_sizes(isl_map_copy(dependence->reads), flow->model));
    reads->readers = isl_set_coalesce(isl_map_domain(isl_map_copy(map)));
    reads->value = loosened(isl_pw_multi_aff_from_map(map));

    struct link link = link_of(flow, dependence);
    isl_set *local = local_readers(link);
    isl_set *all = dependence->variable->is_constant ? isl_set_copy(local)
                                                     : instances_of(link.reader, reads->readers);
    reads->remote = isl_set_coalesce(isl_set_subtract(isl_set_copy(all), isl_set_copy(local)));
    reads->local = isl_set_coalesce(isl_set_intersect(local, all));
    isl_pw_multi_aff *period = period_of(link);
    reads->copy = isl_pw_multi_aff_flat_range_product(period, link.value);
}

/* { [period, v] -> [t] }: the reads of one dependence, but for those of the value's replicas. */
static isl_map *read_times(const struct flow *flow, int position)
{
    const struct dependence_flow *reads = &flow->dependences[position];
    struct link link = link_of(flow, &flow->model->dependences[position]);
    isl_set *readers = instances_of(link.reader, reads->readers);
    if (link.source->processor && replica_rank(link.source) > 0)
        readers = isl_set_union(isl_set_intersect(readers, at_emitter(link)),
                                isl_set_copy(reads->remote));
    isl_pw_multi_aff *time = on_instances(link.reader, link.reader->time);
    isl_map *times = isl_map_apply_domain(
        graph_of(time, readers), isl_map_from_pw_multi_aff(isl_pw_multi_aff_copy(reads->copy)));
    isl_pw_multi_aff_free(time);
    isl_pw_multi_aff_free(link.value);
    isl_set_free(readers);
    return times;
}

/* { [period, v] -> [t] }: the first read in each period, on any processor. */
static isl_pw_multi_aff *first_reads(const struct flow *flow, const struct variable *variable)
{
    isl_map *all = NULL;
    for (int i = 0; i < flow->model->dependence_count; i++) {
        if (flow->model->dependences[i].variable == variable)
            all = all ? isl_map_union(all, read_times(flow, i)) : read_times(flow, i);
    }
    return loosened(isl_map_lexmin_pw_multi_aff(isl_map_coalesce(all)));
}

static void find_departures(struct flow *flow, const struct variable *variable,
                            struct scheme scheme)
{
    struct variable_flow *own = &flow->variables[variable->position];
    isl_set *sent =
        isl_set_empty(isl_space_set_alloc(flow->model->ctx, 0, own->period_rank + variable->rank));
    for (int i = 0; i < flow->model->dependence_count; i++) {
        const struct dependence_flow *reads = &flow->dependences[i];
        if (flow->model->dependences[i].variable == variable)
            sent = isl_set_union(sent, image_of(reads->copy, reads->remote));
    }
    own->sent = isl_set_coalesce(sent);
    if (isl_set_is_empty(own->sent) != isl_bool_false)
        return;
    own->departure = scheme.is_pipeline ? coordinates_of(own->sent, 0, own->period_rank)
                     : scheme.is_lazy   ? first_reads(flow, variable)
                                        : isl_pw_multi_aff_copy(own->time);
}

struct flow *flow_new(const struct spacetime *spacetime)
{
    const struct model *model = spacetime->model;
    struct flow *flow = allocate(1, sizeof *flow);
    *flow = (struct flow){
        .model = model,
        .variables = allocate(model->variable_count, sizeof *flow->variables),
        .dependences = allocate(model->dependence_count, sizeof *flow->dependences),
    };
    for (int i = 0; i < model->variable_count; i++)
        find_productions(spacetime, &model->variables[i], &flow->variables[i]);
    for (int i = 0; i < model->dependence_count; i++)
        find_reads(flow, &model->dependences[i], &flow->dependences[i]);
    for (int i = 0; i < model->variable_count; i++)
        find_departures(flow, &model->variables[i], spacetime->mapping->schemes[i]);
    return flow;
}

void flow_free(struct flow *flow)
{
    if (!flow)
        return;
    for (int i = 0; i < flow->model->variable_count; i++) {
        struct variable_flow *variable = &flow->variables[i];
        isl_set_free(variable->elements);
        isl_pw_multi_aff_free(variable->time);
        isl_pw_multi_aff_free(variable->processor);
        isl_set_free(variable->instances);
        isl_pw_multi_aff_free(variable->place);
        isl_pw_multi_aff_free(variable->arrival);
        isl_set_free(variable->handovers);
        isl_set_free(variable->sent);
        isl_pw_multi_aff_free(variable->departure);
    }
    for (int i = 0; i < flow->model->dependence_count; i++) {
        struct dependence_flow *dependence = &flow->dependences[i];
        isl_pw_multi_aff_free(dependence->value);
        isl_pw_multi_aff_free(dependence->copy);
        isl_set_free(dependence->readers);
        isl_set_free(dependence->local);
        isl_set_free(dependence->remote);
    }
    free(flow->variables);
    free(flow->dependences);
    free(flow);
}
