#include "plan/work.h"

#include <isl/constraint.h>
#include <isl/ilp.h>
#include <isl/lp.h>
#include <isl/options.h>

/* A unit is about a microsecond. */
enum {
    MOST_SEARCH_WORK = 600000,
    MOST_EXACT_WORK = 2000000,
    ABANDONED_WORK = 40000,  /* of a program that runs into the next limit */
    MOST_OPERATIONS = 20000, /* of one integer program, a few of which would take hours */
};

bool work_allows_search(const struct work *work)
{
    return work->spent < MOST_SEARCH_WORK;
}

bool work_allows_exactness(const struct work *work)
{
    return work->spent < MOST_EXACT_WORK;
}

/* With the work of building the piece. */
static long linear_work(isl_basic_set *piece)
{
    long variables = isl_basic_set_dim(piece, isl_dim_set) + isl_basic_set_dim(piece, isl_dim_div);
    return 15 + variables * isl_basic_set_n_constraint(piece) / 3;
}

/* Each floor makes the search for an integer point harder. */
static long integer_work(isl_basic_set *piece)
{
    long floors = isl_basic_set_dim(piece, isl_dim_div);
    return linear_work(piece) * (2 + floors * floors / 2);
}

void work_add_projection(struct work *work, isl_basic_set *piece)
{
    work->spent += 4 * linear_work(piece);
}

/* The greatest value at an integer point, NaN if there is none, or NULL if that is too hard. */
static isl_val *exact_maximum(struct work *work, isl_basic_set *piece, isl_aff *function)
{
    isl_ctx *ctx = isl_basic_set_get_ctx(piece);
    if (!work_allows_exactness(work) || isl_ctx_last_error(ctx) != isl_error_none)
        return NULL;
    work->spent += integer_work(piece);
    int on_error = isl_options_get_on_error(ctx);
    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
    isl_ctx_reset_operations(ctx);
    isl_ctx_set_max_operations(ctx, MOST_OPERATIONS);
    isl_val *most = isl_basic_set_max_val(piece, function);
    isl_ctx_set_max_operations(ctx, 0);
    isl_options_set_on_error(ctx, on_error);
    if (isl_ctx_last_error(ctx) == isl_error_none)
        return most;
    isl_ctx_reset_error(ctx);
    work->spent += ABANDONED_WORK;
    return isl_val_free(most);
}

bool raise_to_maximum(struct work *work, isl_basic_set *piece, isl_aff *function, isl_val **most)
{
    if (isl_basic_set_plain_is_empty(piece) != isl_bool_false)
        return false;
    /* The rational bound is cheap, and mostly shows that the piece adds nothing. */
    work->spent += linear_work(piece);
    isl_val *found = isl_val_floor(isl_basic_set_max_lp_val(piece, function));
    isl_val *exact =
        isl_val_gt(found, *most) == isl_bool_true ? exact_maximum(work, piece, function) : NULL;
    if (exact) {
        isl_val_free(found);
        found = exact;
    }
    if (isl_val_is_nan(found) == isl_bool_true) {
        isl_val_free(found);
        return false;
    }
    *most = isl_val_max(*most, found);
    return true;
}

/* Whether maximizing 0 shows the piece to have points. Only a `known` below 0 is worth exactness.
 */
static bool has_maximum(struct work *work, isl_basic_set *piece, isl_val *known)
{
    isl_aff *zero = isl_aff_zero_on_domain_space(isl_basic_set_get_space(piece));
    bool found = raise_to_maximum(work, piece, zero, &known);
    isl_aff_free(zero);
    isl_val_free(known);
    return found;
}

bool may_have_points(struct work *work, isl_basic_set *piece)
{
    return piece && has_maximum(work, piece, isl_val_zero(isl_basic_set_get_ctx(piece)));
}

bool has_points(struct work *work, isl_basic_set *piece)
{
    return piece && has_maximum(work, piece, isl_val_negone(isl_basic_set_get_ctx(piece)));
}
