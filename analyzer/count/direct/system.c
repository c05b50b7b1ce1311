#include "count/direct/system.h"

#include <isl/aff.h>
#include <isl/mat.h>
#include <isl/set.h>
#include <stdlib.h>

void system_add(struct system *system, const struct row *row)
{
    enum addition addition = rows_insert(&system->rows, row);
    system->is_empty |= addition == ROW_CONTRADICTS;
    system->has_failed |= addition == ROW_TOO_MUCH;
}

void system_add_equality(struct system *system, struct row *row)
{
    if (row)
        row->is_equality = true;
    system_add(system, row);
}

static int64_t entry_of(struct system *system, isl_val *value)
{
    bool fits = isl_val_is_int(value) == isl_bool_true &&
                isl_val_cmp_si(value, LARGEST_ENTRY) <= 0 &&
                isl_val_cmp_si(value, -LARGEST_ENTRY) >= 0;
    int64_t entry = fits ? isl_val_get_num_si(value) : 0;
    system->has_failed |= !fits;
    isl_val_free(value);
    return entry;
}

/* The system's column for one of isl's, which start with the constant too. */
static int column_for(const struct system *system, int own, int inputs)
{
    return own <= inputs ? own : own - inputs + system->rank;
}

static void read_rows(struct system *system, isl_mat *matrix, int inputs, bool are_equalities)
{
    system->has_failed |= !matrix;
    for (int i = 0; i < isl_mat_rows(matrix); i++) {
        struct row *row = row_new(0);
        row->is_equality = are_equalities;
        for (int j = 0; j < isl_mat_cols(matrix); j++)
            row_set(row, column_for(system, j, inputs),
                    entry_of(system, isl_mat_get_element_val(matrix, i, j)));
        system_add(system, row);
    }
    isl_mat_free(matrix);
}

void system_add_remainder(struct system *system, const struct row *remainder, int64_t divisor)
{
    system_add(system, remainder);
    system_add(system, row_sum(-1, remainder, 0, remainder, divisor - 1));
}

/* isl may leave out the rows that define a floor. */
static void read_floors(struct system *system, isl_basic_set *pairs, int inputs)
{
    int rank = isl_basic_set_dim(pairs, isl_dim_set);
    for (int i = 0; i < isl_basic_set_dim(pairs, isl_dim_div); i++) {
        isl_aff *floor = isl_basic_set_get_div(pairs, i);
        isl_val *denominator = isl_aff_get_denominator_val(floor);
        floor = isl_aff_scale_val(floor, isl_val_copy(denominator));
        int64_t divisor = entry_of(system, denominator);
        struct row *row = row_new(entry_of(system, isl_aff_get_constant_val(floor)));
        for (int j = 0; j < rank + isl_aff_dim(floor, isl_dim_div); j++) {
            isl_val *entry = j < rank ? isl_aff_get_coefficient_val(floor, isl_dim_in, j)
                                      : isl_aff_get_coefficient_val(floor, isl_dim_div, j - rank);
            row_set(row, column_for(system, 1 + j, inputs), entry_of(system, entry));
        }
        row_set(row, column_for(system, 1 + rank + i, inputs), -divisor);
        system_add_remainder(system, row, divisor);
        isl_aff_free(floor);
    }
}

/* The coordinates are the set's first `inputs` columns, and `more` others. */
static void read_pairs(struct system *system, isl_basic_set *pairs, int inputs, int more)
{
    int variables = isl_basic_set_dim(pairs, isl_dim_all) - inputs;
    *system =
        (struct system){.rank = inputs + more,
                        .weight = polynomial_constant(number_of(1)),
                        .denominator = number_of(1),
                        .has_failed = !pairs || inputs + more + variables >= MOST_COLUMNS - 1};
    if (system->has_failed)
        return;
    system->variables = (column_bit(variables) - 1) << (1 + system->rank);
    read_rows(system,
              isl_basic_set_equalities_matrix(pairs, isl_dim_cst, isl_dim_param, isl_dim_set,
                                              isl_dim_div),
              inputs, true);
    read_rows(system,
              isl_basic_set_inequalities_matrix(pairs, isl_dim_cst, isl_dim_param, isl_dim_set,
                                                isl_dim_div),
              inputs, false);
}

void system_read_relation(struct system *system, isl_basic_map *map)
{
    isl_basic_set *pairs = isl_basic_map_wrap(isl_basic_map_copy(map));
    read_pairs(system, pairs,
               isl_basic_map_dim(map, isl_dim_param) + isl_basic_map_dim(map, isl_dim_in), 0);
    isl_basic_set_free(pairs);
}

void system_read(struct system *system, isl_basic_map *map, int more)
{
    /* Wrapping may drop a floor and so renumber the others. All is therefore read from the set. */
    isl_basic_set *pairs = isl_basic_map_wrap(isl_basic_map_copy(map));
    int inputs = isl_basic_map_dim(map, isl_dim_in);
    read_pairs(system, pairs, inputs, more);
    if (!system->has_failed)
        read_floors(system, pairs, inputs);
    isl_basic_set_free(pairs);
}

struct polynomial polynomial_of_row(const struct row *row)
{
    struct monomial *monomials =
        scratch_allocate(1 + __builtin_popcountll(row->used), sizeof *monomials);
    int count = 0;
    for (uint64_t rest = row->used | (row->at[0] != 0); rest; rest &= rest - 1) {
        int column = first_column(rest);
        monomials[count++] = (struct monomial){number_of(row->at[column]), {(uint16_t)column}};
    }
    return (struct polynomial){count, monomials};
}

struct row *row_of_polynomial(struct polynomial affine)
{
    struct row *row = row_new(0);
    for (int i = 0; i < affine.count; i++) {
        number entry = affine.monomials[i].coefficient;
        if (compare(magnitude(entry), number_of(LARGEST_ENTRY)) > 0)
            return NULL;
        row_set(row, affine.monomials[i].factors[0], (int64_t)entry.bits);
    }
    return row;
}

number system_value(const struct system *system, const struct row *row)
{
    return polynomial_value(polynomial_of_row(row), system->point);
}

/* `change` is what takes the place of the variable, less the variable. */
static const struct row *changed(const struct row *row, int variable, const struct row *change)
{
    if (!row || row->at[variable] == 0)
        return row;
    struct row *result = row_sum(1, row, row->at[variable], change, 0);
    if (result)
        result->is_equality = row->is_equality;
    return result;
}

void system_replace(struct system *system, int variable, const struct row *value)
{
    const struct row *change = row_sum(1, value, -1, row_of_column(variable), 0);
    system->has_failed |= !change;
    if (!change)
        return;
    if (system->point && value->at[variable] == 1)
        system->point[variable] = minus(system->point[variable], system_value(system, change));
    struct rows moved;
    rows_take(&system->rows, variable, &moved);
    for (int i = 0; i < moved.count; i++)
        system_add(system, changed(moved.items[i], variable, change));
    int count = system->tracked_count;
    system->tracked = scratch_copy(system->tracked, count, count, sizeof(struct row *));
    for (int i = 0; i < count; i++)
        system->tracked[i] = changed(system->tracked[i], variable, change);
    if (polynomial_has(system->weight, variable))
        system->weight = polynomial_replace(system->weight, variable, polynomial_of_row(value));
    if (value->at[variable] == 0)
        system->variables &= ~column_bit(variable);
}

/* The column of floor(numerator / divisor), or 0 if there is no room. */
static int floor_column(struct system *system, const struct row *numerator, int64_t divisor)
{
    for (uint64_t rest = system->floors; rest; rest &= rest - 1) {
        int column = first_column(rest);
        const struct row *known = system->definitions[column];
        if (known->at[column] != -divisor || known->at[0] != numerator->at[0] ||
            numerator->at[column])
            continue;
        const struct row *gap = row_sum(1, known, -1, numerator, 0);
        if (gap && gap->used == column_bit(column))
            return column;
    }
    uint64_t free = ~(system->variables | system->floors) & (UINT64_MAX << (1 + system->rank));
    if (!free)
        return 0;
    int column = first_column(free);
    system->floors |= column_bit(column);
    if (system->point)
        system->point[column] = floor_quotient(system_value(system, numerator), number_of(divisor));
    system->definitions[column] = row_sum(1, numerator, -divisor, row_of_column(column), 0);
    system_add_remainder(system, system->definitions[column], divisor);
    return column;
}

/* For a row with one floor, whose entry is 1 or -1: g such that it is floor(g / d). Or NULL. */
static const struct row *unfloored(const struct system *system, const struct row *row, int64_t *d)
{
    uint64_t floors = row->used & system->floors;
    int column = floors ? first_column(floors) : 0;
    if (floors != column_bit(column) || llabs(row->at[column]) != 1)
        return NULL;
    const struct row *definition = system->definitions[column];
    *d = -definition->at[column];
    return row_sum(*d, row, row->at[column], definition, row->at[column] < 0 ? *d - 1 : 0);
}

/*
 * floor(row / divisor), for a row whose variables have multiples of the divisor. What stays in the
 * floor has small entries and the first is positive, so that equal floors mostly share a column.
 */
static struct row *floor_of(struct system *system, const struct row *row, int64_t divisor)
{
    if (!row)
        return NULL;
    struct row *whole = row_new(floor_divide(row->at[0], divisor));
    for (uint64_t rest = row->used; rest; rest &= rest - 1) {
        int column = first_column(rest);
        row_set(whole, column, floor_divide(row->at[column] + (divisor - 1) / 2, divisor));
    }
    struct row *part = row_sum(1, row, -divisor, whole, 0);
    if (!part || !part->used)
        return part ? whole : NULL;
    int64_t inner = 0;
    const struct row *plain = unfloored(system, part, &inner);
    if (plain && inner < LARGEST_ENTRY / divisor)
        return row_sum(1, whole, 1, floor_of(system, plain, inner * divisor), 0);
    /* floor(e / d) = -floor((d - 1 - e) / d) */
    int64_t lead = part->at[first_column(part->used)];
    int64_t way = lead < 0 ? -1 : 1;
    part = row_sum(way, part, 0, part, way < 0 ? divisor - 1 : 0);
    int64_t shared =
        (int64_t)common_divisor(number_of(row_content(part, part->used)), number_of(divisor)).bits;
    for (uint64_t rest = part->used | 1; rest; rest &= rest - 1)
        part->at[first_column(rest)] /= shared;
    int column = floor_column(system, part, divisor / shared);
    return column ? row_sum(1, whole, way, row_of_column(column), 0) : NULL;
}

struct row *system_tightened(struct system *system, const struct row *row)
{
    return floor_of(system, row, row_content(row, system->variables));
}

struct row *system_import(struct system *system, const struct system *from, const struct row *row)
{
    if (!row)
        return NULL;
    struct row *own = row_sum(1, row, 0, row, 0);
    for (uint64_t rest = row->used & from->floors; rest; rest &= rest - 1)
        row_set(own, first_column(rest), 0);
    for (uint64_t rest = row->used & from->floors; rest; rest &= rest - 1) {
        int column = first_column(rest);
        struct row *numerator = scratch_copy(from->definitions[column], 1, 1, sizeof *numerator);
        int64_t divisor = -numerator->at[column];
        row_set(numerator, column, 0);
        own = row_sum(1, own, row->at[column],
                      floor_of(system, system_import(system, from, numerator), divisor), 0);
    }
    return own;
}

/* One step of Euclid's algorithm, which removes a variable once its entry is 1. */
static void solve(struct system *system, const struct row *equality)
{
    if (row_content(equality, system->variables) > 1)
        equality = system_tightened(system, equality);
    system->has_failed |= !equality;
    if (!equality)
        return;
    int variable = row_least_column(equality, system->variables);
    int64_t size = llabs(equality->at[variable]);
    int64_t way = equality->at[variable] < 0 ? 1 : -1;
    struct row *value = row_new(0);
    for (uint64_t rest = equality->used | 1; rest; rest &= rest - 1) {
        int column = first_column(rest);
        row_set(value, column, way * floor_divide(equality->at[column] + size / 2, size));
    }
    row_set(value, variable, size > 1);
    system_replace(system, variable, value);
}

static const struct row *find_equality(const struct system *system)
{
    const struct row *best = NULL;
    int64_t least = 0;
    for (int i = 0; i < system->rows.count && least != 1; i++) {
        const struct row *row = system->rows.items[i];
        if (!row->is_equality || !(row->used & system->variables))
            continue;
        int64_t size = llabs(row->at[row_least_column(row, system->variables)]);
        if (!best || size < least) {
            best = row;
            least = size;
        }
    }
    return best;
}

/* A row of a pair 0 <= d x + f < d, which makes x a floor of the coordinates; or NULL. */
static const struct row *find_remainder(const struct system *system)
{
    for (int i = system->rows.count; i-- > 0;) {
        const struct row *row = system->rows.items[i];
        int64_t divisor = row_content(row, system->variables);
        if (divisor > 1 && slab_width(&system->rows, row) < divisor)
            return row;
    }
    return NULL;
}

void system_settle(struct system *system)
{
    for (int step = 0; system_is_open(system); step++) {
        const struct row *equality = find_equality(system);
        const struct row *remainder = equality ? NULL : find_remainder(system);
        if (equality)
            solve(system, equality);
        else if (remainder)
            system_add_equality(system, system_tightened(system, remainder));
        else
            break;
        system->has_failed |= step > MOST_ROWS;
    }
}

/* The search likes planes better than floors. */
static const struct row *without_floors(const struct system *system, const struct row *row)
{
    int64_t divisor = 0;
    const struct row *plain = unfloored(system, row, &divisor);
    return plain ? without_floors(system, plain) : row;
}

void system_conditions(const struct system *system, struct rows *conditions)
{
    struct system context = {0};
    for (uint64_t rest = system->floors; rest; rest &= rest - 1) {
        const struct row *definition = system->definitions[first_column(rest)];
        system_add_remainder(&context, definition, -definition->at[first_column(rest)]);
    }
    struct rows *all = &context.rows;
    int first = all->count;
    for (int i = 0; i < system->rows.count; i++) {
        const struct row *row = system->rows.items[i];
        for (int way = 1; way >= (row->is_equality ? -1 : 1); way -= 2)
            all->items[all->count++] = without_floors(system, row_sum(way, row, 0, row, 0));
    }
    conditions->count = 0;
    for (int i = all->count; i-- > first;) {
        const struct row *row = rows_remove(all, i);
        if (rows_allow(all, row_opposite(row))) {
            all->items[all->count++] = row;
            conditions->items[conditions->count++] = row;
        }
    }
}

/* Writes a polynomial in the columns in the problem's symbols. `symbols` has those known so far. */
static struct polynomial in_symbols(const struct system *system, struct polynomial p,
                                    struct problem *problem, int *symbols)
{
    for (uint64_t rest = system->floors; rest; rest &= rest - 1) {
        int column = first_column(rest);
        if (symbols[column] || !polynomial_has(p, column))
            continue;
        struct row *numerator = scratch_copy(system->definitions[column], 1, 1, sizeof *numerator);
        struct floor floor = {.divisor = number_of(-numerator->at[column])};
        row_set(numerator, column, 0);
        floor.numerator = in_symbols(system, polynomial_of_row(numerator), problem, symbols);
        symbols[column] = problem_floor(problem, floor);
    }
    return system->floors ? polynomial_renamed(p, symbols) : p;
}

void system_write(const struct system *system, struct problem *problem)
{
    int symbols[MOST_COLUMNS] = {0};
    for (int column = 1; column <= system->rank; column++)
        symbols[column] = column;
    struct rows conditions;
    system_conditions(system, &conditions);
    struct term term = {.literals = scratch_allocate(conditions.count, sizeof *term.literals),
                        .value = in_symbols(system, system->weight, problem, symbols)};
    for (int i = 0; i < conditions.count; i++) {
        struct polynomial affine = polynomial_of_row(row_in_lowest_terms(conditions.items[i]));
        term.literals[term.literal_count++] =
            problem_literal(problem, in_symbols(system, affine, problem, symbols));
    }
    problem_add_term(problem, term, system->denominator, contradicts_last_group(problem, &term));
}
