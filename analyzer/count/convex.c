/*
 * A block fold multiplies the processor by the block's length, and barvinok is slow to tell which
 * of the thin chambers that this gives have points. So it counts for any start of a block, which
 * has small coefficients, and the product is put in afterwards.
 *
 * The constraints on the domain alone are put in afterwards too. That also serves a domain of many
 * dimensions, whose every corner barvinok would visit.
 */
#include "count/convex.h"

#include "base/effort.h"
#include "count/polylib/audit.h"

#include <barvinok/isl.h>
#include <barvinok/options.h>
#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

enum {
    LEAST_LARGE_STEP = 8,
    MANY_DIMENSIONS = 9,
    MOST_COUPLED = 13, /* sides of a box that one plane cuts; each more doubles its corners */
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

/* Gives false, and leaves nothing to free, if no step is large and the dimensions are few. */
static bool rescale(isl_basic_map *map, struct rescaling *scale)
{
    if (isl_basic_map_dim(map, isl_dim_div) != 0)
        return false;
    scale->steps = isl_multi_val_zero(isl_space_domain(isl_basic_map_get_space(map)));
    scale->map = isl_basic_map_universe(isl_basic_map_get_space(map));
    isl_basic_map_foreach_constraint(map, note_steps, scale);
    bool pays = isl_basic_map_dim(map, isl_dim_in) >= MANY_DIMENSIONS;
    for (int i = 0; i < isl_multi_val_size(scale->steps); i++) {
        isl_val *step = isl_multi_val_get_at(scale->steps, i);
        bool is_large = isl_val_cmp_si(step, LEAST_LARGE_STEP) >= 0;
        scale->steps =
            isl_multi_val_set_at(scale->steps, i, is_large ? step : isl_val_set_si(step, 1));
        pays |= is_large;
    }
    if (pays) {
        isl_basic_map_foreach_constraint(map, add_rescaled, scale);
    } else {
        isl_multi_val_free(scale->steps);
        isl_basic_map_free(scale->map);
    }
    return pays;
}

/* isl has no pullback of a quasi-polynomial, so it is put together term by term. */
struct pullback {
    isl_multi_aff *stretch;
    isl_set *domain;
    isl_qpolynomial *value; /* of the present piece */
    isl_pw_qpolynomial *function;
};

static isl_stat pull_back_term(isl_term *term, void *user)
{
    struct pullback *back = user;
    isl_qpolynomial *product = isl_qpolynomial_val_on_domain(isl_set_get_space(back->domain),
                                                             isl_term_get_coefficient_val(term));
    int rank = isl_term_dim(term, isl_dim_set);
    for (int i = 0; i < rank + isl_term_dim(term, isl_dim_div); i++) {
        int power = i < rank ? isl_term_get_exp(term, isl_dim_set, (unsigned)i)
                             : isl_term_get_exp(term, isl_dim_div, (unsigned)(i - rank));
        if (power == 0)
            continue;
        isl_aff *factor = i < rank ? isl_multi_aff_get_at(back->stretch, i)
                                   : isl_aff_floor(isl_aff_pullback_multi_aff(
                                         isl_term_get_div(term, (unsigned)(i - rank)),
                                         isl_multi_aff_copy(back->stretch)));
        product = isl_qpolynomial_mul(
            product, isl_qpolynomial_pow(isl_qpolynomial_from_aff(factor), (unsigned)power));
    }
    back->value = isl_qpolynomial_add(back->value, product);
    isl_term_free(term);
    return isl_stat_ok;
}

static isl_stat pull_back_piece(isl_set *where, isl_qpolynomial *value, void *user)
{
    struct pullback *back = user;
    where = isl_set_preimage_multi_aff(where, isl_multi_aff_copy(back->stretch));
    where = isl_set_intersect(where, isl_set_copy(back->domain));
    back->value = isl_qpolynomial_zero_on_domain(isl_set_get_space(back->domain));
    if (isl_set_is_empty(where) != isl_bool_true &&
        isl_qpolynomial_foreach_term(value, pull_back_term, back) < 0)
        back->value = isl_qpolynomial_free(back->value);
    back->function = isl_pw_qpolynomial_add_disjoint(back->function,
                                                     isl_pw_qpolynomial_alloc(where, back->value));
    isl_qpolynomial_free(value);
    return isl_stat_ok;
}

static isl_pw_qpolynomial *count_rescaled(isl_basic_map *map, struct rescaling scale)
{
    unsigned rank = (unsigned)isl_basic_map_dim(map, isl_dim_out);
    isl_set *domain = isl_set_from_basic_set(isl_basic_map_domain(
        isl_basic_map_drop_constraints_involving_dims(map, isl_dim_out, 0, rank)));
    isl_multi_aff *stretch = isl_multi_aff_identity_on_domain_space(isl_set_get_space(domain));
    stretch = isl_multi_aff_scale_multi_val(stretch, scale.steps);
    struct pullback back = {stretch, domain, NULL,
                            isl_pw_qpolynomial_from_qpolynomial(
                                isl_qpolynomial_zero_on_domain(isl_set_get_space(domain)))};
    isl_pw_qpolynomial *unscaled = isl_basic_map_card(scale.map);
    if (isl_pw_qpolynomial_foreach_piece(unscaled, pull_back_piece, &back) < 0)
        back.function = isl_pw_qpolynomial_free(back.function);
    isl_pw_qpolynomial_free(unscaled);
    isl_multi_aff_free(stretch);
    isl_set_free(domain);
    return back.function;
}

struct coupling {
    int faces;
    int widest; /* the most dimensions of the image in one constraint */
};

static isl_stat note_coupling(isl_constraint *constraint, void *user)
{
    struct coupling *coupling = user;
    int used = 0;
    for (int i = 0; i < isl_constraint_dim(constraint, isl_dim_out); i++)
        used += isl_constraint_involves_dims(constraint, isl_dim_out, (unsigned)i, 1);
    coupling->faces += used > 0 && !isl_constraint_is_equality(constraint);
    coupling->widest = used > coupling->widest ? used : coupling->widest;
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static bool has_too_many_corners(isl_basic_map *map)
{
    struct coupling coupling = {0};
    if (isl_basic_map_dim(map, isl_dim_out) > MOST_COUPLED)
        isl_basic_map_foreach_constraint(map, note_coupling, &coupling);
    return coupling.widest > MOST_COUPLED && coupling.faces >= 2 * MOST_COUPLED;
}

isl_pw_qpolynomial *count_convex(isl_basic_map *map)
{
    if (has_too_many_corners(map))
        effort_give_up();
    struct rescaling scale;
    isl_basic_map *counted = isl_basic_map_copy(map);
    isl_pw_qpolynomial *count =
        rescale(map, &scale) ? count_rescaled(map, scale) : isl_basic_map_card(map);
    audit_count(counted, count);
    isl_basic_map_free(counted);
    return count;
}

isl_pw_qpolynomial *convex_volume(isl_basic_map *map)
{
    struct barvinok_approximation_options *options =
        isl_ctx_peek_barvinok_options(isl_basic_map_get_ctx(map))->approx;
    struct barvinok_approximation_options exact = *options;
    options->method = BV_APPROX_VOLUME;
    options->approximation = BV_APPROX_SIGN_UPPER;
    isl_pw_qpolynomial *volume = isl_basic_map_card(map);
    *options = exact;
    return volume;
}
