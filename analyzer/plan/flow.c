#include "plan/flow.h"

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
static isl_pw_multi_aff *processor_of(const struct spacetime *spacetime, int position,
                                      isl_set *elements)
{
    isl_map *allocation = isl_map_copy(spacetime->mapping->allocations[position].map);
    isl_pw_multi_aff *unfolded = function_on(map_at_sizes(allocation, spacetime->model), elements);
    if (!spacetime->fold)
        return unfolded;
    return isl_pw_multi_aff_pullback_pw_multi_aff(
        isl_pw_multi_aff_from_map(isl_map_copy(spacetime->fold)), unfolded);
}

static void find_productions(const struct spacetime *spacetime, int position,
                             struct variable_flow *flow)
{
    struct scheme scheme = spacetime->mapping->schemes[position];
    isl_set *elements = isl_set_reset_tuple_id(isl_set_copy(spacetime->elements[position]));
    flow->elements = isl_set_coalesce(elements);
    flow->period_rank = scheme.is_lazy ? scheme.period_rank : 0;
    if (spacetime->times[position]) {
        flow->time = function_on(isl_map_copy(spacetime->times[position]), flow->elements);
        flow->processor = processor_of(spacetime, position, flow->elements);
        return;
    }
    isl_space *space = isl_space_add_unnamed_tuple_ui(isl_set_get_space(flow->elements),
                                                      spacetime->mapping->time_rank);
    flow->time = isl_pw_multi_aff_zero(space);
}

/* { [w] : p(w) = p(v) } */
static isl_set *local_readers(const struct variable_flow *reader,
                              const struct variable_flow *source, isl_pw_multi_aff *value)
{
    if (!source->processor)
        return isl_set_empty(isl_set_get_space(reader->elements));
    isl_map *here = isl_map_from_pw_multi_aff(isl_pw_multi_aff_copy(reader->processor));
    isl_map *there = isl_map_from_pw_multi_aff(compose(source->processor, value));
    return isl_set_coalesce(isl_map_domain(isl_map_intersect(here, there)));
}

static void find_reads(const struct flow *flow, const struct dependence *dependence,
                       struct dependence_flow *reads)
{
    const struct variable_flow *reader = &flow->variables[dependence->equation->variable->position];
    const struct variable_flow *source = &flow->variables[dependence->variable->position];
    isl_map *map = map_unnamed(map_at_sizes(isl_map_copy(dependence->reads), flow->model));
    reads->readers = isl_set_coalesce(isl_map_domain(isl_map_copy(map)));
    reads->value = loosened(isl_pw_multi_aff_from_map(map));

    int later = isl_pw_multi_aff_dim(reader->time, isl_dim_out) - source->period_rank;
    isl_pw_multi_aff *period = isl_pw_multi_aff_drop_dims(isl_pw_multi_aff_copy(reader->time),
                                                          isl_dim_out, source->period_rank, later);
    reads->copy = isl_pw_multi_aff_flat_range_product(period, isl_pw_multi_aff_copy(reads->value));

    isl_set *local = local_readers(reader, source, reads->value);
    reads->remote =
        isl_set_coalesce(isl_set_subtract(isl_set_copy(reads->readers), isl_set_copy(local)));
    reads->local = isl_set_coalesce(isl_set_intersect(local, isl_set_copy(reads->readers)));
}

/* { [period, v] -> [t] }: the first read in each period, on any processor. */
static isl_pw_multi_aff *first_reads(const struct flow *flow, const struct variable *variable)
{
    isl_map *all = NULL;
    for (int i = 0; i < flow->model->dependence_count; i++) {
        const struct dependence *dependence = &flow->model->dependences[i];
        if (dependence->variable != variable)
            continue;
        isl_pw_multi_aff *time = flow->variables[dependence->equation->variable->position].time;
        const struct dependence_flow *each = &flow->dependences[i];
        isl_map *reads =
            isl_map_apply_domain(graph_of(time, each->readers),
                                 isl_map_from_pw_multi_aff(isl_pw_multi_aff_copy(each->copy)));
        all = all ? isl_map_union(all, reads) : reads;
    }
    return loosened(isl_map_lexmin_pw_multi_aff(isl_map_coalesce(all)));
}

static void find_departures(struct flow *flow, const struct variable *variable, bool is_lazy)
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
    if (isl_set_is_empty(own->sent) == isl_bool_false)
        own->departure = is_lazy ? first_reads(flow, variable) : isl_pw_multi_aff_copy(own->time);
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
        find_productions(spacetime, i, &flow->variables[i]);
    for (int i = 0; i < model->dependence_count; i++)
        find_reads(flow, &model->dependences[i], &flow->dependences[i]);
    for (int i = 0; i < model->variable_count; i++)
        find_departures(flow, &model->variables[i], spacetime->mapping->schemes[i].is_lazy);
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
