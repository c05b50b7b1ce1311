#include "transform/lccp/geometry.h"

#include "base/volume.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <isl/stride_info.h>
#include <isl/val.h>
#include <stdlib.h>

enum {
    MOST_COMPARED_PIECES = 8,
    TYPICAL_SIZE = 1000,
    SIZE_SPACING = 37, /* so that no two parameters are equal by chance */
};

static isl_map *identity_on(isl_set *set)
{
    return isl_map_identity(isl_space_map_from_set(isl_set_get_space(set)));
}

/* { [the other coordinates] -> [the one at `position`] } */
static isl_map *given_the_others(isl_set *set, int position)
{
    isl_map *map = isl_map_from_domain(isl_set_copy(set));
    return isl_map_move_dims(map, isl_dim_out, 0, isl_dim_in, (unsigned)position, 1);
}

static bool is_function(isl_map *map)
{
    return isl_map_is_single_valued(map) == isl_bool_true;
}

static bool is_one_formula(isl_map *map)
{
    if (!is_function(map))
        return false;
    isl_pw_multi_aff *function = fewest_pieces(isl_map_copy(map));
    bool is_one = isl_pw_multi_aff_n_piece(function) <= 1;
    isl_pw_multi_aff_free(function);
    return is_one;
}

/* Drops from the range of `coordinates`, which is `set`, each that follows from the others. */
static isl_map *drop_dependent(isl_map *coordinates, isl_set *set, bool (*follows)(isl_map *))
{
    for (int i = isl_set_dim(set, isl_dim_set); i-- > 0;) {
        isl_map *rest = given_the_others(set, i);
        if (follows(rest)) {
            set = isl_set_project_out(set, isl_dim_set, (unsigned)i, 1);
            coordinates = isl_map_project_out(coordinates, isl_dim_out, (unsigned)i, 1);
        }
        isl_map_free(rest);
    }
    isl_set_free(set);
    return coordinates;
}

isl_map *free_coordinates(isl_set *set)
{
    isl_basic_set *hull = isl_basic_set_remove_divs(isl_set_affine_hull(isl_set_copy(set)));
    return drop_dependent(identity_on(set), isl_set_from_basic_set(hull), is_function);
}

isl_map *undo_coordinates(isl_map *coordinates, isl_set *set)
{
    isl_set *hull = isl_set_from_basic_set(isl_set_affine_hull(isl_set_copy(set)));
    isl_map *back = isl_map_reverse(isl_map_intersect_domain(coordinates, hull));
    return is_function(back) ? back : isl_map_intersect_range(back, isl_set_copy(set));
}

isl_set *tidy(isl_set *set)
{
    return isl_set_involves_locals(set) ? set : isl_set_coalesce(set);
}

int free_dimensions(isl_set *set)
{
    isl_map *coordinates = free_coordinates(set);
    int count = isl_map_dim(coordinates, isl_dim_out);
    isl_map_free(coordinates);
    return count;
}

/* { [x] -> [x with (x_position - offset) / stride] }, for an offset in the earlier coordinates */
static isl_map *without_stride(isl_set *set, int position)
{
    unsigned later = (unsigned)(isl_set_dim(set, isl_dim_set) - position - 1);
    isl_set *head =
        isl_set_eliminate(isl_set_copy(set), isl_dim_set, (unsigned)position + 1, later);
    isl_stride_info *info = isl_set_get_stride_info(head, position);
    isl_multi_aff *change = isl_multi_aff_identity_on_domain_space(isl_set_get_space(set));
    isl_aff *steps =
        isl_aff_sub(isl_multi_aff_get_at(change, position), isl_stride_info_get_offset(info));
    steps = isl_aff_floor(isl_aff_scale_down_val(steps, isl_stride_info_get_stride(info)));
    isl_stride_info_free(info);
    isl_set_free(head);
    return isl_map_from_multi_aff(isl_multi_aff_set_at(change, position, steps));
}

isl_map *dense_coordinates(isl_set *set)
{
    isl_map *coordinates = free_coordinates(set);
    isl_set *image = isl_set_apply(isl_set_copy(set), isl_map_copy(coordinates));
    coordinates = drop_dependent(coordinates, image, is_one_formula);
    for (int i = 0; i < isl_map_dim(coordinates, isl_dim_out); i++) {
        image = isl_set_apply(isl_set_copy(set), isl_map_copy(coordinates));
        coordinates = isl_map_apply_range(coordinates, without_stride(image, i));
        isl_set_free(image);
    }
    return coordinates;
}

struct formula_piece {
    isl_multi_aff *formula;
    isl_set *valid; /* all points of the function's domain at which the formula is right */
    int dimensions;
};

struct formula_pieces {
    isl_map *map;
    int count;
    struct formula_piece *items; /* those with most dimensions first */
};

static isl_stat add_formula(isl_set *domain, isl_multi_aff *formula, void *context)
{
    struct formula_pieces *pieces = context;
    isl_map *graph = isl_map_from_multi_aff(isl_multi_aff_copy(formula));
    struct formula_piece piece = {
        formula,
        isl_set_coalesce(isl_map_domain(isl_map_intersect(graph, isl_map_copy(pieces->map)))),
        free_dimensions(domain),
    };
    isl_set_free(domain);
    pieces->items = grow(pieces->items, (size_t)pieces->count, sizeof piece);
    int at = pieces->count++;
    for (; at > 0 && pieces->items[at - 1].dimensions < piece.dimensions; at--)
        pieces->items[at] = pieces->items[at - 1];
    pieces->items[at] = piece;
    return isl_stat_ok;
}

static void drop_if_covered(struct formula_pieces *pieces, int position)
{
    struct formula_piece *piece = &pieces->items[position];
    isl_set *others = isl_set_empty(isl_set_get_space(piece->valid));
    for (int i = 0; i < pieces->count; i++)
        if (i != position && pieces->items[i].valid)
            others = isl_set_union(others, isl_set_copy(pieces->items[i].valid));
    if (isl_set_is_subset(piece->valid, others) == isl_bool_true) {
        piece->valid = isl_set_free(piece->valid);
        isl_multi_aff_free(piece->formula);
    }
    isl_set_free(others);
}

isl_pw_multi_aff *fewest_pieces(isl_map *map)
{
    struct formula_pieces pieces = {.map = isl_map_coalesce(map)};
    isl_pw_multi_aff *function = isl_pw_multi_aff_from_map(isl_map_copy(pieces.map));
    int count = isl_pw_multi_aff_n_piece(function);
    if (count > 1 && count <= MOST_COMPARED_PIECES) {
        isl_pw_multi_aff_foreach_piece(function, add_formula, &pieces);
        isl_pw_multi_aff_free(function);
        function = isl_pw_multi_aff_empty(isl_map_get_space(pieces.map));
    }
    for (int i = pieces.count; i-- > 0;)
        drop_if_covered(&pieces, i);
    for (int i = 0; i < pieces.count; i++) {
        struct formula_piece piece = pieces.items[i];
        if (!piece.valid)
            continue;
        isl_set *taken = isl_pw_multi_aff_domain(isl_pw_multi_aff_copy(function));
        isl_set *own = isl_set_coalesce(isl_set_subtract(piece.valid, taken));
        function = isl_pw_multi_aff_union_add(function, isl_pw_multi_aff_alloc(own, piece.formula));
    }
    free(pieces.items);
    isl_map_free(pieces.map);
    return function;
}

isl_set *typical_sizes(const struct model *model)
{
    isl_set *sizes = isl_set_copy(model->assumptions);
    for (int i = 0; i < model->parameter_count; i++) {
        isl_set *large = isl_set_lower_bound_si(isl_set_copy(sizes), isl_dim_param, (unsigned)i,
                                                TYPICAL_SIZE + SIZE_SPACING * i);
        if (isl_set_is_empty(large)) {
            isl_set_free(large);
            isl_val *given = isl_val_int_from_si(model->ctx, model->parameters[i].value);
            large = isl_set_fix_val(isl_set_copy(sizes), isl_dim_param, (unsigned)i, given);
        }
        bool is_possible = !isl_set_is_empty(large);
        isl_set_free(is_possible ? sizes : large);
        sizes = is_possible ? large : sizes;
    }
    return isl_set_from_point(isl_set_sample_point(sizes));
}

double box_cells(isl_set *set, isl_set *sizes)
{
    return box_volume(isl_set_intersect_params(set, isl_set_copy(sizes)));
}

isl_map *one_coordinate(isl_map *map, int position)
{
    unsigned later = (unsigned)(isl_map_dim(map, isl_dim_out) - position - 1);
    map = isl_map_project_out(isl_map_copy(map), isl_dim_out, (unsigned)position + 1, later);
    return isl_map_project_out(map, isl_dim_out, 0, (unsigned)position);
}

bool equates(isl_map *map, int from, int to)
{
    isl_map *equal =
        isl_map_equate(isl_map_universe(isl_map_get_space(map)), isl_dim_in, from, isl_dim_out, to);
    bool holds = isl_map_is_subset(map, equal) == isl_bool_true;
    isl_map_free(equal);
    return holds;
}
