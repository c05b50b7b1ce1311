/*
 * What direct/ cannot count is cut into the convex pieces that barvinok counts best.
 *
 * A polytope that is only a few points thick is cut into slices. barvinok would give its count a
 * degree too many, in terms that cancel only by residues, and take longer about it.
 *
 * Each floor is one more dimension to barvinok, and its time grows steeply with them. Where there
 * are several, a coordinate with few values, such as a processor's, is taken value by value.
 */
#include "count/images.h"

#include "count/convex.h"
#include "count/count.h"
#include "count/direct/summation.h"
#include "count/polylib/audit.h"
#include "count/volume.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/ilp.h>
#include <isl/space.h>

enum {
    MOST_LAYERS = 4, /* in one direction */
    MOST_SLICES = 9,
    MANY_FLOORS = 3,
    MOST_CASES = 64,
};

struct faces {
    isl_basic_map *map;
    isl_aff_list *planes; /* of the inequalities that bound the image */
    int freedom;          /* the image's dimension, with its floors as coordinates */
};

static isl_stat note_face(isl_constraint *constraint, void *user)
{
    struct faces *faces = user;
    unsigned first = (unsigned)isl_basic_map_dim(faces->map, isl_dim_in);
    unsigned rank = (unsigned)isl_basic_map_dim(faces->map, isl_dim_out);
    if (isl_constraint_involves_dims(constraint, isl_dim_set, first, rank) == isl_bool_true) {
        if (isl_constraint_is_equality(constraint))
            faces->freedom--;
        else
            faces->planes = isl_aff_list_add(faces->planes, isl_constraint_get_aff(constraint));
    }
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

/* The number of layers from one plane to the other, if they face each other and it is few; or 0. */
static int layers_between(isl_aff *plane, isl_aff *other)
{
    isl_aff *gap = isl_aff_add(plane, other);
    isl_val *width = isl_aff_get_constant_val(gap);
    bool is_thin = isl_aff_is_cst(gap) == isl_bool_true && isl_val_cmp_si(width, MOST_LAYERS) < 0;
    int layers = is_thin ? (int)isl_val_get_num_si(width) + 1 : 0;
    isl_val_free(width);
    isl_aff_free(gap);
    return layers;
}

/* A face of the wrapped map from which the image has `*layers` layers, at most `most`; or NULL. */
static isl_aff *thin_side(isl_basic_map *map, int most, int *layers)
{
    struct faces faces = {map, isl_aff_list_alloc(isl_basic_map_get_ctx(map), 0),
                          isl_basic_map_dim(map, isl_dim_out) +
                              isl_basic_map_dim(map, isl_dim_div)};
    isl_basic_set *pairs = isl_basic_map_wrap(isl_basic_map_copy(map));
    isl_basic_set_foreach_constraint(pairs, note_face, &faces);
    isl_basic_set_free(pairs);
    isl_aff *side = NULL;
    for (int i = 0; i < isl_aff_list_size(faces.planes) && faces.freedom > 1 && !side; i++) {
        for (int j = 0; j < i && !side; j++) {
            *layers = layers_between(isl_aff_list_get_at(faces.planes, i),
                                     isl_aff_list_get_at(faces.planes, j));
            side = 1 < *layers && *layers <= most ? isl_aff_list_get_at(faces.planes, i) : NULL;
        }
    }
    isl_aff_list_free(faces.planes);
    return side;
}

typedef struct sum *adder(struct sum *sum, isl_basic_map *map, int most);

/* Cutting a piece can make isl forget what one of its floors stands for. */
static struct sum *add_with_floors(struct sum *sum, isl_basic_map *map, adder *add, int most)
{
    isl_map *known = isl_map_make_disjoint(isl_basic_map_compute_divs(map));
    isl_basic_map_list *pieces = isl_map_get_basic_map_list(known);
    isl_map_free(known);
    for (int i = 0; i < isl_basic_map_list_size(pieces); i++)
        sum = add(sum, isl_basic_map_list_get_at(pieces, i), most);
    sum = pieces ? sum : sum_add(sum, NULL, 1);
    isl_basic_map_list_free(pieces);
    return sum;
}

static struct sum *add_slices(struct sum *sum, isl_basic_map *map, int most_slices)
{
    isl_bool empty = isl_basic_map_is_empty(map);
    if (empty != isl_bool_false) {
        isl_basic_map_free(map);
        return empty < 0 ? sum_add(sum, NULL, 1) : sum;
    }
    map = isl_basic_map_remove_redundancies(map);
    int layers = 0;
    isl_aff *side = thin_side(map, most_slices, &layers);
    if (!side)
        return sum_add_function(sum, count_convex(map));
    for (int layer = 0; layer < layers; layer++) {
        isl_basic_set *plane =
            isl_aff_zero_basic_set(isl_aff_add_constant_si(isl_aff_copy(side), -layer));
        isl_basic_map *slice =
            isl_basic_map_intersect(isl_basic_map_copy(map), isl_basic_set_unwrap(plane));
        sum = add_with_floors(sum, slice, add_slices, most_slices / layers);
    }
    isl_aff_free(side);
    isl_basic_map_free(map);
    return sum;
}

/* Whether some floor depends on a coordinate of the wrapped map. */
static bool is_in_floor(isl_basic_set *pairs, int axis)
{
    bool is_in = false;
    for (int i = 0; i < isl_basic_set_dim(pairs, isl_dim_div) && !is_in; i++) {
        isl_aff *floor = isl_basic_set_get_div(pairs, i);
        is_in = isl_aff_involves_dims(floor, isl_dim_in, (unsigned)axis, 1) == isl_bool_true;
        isl_aff_free(floor);
    }
    return is_in;
}

/* The coordinate in a floor that has the fewest values, if those are at most `*count`; or -1. */
static int narrowest_axis(isl_basic_set *pairs, int *count, isl_val **first)
{
    int narrowest = -1;
    for (int axis = 0; axis < isl_basic_set_dim(pairs, isl_dim_set); axis++) {
        if (!is_in_floor(pairs, axis))
            continue;
        isl_set *hull =
            isl_set_from_basic_set(isl_basic_set_remove_divs(isl_basic_set_copy(pairs)));
        isl_val *low = isl_set_dim_min_val(isl_set_copy(hull), axis);
        isl_val *width = isl_val_sub(isl_set_dim_max_val(hull, axis), isl_val_copy(low));
        if (isl_val_is_int(width) && isl_val_is_pos(width) && isl_val_cmp_si(width, *count) < 0) {
            narrowest = axis;
            *count = (int)isl_val_get_num_si(width) + 1;
            isl_val_free(*first);
            *first = isl_val_copy(low);
        }
        isl_val_free(low);
        isl_val_free(width);
    }
    return narrowest;
}

static struct sum *add_cases(struct sum *sum, isl_basic_map *map, int most_cases)
{
    if (isl_basic_map_dim(map, isl_dim_div) < MANY_FLOORS || isl_basic_map_is_empty(map))
        return add_slices(sum, map, MOST_SLICES);
    isl_basic_set *pairs = isl_basic_map_wrap(map);
    isl_val *value = NULL;
    int count = most_cases;
    int axis = narrowest_axis(pairs, &count, &value);
    if (axis < 0)
        return add_slices(sum, isl_basic_set_unwrap(pairs), MOST_SLICES);
    for (int i = 0; i < count; i++, value = isl_val_add_ui(value, 1)) {
        isl_basic_set *one = isl_basic_set_fix_val(isl_basic_set_copy(pairs), isl_dim_set,
                                                   (unsigned)axis, isl_val_copy(value));
        sum = add_with_floors(sum, isl_basic_set_unwrap(one), add_cases, most_cases / count);
    }
    isl_val_free(value);
    isl_basic_set_free(pairs);
    return sum;
}

struct placing {
    isl_map *map;
    isl_stat (*visit)(isl_basic_map *piece, void *user);
    void *user;
};

static isl_stat visit_at_start(isl_set *where, isl_multi_aff *start, void *user)
{
    const struct placing *placing = user;
    unsigned sizes = (unsigned)isl_set_dim(where, isl_dim_param);
    where = isl_set_move_dims(where, isl_dim_set, 0, isl_dim_param, 0, sizes);
    start = isl_multi_aff_move_dims(start, isl_dim_in, 0, isl_dim_param, 0, sizes);
    isl_multi_aff *same = isl_multi_aff_identity_on_domain_space(isl_set_get_space(where));
    same = isl_multi_aff_drop_dims(same, isl_dim_out, sizes,
                                   (unsigned)isl_multi_aff_size(same) - sizes);
    isl_map *map = isl_map_preimage_domain_multi_aff(isl_map_copy(placing->map),
                                                     isl_multi_aff_flat_range_product(same, start));
    map = isl_map_intersect_domain(map, isl_set_make_disjoint(where));
    map = isl_map_compute_divs(map);
    isl_stat status = isl_map_foreach_basic_map(map, placing->visit, placing->user);
    isl_map_free(map);
    return status;
}

isl_stat images_foreach(isl_map *map, isl_pw_multi_aff *starts,
                        isl_stat (*visit)(isl_basic_map *piece, void *user), void *user)
{
    unsigned parameters = (unsigned)isl_map_dim(map, isl_dim_param);
    map = isl_map_move_dims(isl_map_flatten(map), isl_dim_in, 0, isl_dim_param, 0, parameters);
    map = isl_map_reset_tuple_id(map, isl_dim_in);
    map = isl_map_make_disjoint(isl_map_compute_divs(map));
    isl_stat status = starts ? isl_pw_multi_aff_foreach_piece(starts, visit_at_start,
                                                              &(struct placing){map, visit, user})
                             : isl_map_foreach_basic_map(map, visit, user);
    isl_map_free(map);
    return status;
}

static isl_stat add_by_barvinok(isl_basic_map *piece, void *user)
{
    struct sum **sum = user;
    *sum = add_cases(*sum, piece, MOST_CASES);
    return *sum ? isl_stat_ok : isl_stat_error;
}

static struct sum *add_pieces(struct sum *sum, isl_map *map,
                              isl_stat (*add)(isl_basic_map *piece, void *sum))
{
    isl_stat status = images_foreach(map, NULL, add, &sum);
    return status == isl_stat_ok ? sum : sum_add(sum, NULL, 1);
}

struct sum *count_by_chambers(struct sum *sum, isl_map *map)
{
    return add_pieces(sum, map, add_by_barvinok);
}

static void audit_system(const struct system *system, isl_basic_map *map)
{
    struct sum *own = sum_new();
    summation_add(system, sum_terms(own, system->rank), false);
    isl_pw_qpolynomial *count = sum_function(own, isl_space_domain(isl_basic_map_get_space(map)));
    if (count)
        audit_count(map, count);
    isl_pw_qpolynomial_free(count);
    isl_basic_map_free(map);
    sum_free(own);
}

struct sum *count_system(struct sum *sum, const struct system *system, isl_ctx *ctx,
                         isl_basic_map *(*as_map)(const void *context), const void *context)
{
    enum counting counting = sum_counting(sum);
    if (counting == COUNT_FROM_ABOVE && volume_add(&sum, system, ctx))
        return sum;
    if (!sum || !summation_add(system, sum_terms(sum, system->rank), counting != COUNT_TO_EVALUATE))
        return count_by_chambers(sum, isl_map_from_basic_map(as_map(context)));
    if (audit_is_on())
        audit_system(system, as_map(context));
    return sum;
}

static isl_basic_map *same_map(const void *map)
{
    return isl_basic_map_copy((isl_basic_map *)map);
}

static isl_stat add_images(isl_basic_map *piece, void *user)
{
    struct sum **sum = user;
    struct arena mark = scratch_mark();
    struct system system;
    system_read(&system, piece, 0);
    *sum = count_system(*sum, &system, isl_basic_map_get_ctx(piece), same_map, piece);
    scratch_rewind(mark);
    isl_basic_map_free(piece);
    return *sum ? isl_stat_ok : isl_stat_error;
}

struct sum *count_images(struct sum *sum, isl_map *map)
{
    return add_pieces(sum, map, add_images);
}

struct totalling {
    struct sum *sum;
    unsigned sizes;
};

static isl_stat add_to_total(isl_basic_map *piece, void *user)
{
    struct totalling *total = user;
    unsigned others = (unsigned)isl_basic_map_dim(piece, isl_dim_in) - total->sizes;
    return add_images(
        isl_basic_map_move_dims(piece, isl_dim_out, 0, isl_dim_in, total->sizes, others),
        &total->sum);
}

struct sum *count_at_all(struct sum *sum, isl_map *map, isl_pw_multi_aff *starts)
{
    struct totalling total = {sum, (unsigned)isl_pw_multi_aff_dim(starts, isl_dim_param)};
    isl_stat status = images_foreach(map, starts, add_to_total, &total);
    return status == isl_stat_ok ? total.sum : sum_add(total.sum, NULL, 1);
}
