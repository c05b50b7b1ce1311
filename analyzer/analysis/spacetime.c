#include "analysis/spacetime.h"

#include <isl/aff.h>
#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>

static isl_map *sized(const struct spacetime *spacetime, isl_map *map)
{
    map = isl_map_copy(map);
    return spacetime->sizes == GIVEN_SIZES ? map_at_sizes(map, spacetime->model) : map;
}

/* { [a] }: the processors before the fold that compute something. */
static isl_set *virtual_processors(const struct spacetime *spacetime)
{
    isl_set *all = NULL;
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        if (!spacetime->processors[i])
            continue;
        isl_set *used = isl_set_apply(isl_set_copy(spacetime->elements[i]),
                                      isl_map_copy(spacetime->processors[i]));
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

/* { [a] -> [floor((a_axis - lo) / B)] } for sizes that are known. */
static isl_map *block_fold_at_sizes(isl_set *used, int axis, struct fold fold)
{
    if (isl_set_is_empty(used) != isl_bool_false)
        return isl_map_from_aff(coordinate(used, axis));
    isl_val *low = isl_set_dim_min_val(isl_set_copy(used), axis);
    isl_val *high = isl_set_dim_max_val(isl_set_copy(used), axis);
    isl_val *extent = isl_val_add_ui(isl_val_sub(high, isl_val_copy(low)), 1);
    isl_val *block = isl_val_ceil(isl_val_div(extent, integer(used, fold.processors)));
    isl_aff *offset = isl_aff_add_constant_val(coordinate(used, axis), isl_val_neg(low));
    return isl_map_from_aff(isl_aff_floor(isl_aff_scale_down_val(offset, block)));
}

/*
 * The same for any size. Dividing by B is not affine then, but p B <= a - lo < (p + 1) B is for
 * each p, so the relation has a piece for each processor.
 */
static isl_map *block_fold_at_all_sizes(isl_set *used, int axis, struct fold fold)
{
    isl_space *space = isl_set_get_space(used);
    isl_pw_aff *low = isl_pw_aff_coalesce(isl_set_dim_min(isl_set_copy(used), axis));
    isl_pw_aff *high = isl_pw_aff_coalesce(isl_set_dim_max(isl_set_copy(used), axis));
    isl_pw_aff *block = isl_pw_aff_sub(high, isl_pw_aff_copy(low));
    block = isl_pw_aff_add_constant_val(block, integer(used, fold.processors));
    block = isl_pw_aff_floor(isl_pw_aff_scale_down_val(block, integer(used, fold.processors)));
    block = isl_pw_aff_insert_domain(block, isl_space_copy(space));
    isl_pw_aff *offset = isl_pw_aff_sub(isl_pw_aff_from_aff(coordinate(used, axis)),
                                        isl_pw_aff_insert_domain(low, space));
    isl_map *result = NULL;
    for (int64_t p = 0; p < fold.processors; p++) {
        isl_set *owned = isl_pw_aff_nonneg_set(isl_pw_aff_copy(offset));
        offset = isl_pw_aff_sub(offset, isl_pw_aff_copy(block));
        owned = isl_set_subtract(owned, isl_pw_aff_nonneg_set(isl_pw_aff_copy(offset)));
        isl_map *piece = isl_map_from_pw_aff(isl_pw_aff_val_on_domain(owned, integer(used, p)));
        result = result ? isl_map_union(result, piece) : piece;
    }
    isl_pw_aff_free(offset);
    isl_pw_aff_free(block);
    return result;
}

/* { [a] -> [p] } */
static isl_map *fold_relation(const struct spacetime *spacetime)
{
    isl_set *used = virtual_processors(spacetime);
    isl_map *result = isl_map_from_domain(isl_set_universe(isl_set_get_space(used)));
    for (int axis = 0; axis < spacetime->mapping->processor_rank; axis++) {
        struct fold fold = spacetime->mapping->folds[axis];
        isl_map *one = fold.cycle_block ? cyclic_fold(used, axis, fold)
                       : spacetime->sizes == GIVEN_SIZES
                           ? block_fold_at_sizes(used, axis, fold)
                           : block_fold_at_all_sizes(used, axis, fold);
        result = isl_map_flat_range_product(result, one);
    }
    isl_set_free(used);
    return result;
}

struct spacetime *spacetime_new(const struct model *model, const struct mapping *mapping,
                                enum sizes sizes)
{
    size_t count = (size_t)model->variable_count;
    struct spacetime *spacetime = allocate(1, sizeof *spacetime);
    *spacetime = (struct spacetime){
        .model = model,
        .mapping = mapping,
        .sizes = sizes,
        .times = allocate(count, sizeof(isl_map *)),
        .processors = allocate(count, sizeof(isl_map *)),
        .elements = allocate(count, sizeof(isl_set *)),
    };
    for (size_t i = 0; i < count; i++) {
        isl_set *elements = isl_set_copy(model->variables[i].elements);
        spacetime->elements[i] = sizes == GIVEN_SIZES ? set_at_sizes(elements, model) : elements;
        if (model->variables[i].is_input)
            continue;
        spacetime->times[i] = sized(spacetime, mapping->schedules[i].map);
        spacetime->processors[i] = sized(spacetime, mapping->allocations[i].map);
    }
    isl_map *fold = spacetime->fold = mapping->folds ? fold_relation(spacetime) : NULL;
    for (size_t i = 0; fold && i < count; i++) {
        isl_map **processors = &spacetime->processors[i];
        if (*processors)
            *processors = isl_map_apply_range(*processors, isl_map_copy(fold));
    }
    return spacetime;
}

void spacetime_free(struct spacetime *spacetime)
{
    if (!spacetime)
        return;
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        isl_map_free(spacetime->times[i]);
        isl_map_free(spacetime->processors[i]);
        isl_set_free(spacetime->elements[i]);
    }
    isl_map_free(spacetime->fold);
    free(spacetime->times);
    free(spacetime->processors);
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
    return isl_map_apply_range(isl_map_reverse(sized(spacetime, dependence->reads)),
                               positions(spacetime, dependence->equation->variable));
}

isl_map *spacetime_read_times(const struct spacetime *spacetime,
                              const struct dependence *dependence)
{
    return isl_map_apply_range(
        isl_map_reverse(sized(spacetime, dependence->reads)),
        isl_map_copy(spacetime->times[dependence->equation->variable->position]));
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

isl_map *spacetime_all_reads(const struct spacetime *spacetime, const struct variable *variable)
{
    isl_space *value = isl_set_get_space(spacetime->elements[variable->position]);
    isl_map *reads =
        isl_map_empty(isl_space_map_from_domain_and_range(value, position_space(spacetime)));
    for (int i = 0; i < spacetime->model->dependence_count; i++) {
        const struct dependence *dependence = &spacetime->model->dependences[i];
        if (dependence->variable == variable)
            reads = isl_map_union(reads, spacetime_reads(spacetime, dependence));
    }
    return reads;
}
