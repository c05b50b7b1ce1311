#include "analysis/spacetime.h"

#include "analysis/blocks.h"
#include "model/allocation.h"
#include "model/stage.h"

#include <isl/aff.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

static isl_map *sized(const struct spacetime *spacetime, isl_map *map)
{
    return spacetime->sizes == GIVEN_SIZES ? map_at_sizes(map, spacetime->model) : map;
}

static isl_set *sized_replicas(const struct spacetime *spacetime, int position, int axis)
{
    const struct model *model = spacetime->model;
    isl_set *elements = replicated_elements(spacetime->mapping, &model->variables[position], axis);
    return spacetime->sizes == GIVEN_SIZES ? set_at_sizes(elements, model) : elements;
}

static uint32_t axes_of(const struct spacetime *spacetime, int position)
{
    return replicated_axes(spacetime->mapping, &spacetime->model->variables[position]);
}

/* { [a] }: before the fold, the vectors of the values that have no "*" along `axis`. */
static isl_set *virtual_processors(const struct spacetime *spacetime, int axis)
{
    isl_set *all = NULL;
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        if (!spacetime->emitters[i])
            continue;
        isl_set *elements = isl_set_copy(spacetime->elements[i]);
        if (has_axis(axes_of(spacetime, i), axis))
            elements = isl_set_subtract(elements, sized_replicas(spacetime, i, axis));
        isl_set *used = isl_set_apply(elements, isl_map_copy(spacetime->emitters[i]));
        all = all ? isl_set_union(all, used) : used;
    }
    return isl_set_coalesce(all);
}

static isl_aff *coordinate(isl_set *used, int axis)
{
    return isl_aff_var_on_domain(isl_local_space_from_space(isl_set_get_space(used)), isl_dim_set,
                                 (unsigned)axis);
}

static isl_val *integer(isl_set *any, int64_t value)
{
    return isl_val_int_from_si(isl_set_get_ctx(any), value);
}

/* { [a] -> [floor(a_axis / B) mod P] } */
static isl_map *cyclic_fold(isl_set *used, int axis, struct fold fold)
{
    isl_aff *block =
        isl_aff_scale_down_val(coordinate(used, axis), integer(used, fold.cycle_block));
    return isl_map_from_aff(isl_aff_mod_val(isl_aff_floor(block), integer(used, fold.processors)));
}

/* One coordinate of the processors. */
struct processor_axis {
    isl_map *fold;  /* { [a] -> [p_axis] } */
    isl_set *every; /* { [p_axis] }: what "*" stands for; NULL if there is none */
};

static bool is_in_blocks(const struct mapping *mapping, int axis)
{
    return mapping->folds && !mapping->folds[axis].cycle_block &&
           mapping->folds[axis].processors > 1;
}

static isl_map *axis_fold(const struct spacetime *spacetime, isl_set *used, int axis)
{
    if (!spacetime->mapping->folds)
        return isl_map_from_aff(coordinate(used, axis));
    struct fold fold = spacetime->mapping->folds[axis];
    if (!is_in_blocks(spacetime->mapping, axis))
        return cyclic_fold(
            used, axis, fold.cycle_block ? fold : (struct fold){.processors = 1, .cycle_block = 1});
    if (spacetime->sizes == GIVEN_SIZES && isl_set_is_empty(used) != isl_bool_false)
        return isl_map_from_aff(coordinate(used, axis));
    struct blocks blocks = blocks_of(used, axis, fold.processors);
    blocks = spacetime->starts ? blocks_with_named_length(blocks) : blocks;
    isl_map *map =
        (spacetime->has_windows ? blocks_windows : blocks_fold)(blocks, isl_set_get_space(used));
    blocks_free(blocks);
    return map;
}

/* All of the grid's coordinates. Without a grid, those that other values have, or else 0. */
static isl_set *axis_coordinates(const struct spacetime *spacetime, isl_set *used, int axis)
{
    isl_space *space = isl_space_add_unnamed_tuple_ui(isl_space_params(isl_set_get_space(used)), 1);
    isl_set *every = isl_set_lower_bound_si(isl_set_universe(space), isl_dim_set, 0, 0);
    const struct fold *folds = spacetime->mapping->folds;
    every = isl_set_upper_bound_val(every, isl_dim_set, 0,
                                    integer(used, folds ? folds[axis].processors - 1 : 0));
    if (folds)
        return every;
    isl_set *taken = isl_set_apply(isl_set_copy(used), axis_fold(spacetime, used, axis));
    isl_set *sizes = isl_set_complement(isl_set_params(isl_set_copy(taken)));
    if (spacetime->sizes == ALL_SIZES)
        sizes = isl_set_intersect(sizes, isl_set_copy(spacetime->model->assumptions));
    return isl_set_coalesce(isl_set_union(taken, isl_set_intersect_params(every, sizes)));
}

static void find_axes(const struct spacetime *spacetime, uint32_t replicated,
                      struct processor_axis *axes)
{
    isl_set *plain = NULL; /* the same for all axes that have no "*" */
    for (int i = 0; i < spacetime->mapping->processor_rank; i++) {
        bool has_star = has_axis(replicated, i);
        if (!has_star && !plain)
            plain = virtual_processors(spacetime, i);
        isl_set *used = has_star ? virtual_processors(spacetime, i) : isl_set_copy(plain);
        axes[i] = (struct processor_axis){axis_fold(spacetime, used, i),
                                          has_star ? axis_coordinates(spacetime, used, i) : NULL};
        isl_set_free(used);
    }
    isl_set_free(plain);
}

/* { X[v] -> [p] }, from the variable's allocation, with all that "*" stands for or the first. */
static isl_map *spread(const struct spacetime *spacetime, int position,
                       const struct processor_axis *axes, bool first_only)
{
    isl_map *allocation = spacetime->emitters[position];
    isl_map *result =
        isl_map_from_domain(isl_set_universe(isl_set_get_space(spacetime->elements[position])));
    for (int i = 0; i < spacetime->mapping->processor_rank; i++) {
        isl_map *one = isl_map_apply_range(isl_map_copy(allocation), isl_map_copy(axes[i].fold));
        if (has_axis(axes_of(spacetime, position), i)) {
            isl_set *replicas = sized_replicas(spacetime, position, i);
            isl_set *every = isl_set_copy(axes[i].every);
            one = isl_map_subtract_domain(one, isl_set_copy(replicas));
            one = isl_map_union(one, isl_map_from_domain_and_range(
                                         replicas, first_only ? isl_set_lexmin(every) : every));
        }
        result = isl_map_flat_range_product(result, one);
    }
    return isl_map_coalesce(result);
}

/* Turns the allocations, which `emitters` holds so far, into processors. */
static void find_processors(struct spacetime *spacetime)
{
    const struct mapping *mapping = spacetime->mapping;
    struct processor_axis axes[MOST_DIMENSIONS] = {0};
    uint32_t replicated = 0;
    for (int i = 0; i < spacetime->model->variable_count; i++)
        replicated |= axes_of(spacetime, i);
    if (mapping->folds || replicated)
        find_axes(spacetime, replicated, axes);
    for (int i = 0; mapping->folds && i < mapping->processor_rank; i++) {
        isl_map *one = isl_map_copy(axes[i].fold);
        spacetime->fold = i ? isl_map_flat_range_product(spacetime->fold, one) : one;
    }
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        isl_map **emitters = &spacetime->emitters[i];
        if (axes_of(spacetime, i)) {
            spacetime->processors[i] = spread(spacetime, i, axes, false);
            isl_map *first = spread(spacetime, i, axes, true);
            isl_map_free(*emitters);
            *emitters = first;
        } else if (*emitters) {
            if (mapping->folds)
                *emitters = isl_map_apply_range(*emitters, isl_map_copy(spacetime->fold));
            spacetime->processors[i] = isl_map_copy(*emitters);
        }
    }
    for (int i = 0; i < mapping->processor_rank; i++) {
        isl_map_free(axes[i].fold);
        isl_set_free(axes[i].every);
    }
}

/* With the allocations in `emitters`, for `find_processors`. */
static struct spacetime *before_fold(const struct model *model, const struct mapping *mapping,
                                     enum sizes sizes)
{
    size_t count = (size_t)model->variable_count;
    struct spacetime *spacetime = allocate(1, sizeof *spacetime);
    *spacetime = (struct spacetime){
        .model = model,
        .mapping = mapping,
        .sizes = sizes,
        .counting = sizes == GIVEN_SIZES ? COUNT_TO_EVALUATE : COUNT_TO_WRITE,
        .times = allocate(count, sizeof(isl_map *)),
        .processors = allocate(count, sizeof(isl_map *)),
        .emitters = allocate(count, sizeof(isl_map *)),
        .elements = allocate(count, sizeof(isl_set *)),
        .found = allocate(1, sizeof(struct findings)),
    };
    spacetime->found->reads = allocate(count, sizeof(struct read_maps));
    spacetime->found->has_even_terms = allocate((size_t)model->stage_count, 1);
    for (size_t i = 0; i < count; i++) {
        const struct variable *variable = &model->variables[i];
        isl_set *elements = isl_set_copy(variable->elements);
        spacetime->elements[i] = sizes == GIVEN_SIZES ? set_at_sizes(elements, model) : elements;
        if (!variable->is_input)
            spacetime->times[i] = sized(spacetime, isl_map_copy(mapping->schedules[i].map));
        if (allocation_of(mapping, variable))
            spacetime->emitters[i] = sized(spacetime, allocation_function(mapping, variable));
    }
    return spacetime;
}

struct spacetime *spacetime_new(const struct model *model, const struct mapping *mapping,
                                enum sizes sizes)
{
    struct spacetime *spacetime = before_fold(model, mapping, sizes);
    find_processors(spacetime);
    return spacetime;
}

bool may_use_windows(const struct model *model, const struct mapping *mapping)
{
    bool has_blocks = false;
    for (int axis = 0; axis < mapping->processor_rank; axis++)
        has_blocks |= is_in_blocks(mapping, axis);
    for (int i = 0; i < model->variable_count && has_blocks; i++) {
        if (mapping->schemes[i].is_pipeline || replicated_axes(mapping, &model->variables[i]))
            return false;
    }
    return has_blocks;
}

struct spacetime *spacetime_of_windows(const struct model *model, const struct mapping *mapping,
                                       enum sizes sizes)
{
    struct spacetime *spacetime = before_fold(model, mapping, sizes);
    spacetime->has_windows = true;
    find_processors(spacetime);
    return spacetime;
}

/* { [p] -> [lengths, s] }, for a spacetime before the fold. */
static isl_pw_multi_aff *block_starts(const struct spacetime *spacetime)
{
    const struct mapping *mapping = spacetime->mapping;
    isl_set *used = virtual_processors(spacetime, 0);
    isl_pw_multi_aff *all = NULL;
    isl_pw_multi_aff *lengths =
        isl_pw_multi_aff_zero(isl_space_from_domain(isl_set_get_space(used)));
    for (int axis = 0; axis < mapping->processor_rank; axis++) {
        isl_pw_aff *own = NULL;
        if (is_in_blocks(mapping, axis)) {
            struct blocks blocks = blocks_of(used, axis, mapping->folds[axis].processors);
            own = blocks_starts(blocks, isl_set_get_space(used));
            isl_pw_aff *length =
                isl_pw_aff_insert_domain(isl_pw_aff_copy(blocks.length), isl_set_get_space(used));
            lengths =
                isl_pw_multi_aff_flat_range_product(lengths, isl_pw_multi_aff_from_pw_aff(length));
            blocks_free(blocks);
        } else {
            own = isl_pw_aff_from_aff(coordinate(used, axis));
        }
        isl_pw_multi_aff *one = isl_pw_multi_aff_from_pw_aff(own);
        all = axis ? isl_pw_multi_aff_flat_range_product(all, one) : one;
    }
    isl_set_free(used);
    return isl_pw_multi_aff_flat_range_product(lengths, all);
}

isl_map *spacetime_with_lengths(const struct spacetime *spacetime, isl_map *map)
{
    if (!spacetime->starts)
        return map;
    isl_space *order = isl_space_params(isl_pw_multi_aff_get_space(spacetime->starts));
    for (int axis = 0; axis < spacetime->mapping->processor_rank; axis++) {
        if (is_in_blocks(spacetime->mapping, axis))
            order = isl_space_add_param_id(order, blocks_length_id(spacetime->model->ctx, axis));
    }
    return isl_map_align_params(map, order);
}

uint64_t block_coordinates(const struct spacetime *spacetime)
{
    uint64_t coordinates = 0;
    for (int axis = 0; axis < spacetime->mapping->processor_rank; axis++)
        coordinates |= (uint64_t)is_in_blocks(spacetime->mapping, axis) << axis;
    return coordinates << spacetime->model->parameter_count;
}

const struct spacetime *spacetime_to_count(const struct spacetime *spacetime)
{
    if (spacetime->sizes == GIVEN_SIZES || spacetime->model->parameter_count == 0 ||
        spacetime->has_windows || !may_use_windows(spacetime->model, spacetime->mapping))
        return spacetime;
    if (!spacetime->found->to_count) {
        struct spacetime *windows =
            before_fold(spacetime->model, spacetime->mapping, spacetime->sizes);
        windows->has_windows = true;
        windows->counting = spacetime->counting;
        windows->starts = block_starts(windows);
        find_processors(windows);
        spacetime->found->to_count = windows;
    }
    return spacetime->found->to_count;
}

void spacetime_free(struct spacetime *spacetime)
{
    if (!spacetime)
        return;
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        isl_map_free(spacetime->times[i]);
        isl_map_free(spacetime->processors[i]);
        isl_map_free(spacetime->emitters[i]);
        isl_set_free(spacetime->elements[i]);
        isl_map_free(spacetime->found->reads[i].visits);
        isl_map_free(spacetime->found->reads[i].times);
        isl_map_free(spacetime->found->reads[i].own);
    }
    isl_map_free(spacetime->fold);
    isl_pw_multi_aff_free(spacetime->starts);
    spacetime_free(spacetime->found->to_count);
    free(spacetime->found->reads);
    free(spacetime->found->has_even_terms);
    free(spacetime->found);
    free(spacetime->times);
    free(spacetime->processors);
    free(spacetime->emitters);
    free(spacetime->elements);
    free(spacetime);
}

/* { X[v] -> [[p] -> [t]] }, not cut to the variable's elements. */
static isl_map *positions(const struct spacetime *spacetime, const struct variable *variable)
{
    return isl_map_range_product(isl_map_copy(spacetime->processors[variable->position]),
                                 isl_map_copy(spacetime->times[variable->position]));
}

isl_map *spacetime_productions(const struct spacetime *spacetime, const struct variable *variable)
{
    return isl_map_intersect_domain(positions(spacetime, variable),
                                    isl_set_copy(spacetime->elements[variable->position]));
}

isl_map *spacetime_reads(const struct spacetime *spacetime, const struct dependence *dependence)
{
    return isl_map_apply_range(isl_map_reverse(sized(spacetime, isl_map_copy(dependence->reads))),
                               positions(spacetime, dependence->reader));
}

isl_map *spacetime_read_times(const struct spacetime *spacetime,
                              const struct dependence *dependence)
{
    return isl_map_apply_range(isl_map_reverse(sized(spacetime, isl_map_copy(dependence->reads))),
                               isl_map_copy(spacetime->times[dependence->reader->position]));
}

/* `vectors` is by variable, and `embedding` leads from a result to its last term. */
static bool agrees_on_last_terms(isl_map *const *vectors, const struct variable *result,
                                 isl_map *embedding)
{
    isl_map *own = isl_map_intersect_domain(isl_map_copy(vectors[result->position]),
                                            isl_map_domain(isl_map_copy(embedding)));
    isl_map *of_terms = isl_map_apply_range(isl_map_copy(embedding),
                                            isl_map_copy(vectors[result->partials->position]));
    bool agrees = isl_map_is_equal(own, of_terms) == isl_bool_true;
    isl_map_free(own);
    isl_map_free(of_terms);
    return agrees;
}

bool has_even_terms(const struct spacetime *spacetime, const struct stage *stage)
{
    signed char *known = &spacetime->found->has_even_terms[stage->position];
    if (*known == 0) {
        const struct reduction *reduction = stage->reduction;
        isl_map *last = isl_map_intersect_domain(isl_map_copy(reduction->partial),
                                                 isl_set_copy(reduction->last));
        isl_map *embedding =
            sized(spacetime, isl_map_apply_domain(last, isl_map_copy(stage->writes)));
        bool is_even = agrees_on_last_terms(spacetime->times, stage->variable, embedding) &&
                       agrees_on_last_terms(spacetime->processors, stage->variable, embedding);
        isl_map_free(embedding);
        *known = is_even ? 1 : -1;
    }
    return *known > 0;
}

/* The space of { [[p] -> [t]] }. */
static isl_space *position_space(const struct spacetime *spacetime)
{
    const struct mapping *mapping = spacetime->mapping;
    isl_space *parameters = isl_space_params(isl_set_get_space(spacetime->elements[0]));
    isl_space *processor = isl_space_add_unnamed_tuple_ui(isl_space_copy(parameters),
                                                          (unsigned)mapping->processor_rank);
    isl_space *time = isl_space_add_unnamed_tuple_ui(parameters, (unsigned)mapping->time_rank);
    return isl_space_wrap(isl_space_map_from_domain_and_range(processor, time));
}

isl_set *spacetime_positions(const struct spacetime *spacetime)
{
    isl_set *all = isl_set_empty(position_space(spacetime));
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        const struct variable *variable = &spacetime->model->variables[i];
        if (!variable->is_input)
            all = isl_set_union(all, isl_map_range(spacetime_productions(spacetime, variable)));
    }
    return all;
}

isl_set *spacetime_moments(const struct spacetime *spacetime)
{
    isl_set *all = isl_set_empty(isl_space_range(isl_space_unwrap(position_space(spacetime))));
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        if (spacetime->times[i])
            all = isl_set_union(all, isl_set_apply(isl_set_copy(spacetime->elements[i]),
                                                   isl_map_copy(spacetime->times[i])));
    }
    return all;
}

isl_map *spacetime_homes(const struct spacetime *spacetime, const struct variable *variable)
{
    return isl_map_intersect_domain(isl_map_copy(spacetime->processors[variable->position]),
                                    isl_set_copy(spacetime->elements[variable->position]));
}

isl_set *spacetime_processors(const struct spacetime *spacetime)
{
    isl_set *all = isl_set_empty(isl_space_domain(isl_space_unwrap(position_space(spacetime))));
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        if (spacetime->processors[i])
            all = isl_set_union(
                all, isl_map_range(spacetime_homes(spacetime, &spacetime->model->variables[i])));
    }
    return isl_set_coalesce(all);
}

isl_space *spacetime_read_space(const struct spacetime *spacetime, const struct variable *variable)
{
    isl_space *value = isl_set_get_space(spacetime->elements[variable->position]);
    return isl_space_map_from_domain_and_range(value, position_space(spacetime));
}

isl_map *spacetime_all_reads(const struct spacetime *spacetime, const struct variable *variable)
{
    isl_map *reads = isl_map_empty(spacetime_read_space(spacetime, variable));
    for (int i = 0; i < variable->use_count; i++)
        reads = isl_map_union(reads, spacetime_reads(spacetime, variable->uses[i]));
    return reads;
}
