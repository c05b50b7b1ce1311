/*
 * Successive moduli (Lefebvre and Feautrier). Take independent functions f1 .. fn, and let mk be
 * larger than |fk(d)| for each distance d at which f1 .. f(k-1) are 0. Two points that agree modulo
 * each mk then agree in f1, hence in f2, and so on: they are one point. isl finds each mk as the
 * optimum of an integer program, which is the proof. The search is over the functions and their
 * order. Skewed ones give the lattices of Darte, Schreiber and Villard.
 */
#include "plan/layout.h"

#include "plan/trapezoid.h"

#include <isl/ilp.h>
#include <isl/local_space.h>
#include <isl/space.h>
#include <stdlib.h>

enum {
    MOST_SKEW = 3,
    MOST_SKEWED_MODULUS = 16, /* of the axis that a skew removes */
};

struct lattice {
    isl_multi_aff *functions;
    isl_multi_val *moduli;
    isl_val *cells;
};

static void lattice_free(struct lattice *lattice)
{
    isl_multi_aff_free(lattice->functions);
    isl_multi_val_free(lattice->moduli);
    isl_val_free(lattice->cells);
}

/* The modulus that one function needs when the other `open` ones are known to agree. */
static isl_val *modulus_of(isl_set *distances, isl_multi_aff *functions, const bool *open, int axis)
{
    distances = isl_set_copy(distances);
    for (int i = 0; i < isl_multi_aff_size(functions); i++) {
        if (!open[i] || i == axis)
            continue;
        isl_basic_set *agree = isl_aff_zero_basic_set(isl_multi_aff_get_at(functions, i));
        distances = isl_set_intersect(distances, isl_set_from_basic_set(agree));
    }
    isl_aff *function = isl_multi_aff_get_at(functions, axis);
    isl_val *most = isl_set_max_val(distances, function);
    if (isl_val_is_nan(most) == isl_bool_true)
        most = isl_val_set_si(most, 0);
    else
        most = isl_val_max(most, isl_val_neg(isl_set_min_val(distances, function)));
    isl_aff_free(function);
    isl_set_free(distances);
    return isl_val_add_ui(most, 1);
}

/* Chooses the order from its end: last comes the function that then needs the least modulus. */
static struct lattice lattice_of(isl_set *distances, isl_multi_aff *functions)
{
    int count = isl_multi_aff_size(functions);
    struct lattice lattice = {functions, isl_multi_val_zero(isl_set_get_space(distances)),
                              isl_val_one(isl_set_get_ctx(distances))};
    bool *open = allocate(count + 1, sizeof *open);
    for (int i = 0; i < count; i++)
        open[i] = true;
    for (int round = 0; round < count; round++) {
        isl_val *least = NULL;
        int last = 0;
        for (int i = count - 1; i >= 0 && !(least && isl_val_is_one(least)); i--) {
            isl_val *modulus = open[i] ? modulus_of(distances, functions, open, i) : NULL;
            if (modulus && (!least || isl_val_lt(modulus, least))) {
                isl_val_free(least);
                least = isl_val_copy(modulus);
                last = i;
            }
            isl_val_free(modulus);
        }
        open[last] = false;
        lattice.cells = isl_val_mul(lattice.cells, isl_val_copy(least));
        lattice.moduli = isl_multi_val_set_at(lattice.moduli, last, least);
    }
    free(open);
    return lattice;
}

static int compare_modulus(const struct lattice *lattice, int axis, long number)
{
    isl_val *modulus = isl_multi_val_get_at(lattice->moduli, axis);
    int order = modulus ? isl_val_cmp_si(modulus, number) : 0;
    isl_val_free(modulus);
    return order;
}

/* Whether the axes of `lattice` but one tell all conflicting points apart under new functions. */
static bool needs_no_axis(isl_set *distances, const struct lattice *lattice,
                          isl_multi_aff *functions, int axis)
{
    int count = isl_multi_aff_size(functions);
    bool *open = allocate(count + 1, sizeof *open);
    for (int i = 0; i < count; i++)
        open[i] = compare_modulus(lattice, i, 1) > 0;
    isl_val *modulus = modulus_of(distances, functions, open, axis);
    bool is_one = isl_val_is_one(modulus) == isl_bool_true;
    isl_val_free(modulus);
    free(open);
    return is_one;
}

/* Replaces `best` if adding `factor` times one function to another saves cells. */
static bool try_skew(isl_set *distances, struct lattice *best, int from, int into, isl_val *factor)
{
    isl_aff *shift = isl_aff_scale_val(isl_multi_aff_get_at(best->functions, from), factor);
    isl_aff *skewed = isl_aff_add(isl_multi_aff_get_at(best->functions, into), shift);
    isl_multi_aff *functions =
        isl_multi_aff_set_at(isl_multi_aff_copy(best->functions), into, skewed);
    if (!needs_no_axis(distances, best, functions, from)) {
        isl_multi_aff_free(functions);
        return false;
    }
    struct lattice other = lattice_of(distances, functions);
    bool is_better = isl_val_lt(other.cells, best->cells) == isl_bool_true;
    lattice_free(is_better ? best : &other);
    if (is_better)
        *best = other;
    return is_better;
}

/*
 * Tries to do without a short axis. A small skew lets a sweep overwrite the one before it, a few
 * cells behind. A skew by a whole row makes a window of rows into one ring.
 */
static bool remove_axis(isl_set *distances, struct lattice *best, int from, int into)
{
    isl_ctx *ctx = isl_set_get_ctx(distances);
    for (int size = 1; size <= MOST_SKEW + 1; size++) {
        isl_val *factor = size <= MOST_SKEW ? isl_val_int_from_si(ctx, size)
                                            : isl_multi_val_get_at(best->moduli, into);
        bool found = try_skew(distances, best, from, into, isl_val_copy(factor)) ||
                     try_skew(distances, best, from, into, isl_val_neg(isl_val_copy(factor)));
        isl_val_free(factor);
        if (found)
            return true;
    }
    return false;
}

static struct lattice best_lattice(isl_set *distances)
{
    int count = isl_set_dim(distances, isl_dim_set);
    struct lattice best =
        lattice_of(distances, isl_multi_aff_identity_on_domain_space(isl_set_get_space(distances)));
    for (int from = 0; from < count; from++) {
        if (compare_modulus(&best, from, 1) <= 0 ||
            compare_modulus(&best, from, MOST_SKEWED_MODULUS) > 0)
            continue;
        for (int into = 0; into < count; into++) {
            if (into != from && compare_modulus(&best, into, 1) > 0 &&
                remove_axis(distances, &best, from, into))
                break;
        }
    }
    return best;
}

/* Adds an axis for a function. It wraps only if the function takes more than `modulus` values. */
static void add_axis(struct layout *layout, isl_set *points, isl_aff *function, isl_val *modulus)
{
    isl_val *least = isl_set_min_val(points, function);
    function = isl_aff_add_constant_val(function, isl_val_neg(least));
    isl_val *range = isl_val_add_ui(isl_set_max_val(points, function), 1);
    bool wraps = isl_val_lt(modulus, range) == isl_bool_true;
    layout->shape.axes[layout->shape.axis_count++] =
        (struct axis){isl_val_min(modulus, range), wraps};
    layout->cell = isl_multi_aff_flat_range_product(layout->cell, isl_multi_aff_from_aff(function));
}

struct layout layout_find(isl_set *points, isl_set *distances)
{
    struct lattice lattice = best_lattice(distances);
    int count = isl_multi_aff_size(lattice.functions);
    struct layout layout = {
        .shape.axes = allocate(count + 1, sizeof(struct axis)),
        .cell = isl_multi_aff_zero(isl_space_from_domain(isl_set_get_space(points))),
    };
    for (int i = 0; i < count; i++) {
        if (compare_modulus(&lattice, i, 1) > 0)
            add_axis(&layout, points, isl_multi_aff_get_at(lattice.functions, i),
                     isl_multi_val_get_at(lattice.moduli, i));
    }
    lattice_free(&lattice);
    layout.cells = shape_cells(&layout.shape, isl_set_get_ctx(points));
    trapezoid_pack(&layout, points);
    return layout;
}

isl_val *shape_cells(const struct shape *shape, isl_ctx *ctx)
{
    isl_val *cells = isl_val_one(ctx);
    for (int i = shape->axis_count - 1; i >= 0; i--) {
        isl_val *extent = isl_val_copy(shape->axes[i].extent);
        if (i == shape->axis_count - 2) {
            /* From the first row's width to the mean width. */
            isl_val *growth = isl_val_mul(isl_val_sub_ui(isl_val_copy(extent), 1),
                                          isl_val_int_from_si(ctx, shape->widening));
            cells = isl_val_add(cells, isl_val_div_ui(growth, 2));
        }
        cells = isl_val_mul(cells, extent);
    }
    return cells;
}

void shape_free(struct shape *shape)
{
    for (int i = 0; i < shape->axis_count; i++)
        isl_val_free(shape->axes[i].extent);
    free(shape->axes);
}

void layout_free(struct layout *layout)
{
    shape_free(&layout->shape);
    isl_multi_aff_free(layout->cell);
    isl_val_free(layout->cells);
}
