#include "analysis/levels.h"

#include "count/count.h"

#include <isl/aff.h>
#include <isl/space.h>

static isl_map *first_coordinates(isl_map *times, int depth)
{
    int rank = isl_map_dim(times, isl_dim_out);
    return isl_map_project_out(times, isl_dim_out, (unsigned)depth, (unsigned)(rank - depth));
}

static isl_map *no_periods(const struct spacetime *spacetime, const struct variable *variable,
                           int depth)
{
    isl_space *values = isl_set_get_space(spacetime->elements[variable->position]);
    return isl_map_empty(isl_space_add_unnamed_tuple_ui(values, (unsigned)depth));
}

isl_map *birth_periods(const struct spacetime *spacetime, const struct variable *variable,
                       int depth)
{
    if (variable->is_input)
        return no_periods(spacetime, variable, depth);
    return isl_map_intersect_domain(
        first_coordinates(isl_map_copy(spacetime->times[variable->position]), depth),
        isl_set_copy(spacetime->elements[variable->position]));
}

isl_map *later_periods(const struct spacetime *spacetime, const struct variable *variable,
                       int depth)
{
    isl_map *all = no_periods(spacetime, variable, depth);
    for (int i = 0; i < variable->use_count; i++) {
        isl_map *own = first_coordinates(spacetime_read_times(spacetime, variable->uses[i]), depth);
        if (!variable->is_input) {
            isl_map *after = isl_map_lex_lt(isl_space_range(isl_map_get_space(own)));
            own = isl_map_intersect(
                own, isl_map_apply_range(birth_periods(spacetime, variable, depth), after));
        }
        all = isl_map_union(all, own);
    }
    return isl_map_coalesce(all);
}

/* { X[v] -> [q] }: the period that produces each value that outlasts it. */
static isl_map *leaving_periods(const struct spacetime *spacetime, const struct variable *variable,
                                int depth)
{
    isl_map *births = birth_periods(spacetime, variable, depth);
    if (variable->is_output || variable->is_input)
        return births;
    return isl_map_intersect_domain(births,
                                    isl_map_domain(later_periods(spacetime, variable, depth)));
}

static isl_map *all_periods(const struct spacetime *spacetime, const struct variable *variable,
                            int depth)
{
    /* Whatever reads a partial result also computes one, or the result. */
    isl_map *births = birth_periods(spacetime, variable, depth);
    return variable->is_partial ? births
                                : isl_map_union(births, later_periods(spacetime, variable, depth));
}

typedef isl_map *periods_function(const struct spacetime *, const struct variable *, int);

/* Turns { X_sum[v, k] -> R } into { X[v] -> R }. */
static isl_map *in_result_cells(isl_map *of_partials, const struct variable *result)
{
    int summed = result->partials->rank - result->rank;
    of_partials =
        isl_map_project_out(of_partials, isl_dim_in, (unsigned)result->rank, (unsigned)summed);
    return isl_map_set_tuple_id(of_partials, isl_dim_in, isl_set_get_tuple_id(result->elements));
}

static isl_map *cells_by(periods_function *periods, const struct spacetime *spacetime,
                         const struct variable *variable, int depth)
{
    isl_map *all = periods(spacetime, variable, depth);
    if (variable->partials)
        all = isl_map_union(
            all, in_result_cells(periods(spacetime, variable->partials, depth), variable));
    return isl_map_coalesce(isl_map_reverse(all));
}

isl_map *tile_cells(const struct spacetime *spacetime, const struct variable *variable, int depth)
{
    return cells_by(all_periods, spacetime, variable, depth);
}

isl_map *tile_fills(const struct spacetime *spacetime, const struct variable *variable, int depth)
{
    return cells_by(later_periods, spacetime, variable, depth);
}

isl_map *tile_write_backs(const struct spacetime *spacetime, const struct variable *variable,
                          int depth)
{
    return cells_by(leaving_periods, spacetime, variable, depth);
}

/* { [X[v] -> [[p] -> [q]]] }: each value on each processor that takes it from the level. */
static isl_set *deliveries(const struct spacetime *spacetime, const struct variable *variable,
                           int depth)
{
    isl_map *visits = isl_map_uncurry(spacetime_all_reads(spacetime, variable));
    visits = first_coordinates(visits, depth);
    isl_space *pairs = isl_space_unwrap(isl_space_domain(isl_map_get_space(visits)));
    isl_map *later = isl_map_preimage_domain_multi_aff(later_periods(spacetime, variable, depth),
                                                       isl_multi_aff_domain_map(pairs));
    if (variable->is_input)
        isl_map_free(later);
    else
        visits = isl_map_intersect(visits, later);
    return isl_map_wrap(isl_map_coalesce(visits));
}

static isl_pw_qpolynomial *delivery_count(const struct spacetime *spacetime,
                                          const struct variable *variable, int depth)
{
    isl_pw_qpolynomial *count = count_function(deliveries(spacetime, variable, depth));
    if (!variable->partials)
        return count;
    return isl_pw_qpolynomial_add(count,
                                  count_function(deliveries(spacetime, variable->partials, depth)));
}

static isl_pw_qpolynomial *staging_traffic(const struct spacetime *spacetime,
                                           const struct staging *staging, enum level_figure figure)
{
    const struct mapping *mapping = spacetime->mapping;
    const struct variable *variable = variable_named(spacetime->model, staging->variable);
    const struct staging *inner = next_staging(mapping, variable, staging);
    int depth = figure == LEVEL_FILLS || figure == LEVEL_WRITE_BACKS ? staging->depth
                : inner                                              ? inner->depth
                        : mapping->schemes[variable->position].period_rank;
    if (figure == LEVEL_DELIVERIES && !inner && mapping->processor_rank > 0)
        return delivery_count(spacetime, variable, depth);
    bool is_outwards = figure == LEVEL_WRITE_BACKS || figure == LEVEL_WRITES;
    return count_function(
        isl_map_wrap((is_outwards ? tile_write_backs : tile_fills)(spacetime, variable, depth)));
}

isl_pw_qpolynomial *level_traffic(const struct spacetime *spacetime, struct level_row row,
                                  enum level_figure figure)
{
    isl_pw_qpolynomial *total =
        count_function(isl_set_empty(isl_set_get_space(spacetime->elements[0])));
    for (const struct staging *staging = row.stagings.first; staging < row.stagings.end;
         staging++) {
        isl_val *weight = isl_val_int_from_si(spacetime->model->ctx,
                                              level_row_weight(spacetime->model, row, staging));
        total = isl_pw_qpolynomial_add(
            total,
            isl_pw_qpolynomial_scale_val(staging_traffic(spacetime, staging, figure), weight));
    }
    return total;
}

struct sum *level_contents(const struct spacetime *spacetime, struct level_row row)
{
    struct sum *total = sum_new();
    for (const struct staging *staging = row.stagings.first; staging < row.stagings.end;
         staging++) {
        const struct variable *variable = variable_named(spacetime->model, staging->variable);
        struct sum *own = count_images(sum_counted(spacetime->counting),
                                       tile_cells(spacetime, variable, staging->depth));
        total = sum_add(total, own, level_row_weight(spacetime->model, row, staging));
        sum_free(own);
    }
    return total;
}

struct box level_box(const struct spacetime *spacetime, struct level_row row)
{
    int depth = 0;
    for (const struct staging *staging = row.stagings.first; staging < row.stagings.end; staging++)
        depth = staging->depth > depth ? staging->depth : depth;
    return box_around(
        isl_map_range(first_coordinates(isl_map_from_range(spacetime_moments(spacetime)), depth)));
}

/* Periods nest, so what is held at any point of the box is also held at some step. */
isl_val *level_figure_value(const struct spacetime *spacetime, struct level_row row,
                            enum level_figure figure)
{
    if (figure != LEVEL_PEAK)
        return count_value(level_traffic(spacetime, row, figure));
    struct sum *contents = level_contents(spacetime, row);
    struct box box = level_box(spacetime, row);
    isl_val *peak = sum_maximum(contents, box, NULL);
    box_free(box);
    sum_free(contents);
    return peak;
}
