/*
 * Counting with barvinok, for each point of a map's domain. Two shapes are prepared first.
 *
 * A polytope that is only a few points thick is cut into slices. barvinok would give its count a
 * degree too many, in terms that cancel only by residues, and take longer about it.
 *
 * A block fold multiplies the processor by the block's length, and barvinok is slow to tell which
 * of the thin chambers that this gives have points. So it counts for any start of a block, which
 * has small coefficients, and the product is put in afterwards.
 */
#include "count/count.h"
#include "count/formula/pieces.h"
#include "count/polylib/audit.h"

#include <barvinok/isl.h>
#include <isl/constraint.h>
#include <isl/space.h>

enum {
    LEAST_LARGE_STEP = 8,
    MOST_LAYERS = 4, /* in one direction */
    MOST_SLICES = 9,
};

struct rescaling {
    isl_multi_val *steps; /* by domain dimension: what divides all its coefficients */
    isl_basic_map *map;   /* with them divided, and without the constraints on the domain alone */
};

static bool bounds_image(isl_constraint *constraint, isl_basic_map *map)
{
    return isl_constraint_involves_dims(constraint, isl_dim_out, 0,
                                        (unsigned)isl_basic_map_dim(map, isl_dim_out));
}

static isl_stat note_steps(isl_constraint *constraint, void *user)
{
    struct rescaling *scale = user;
    for (int i = 0; i < isl_multi_val_size(scale->steps) && bounds_image(constraint, scale->map);
         i++)
        scale->steps = isl_multi_val_set_at(
            scale->steps, i,
            isl_val_gcd(isl_multi_val_get_at(scale->steps, i),
                        isl_constraint_get_coefficient_val(constraint, isl_dim_in, i)));
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat add_rescaled(isl_constraint *constraint, void *user)
{
    struct rescaling *scale = user;
    if (!bounds_image(constraint, scale->map)) {
        isl_constraint_free(constraint);
        return isl_stat_ok;
    }
    for (int i = 0; i < isl_multi_val_size(scale->steps); i++)
        constraint = isl_constraint_set_coefficient_val(
            constraint, isl_dim_in, i,
            isl_val_div(isl_constraint_get_coefficient_val(constraint, isl_dim_in, i),
                        isl_multi_val_get_at(scale->steps, i)));
    scale->map = isl_basic_map_add_constraint(scale->map, constraint);
    return isl_stat_ok;
}

/* Gives false, and leaves nothing to free, if no step is large. */
static bool rescale(isl_basic_map *map, struct rescaling *scale)
{
    if (isl_basic_map_dim(map, isl_dim_div) != 0)
        return false;
    scale->steps = isl_multi_val_zero(isl_space_domain(isl_basic_map_get_space(map)));
    scale->map = isl_basic_map_universe(isl_basic_map_get_space(map));
    isl_basic_map_foreach_constraint(map, note_steps, scale);
    bool has_large = false;
    for (int i = 0; i < isl_multi_val_size(scale->steps); i++) {
        isl_val *step = isl_multi_val_get_at(scale->steps, i);
        bool is_large = isl_val_cmp_si(step, LEAST_LARGE_STEP) >= 0;
        scale->steps =
            isl_multi_val_set_at(scale->steps, i, is_large ? step : isl_val_set_si(step, 1));
        has_large |= is_large;
    }
    if (has_large) {
        isl_basic_map_foreach_constraint(map, add_rescaled, scale);
    } else {
        isl_multi_val_free(scale->steps);
        isl_basic_map_free(scale->map);
    }
    return has_large;
}

static isl_pw_qpolynomial *count_rescaled(isl_basic_map *map, struct rescaling scale)
{
    unsigned rank = (unsigned)isl_basic_map_dim(map, isl_dim_out);
    isl_set *domain = isl_set_from_basic_set(isl_basic_map_domain(
        isl_basic_map_drop_constraints_involving_dims(map, isl_dim_out, 0, rank)));
    isl_multi_aff *stretch = isl_multi_aff_identity_on_domain_space(isl_set_get_space(domain));
    stretch = isl_multi_aff_scale_multi_val(stretch, scale.steps);
    struct pieces pieces = {0};
    pieces_add_function(&pieces, isl_basic_map_card(scale.map));
    for (struct piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        piece->domain = isl_set_preimage_multi_aff(piece->domain, isl_multi_aff_copy(stretch));
        piece->domain = isl_set_intersect(piece->domain, isl_set_copy(domain));
        piece->value = quasi_pullback(piece->value, stretch);
    }
    pieces_drop_empty(&pieces);
    isl_pw_qpolynomial *count = pieces_function(pieces, isl_set_get_space(domain));
    pieces_free(pieces);
    isl_multi_aff_free(stretch);
    isl_set_free(domain);
    return count;
}

static isl_pw_qpolynomial *count_convex(isl_basic_map *map)
{
    struct rescaling scale;
    isl_map *counted = isl_map_from_basic_map(isl_basic_map_copy(map));
    isl_pw_qpolynomial *count =
        rescale(map, &scale) ? count_rescaled(map, scale) : isl_basic_map_card(map);
    audit_count(counted, count);
    isl_map_free(counted);
    return count;
}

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

static isl_pw_qpolynomial_list *add_slices(isl_pw_qpolynomial_list *sum, isl_basic_map *map,
                                           int most_slices)
{
    isl_bool empty = isl_basic_map_is_empty(map);
    if (empty != isl_bool_false) {
        isl_basic_map_free(map);
        return empty < 0 ? isl_pw_qpolynomial_list_free(sum) : sum;
    }
    map = isl_basic_map_remove_redundancies(map);
    int layers = 0;
    isl_aff *side = thin_side(map, most_slices, &layers);
    if (!side)
        return isl_pw_qpolynomial_list_add(sum, count_convex(map));
    for (int layer = 0; layer < layers; layer++) {
        isl_basic_set *plane =
            isl_aff_zero_basic_set(isl_aff_add_constant_si(isl_aff_copy(side), -layer));
        isl_basic_map *slice =
            isl_basic_map_intersect(isl_basic_map_copy(map), isl_basic_set_unwrap(plane));
        sum = add_slices(sum, slice, most_slices / layers);
    }
    isl_aff_free(side);
    isl_basic_map_free(map);
    return sum;
}

static isl_stat add_images(isl_basic_map *piece, void *user)
{
    isl_pw_qpolynomial_list **sum = user;
    *sum = add_slices(*sum, piece, MOST_SLICES);
    return *sum ? isl_stat_ok : isl_stat_error;
}

isl_pw_qpolynomial_list *count_images(isl_pw_qpolynomial_list *sum, isl_map *map)
{
    unsigned parameters = (unsigned)isl_map_dim(map, isl_dim_param);
    map = isl_map_move_dims(isl_map_flatten(map), isl_dim_in, 0, isl_dim_param, 0, parameters);
    map = isl_map_reset_tuple_id(map, isl_dim_in);
    map = isl_map_make_disjoint(isl_map_compute_divs(map));
    if (isl_map_foreach_basic_map(map, add_images, &sum) < 0)
        sum = isl_pw_qpolynomial_list_free(sum);
    isl_map_free(map);
    return sum;
}
