/*
 * The volume of a thin slab says little about its points. So the variables are changed until each
 * is either long or stays in a slab. The points of the thin ones are counted, and each is taken to
 * have all the volume that any of them has along the long ones.
 */
#include "count/volume.h"

#include "count/convex.h"
#include "count/direct/summation.h"

#include <isl/mat.h>
#include <isl/space.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* A slab is thin up to so many times the distance by which a volume moves its faces out. */
    THIN_RATIO = 32
};

static const double ABOVE_HALF = 0.51; /* so that rounding cannot undo a step */

/* 0 <= face <= width */
struct slab {
    const struct row *face;
    int64_t width;
};

struct shape {
    struct system system;
    uint64_t long_variables;
    struct slab slabs[MOST_COLUMNS]; /* by thin variable; each has only earlier ones besides */
};

/* The most that a face may be from 0 in a thin slab. */
static int64_t thin_width(const struct row *face, uint64_t long_variables)
{
    wide moved = 0;
    for (uint64_t rest = face->used & long_variables; rest; rest &= rest - 1)
        moved += llabs(face->at[first_column(rest)]);
    return moved < LARGEST_ENTRY / THIN_RATIO ? (int64_t)moved * THIN_RATIO : 0;
}

static bool may_pass(const struct rows *rows, const struct row *face, int64_t width)
{
    return rows_allow(rows, row_sum(1, face, 0, face, -width - 1));
}

/* The slab along a face, if that is thin; or else one without a face. */
static struct slab slab_along(const struct shape *shape, const struct row *face)
{
    const struct rows *rows = &shape->system.rows;
    int64_t most = thin_width(face, shape->long_variables);
    if (most == 0 || may_pass(rows, face, most))
        return (struct slab){0};
    for (int64_t least = 0; least < most;) {
        int64_t middle = least + (most - least) / 2;
        if (may_pass(rows, face, middle))
            least = middle + 1;
        else
            most = middle;
    }
    return (struct slab){face, most};
}

static struct slab thinnest_slab(const struct shape *shape)
{
    struct slab thinnest = {0};
    int64_t fewest = INT64_MAX;
    for (int i = 0; i < shape->system.rows.count; i++) {
        struct slab slab = slab_along(shape, shape->system.rows.items[i]);
        int64_t layers =
            slab.face ? slab.width / row_content(slab.face, shape->long_variables) : INT64_MAX;
        thinnest = layers < fewest ? slab : thinnest;
        fewest = layers < fewest ? layers : fewest;
    }
    return thinnest;
}

/* A step of Euclid's algorithm: the variable takes over what it can of the face's other entries. */
static void shear(struct system *system, const struct row *face, int variable)
{
    struct row *value = row_of_column(variable);
    uint64_t others = face->used & (system->variables | system->floors) & ~column_bit(variable);
    for (; others; others &= others - 1) {
        int other = first_column(others);
        row_set(value, other, -(face->at[other] / face->at[variable]));
    }
    system_replace(system, variable, value);
    system->has_failed |= !system->tracked[0];
}

/* Changes the long variables until the slab has only one, which is thin from then on. */
static void take_slab(struct shape *shape, struct slab slab)
{
    struct system *system = &shape->system;
    system->tracked = scratch_copy(&slab.face, 1, 1, sizeof(struct row *));
    system->tracked_count = 1;
    int variable = 0;
    for (bool is_last = false; !is_last && system_is_open(system);) {
        variable = row_least_column(slab.face, shape->long_variables);
        is_last = (slab.face->used & shape->long_variables) == column_bit(variable);
        shear(system, slab.face, variable);
        slab.face = system->tracked[0];
    }
    system->tracked_count = 0;
    shape->long_variables &= ~column_bit(variable);
    shape->slabs[variable] = slab;
}

/* The multiple of a long variable's column that is nearest to another, in the rows of long ones. */
static int64_t nearest_multiple(const struct shape *shape, int variable, int other)
{
    double product = 0;
    double square = 0;
    for (int i = 0; i < shape->system.rows.count; i++) {
        const struct row *row = shape->system.rows.items[i];
        product += (double)row->at[variable] * (double)row->at[other];
        square += (double)row->at[variable] * (double)row->at[variable];
    }
    return square > 0 && fabs(product) > ABOVE_HALF * square ? llround(product / square) : 0;
}

/* Faces move out by their entries, which Gauss's reduction of the columns makes small. */
static void reduce_entries(struct shape *shape)
{
    struct system *system = &shape->system;
    for (bool has_changed = true; has_changed && system_is_open(system);) {
        has_changed = false;
        for (uint64_t rest = shape->long_variables; rest; rest &= rest - 1) {
            int variable = first_column(rest);
            uint64_t others = (system->variables | system->floors) & ~column_bit(variable);
            for (; others && system_is_open(system); others &= others - 1) {
                int64_t multiple = nearest_multiple(shape, variable, first_column(others));
                has_changed |= multiple != 0;
                if (multiple != 0)
                    system_replace(system, variable,
                                   row_sum(1, row_of_column(variable), -multiple,
                                           row_of_column(first_column(others)), 0));
            }
        }
    }
}

static struct slab slab_of(const struct shape *shape, int column)
{
    const struct row *remainder = shape->system.definitions[column];
    return shape->system.floors & column_bit(column)
               ? (struct slab){remainder, -remainder->at[column] - 1}
               : shape->slabs[column];
}

/* The row with each floor and thin variable at its best for it. NULL if it grows too large. */
static const struct row *widened(const struct shape *shape, const struct row *row)
{
    uint64_t thin = (shape->system.variables & ~shape->long_variables) | shape->system.floors;
    while (row && row->used & thin) {
        int column = first_column(row->used & thin);
        struct slab slab = slab_of(shape, column);
        bool is_same_side = (row->at[column] < 0) == (slab.face->at[column] < 0);
        const struct row *limit =
            is_same_side ? row_sum(-1, slab.face, 0, slab.face, slab.width) : slab.face;
        row = limit ? row_without(row, limit, column) : NULL;
    }
    return row;
}

static isl_mat *with_row(isl_mat *matrix, const struct row *row, uint64_t columns)
{
    int last = isl_mat_rows(matrix);
    matrix = row ? isl_mat_add_rows(matrix, 1) : isl_mat_free(matrix);
    for (int column = 0; matrix && columns; columns &= columns - 1) {
        isl_val *entry =
            isl_val_int_from_si(isl_mat_get_ctx(matrix), row->at[first_column(columns)]);
        matrix = isl_mat_set_element_val(matrix, last, column++, entry);
    }
    return matrix;
}

/* Moves the rows that have long variables to a map from the coordinates, or gives NULL. */
static isl_basic_map *take_long_part(struct shape *shape, isl_ctx *ctx)
{
    struct system *system = &shape->system;
    uint64_t columns = (column_bit(1 + system->rank) - 1) | shape->long_variables;
    unsigned count = (unsigned)__builtin_popcountll(columns);
    isl_mat *faces = isl_mat_alloc(ctx, 0, count);
    rows_drop_implied(&system->rows, shape->long_variables, 1);
    for (int i = system->rows.count; i-- > 0;) {
        const struct row *row = system->rows.items[i];
        if (row->used & shape->long_variables)
            faces = with_row(faces, widened(shape, rows_remove(&system->rows, i)), columns);
    }
    system->variables &= ~shape->long_variables;
    isl_space *space = isl_space_alloc(ctx, 0, (unsigned)system->rank,
                                       (unsigned)__builtin_popcountll(shape->long_variables));
    return isl_basic_map_from_constraint_matrices(space, isl_mat_alloc(ctx, 0, count), faces,
                                                  isl_dim_cst, isl_dim_param, isl_dim_in,
                                                  isl_dim_out, isl_dim_div);
}

/* The count of the thin variables, once the long ones are gone. NULL if it has many cases. */
static isl_pw_qpolynomial *count_thin_part(struct shape *shape, isl_space *coordinates)
{
    struct system *system = &shape->system;
    for (uint64_t rest = system->variables; rest; rest &= rest - 1) {
        struct slab slab = shape->slabs[first_column(rest)];
        system_add_remainder(system, slab.face, slab.width + 1);
    }
    struct sum *own = sum_new();
    if (!summation_add(system, sum_terms(own, system->rank), true))
        own = sum_add(own, NULL, 1);
    isl_pw_qpolynomial *count = sum_function(own, coordinates);
    sum_free(own);
    return count;
}

static isl_pw_qpolynomial *volume_of(struct shape *shape, isl_ctx *ctx)
{
    isl_basic_map *long_part = take_long_part(shape, ctx);
    isl_pw_qpolynomial *thin = NULL;
    if (long_part && isl_basic_map_image_is_bounded(long_part) == isl_bool_true)
        thin = count_thin_part(shape, isl_space_domain(isl_basic_map_get_space(long_part)));
    if (thin)
        return isl_pw_qpolynomial_mul(thin, convex_volume(long_part));
    isl_basic_map_free(long_part);
    return NULL;
}

bool volume_add(struct sum **sum, const struct system *system, isl_ctx *ctx)
{
    struct arena mark = scratch_mark();
    struct shape shape = {.system = *system};
    shape.system.tracked_count = 0;
    system_settle(&shape.system);
    shape.long_variables = shape.system.variables;
    while (system_is_open(&shape.system)) {
        struct slab slab = thinnest_slab(&shape);
        if (!slab.face)
            break;
        take_slab(&shape, slab);
    }
    reduce_entries(&shape);
    isl_pw_qpolynomial *volume =
        system_is_open(&shape.system) && shape.long_variables ? volume_of(&shape, ctx) : NULL;
    bool is_added = volume != NULL;
    if (is_added)
        *sum = sum_add_function(*sum, volume);
    scratch_rewind(mark);
    return is_added;
}
