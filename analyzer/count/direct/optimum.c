#include "count/direct/optimum.h"

#include <stdlib.h>

enum {
    MOST_LAYERS = 32
};

/*
 * Whether some integer lies between a lower and an upper bound wherever the rows hold. That is so
 * if either is whole, or if they are far enough apart (Pugh's dark shadow).
 */
static bool has_integer_between(const struct rows *rows, const struct row *lower,
                                const struct row *upper, int variable)
{
    int64_t a = lower->at[variable];
    int64_t b = -upper->at[variable];
    if (a == 1 || b == 1)
        return true;
    const struct row *too_near = row_sum(-b, lower, -a, upper, 0);
    return a <= INT32_MAX && b <= INT32_MAX &&
           !rows_allow(rows, row_sum(1, too_near, 0, too_near, (a - 1) * (b - 1) - 1));
}

static bool is_steep_both_ways(const struct rows *rows, int variable)
{
    bool is_steep[2] = {false};
    for (int i = 0; i < rows->count; i++)
        is_steep[rows->items[i]->at[variable] < 0] |= llabs(rows->items[i]->at[variable]) > 1;
    return is_steep[0] && is_steep[1];
}

/* Fourier and Motzkin's step. Gives NULL if it might add points. The column stays taken. */
static struct system *without_variable(const struct system *system, int variable)
{
    struct system *own = system_copy(system);
    bool is_steep = is_steep_both_ways(&own->rows, variable);
    if (is_steep)
        rows_drop_implied(&own->rows, column_bit(variable), 1);
    struct rows bounds;
    rows_take(&own->rows, variable, &bounds);
    for (int i = 0; is_steep && i < bounds.count; i++) {
        bounds.items[i] = system_tightened(own, bounds.items[i]);
        if (!bounds.items[i])
            return NULL;
    }
    for (int i = 0; i < bounds.count * bounds.count; i++) {
        const struct row *lower = bounds.items[i / bounds.count];
        const struct row *upper = bounds.items[i % bounds.count];
        if (lower->at[variable] < 0 || upper->at[variable] > 0)
            continue;
        system_add(own, row_without(lower, upper, variable));
        if (system_is_open(own) && !has_integer_between(&own->rows, lower, upper, variable))
            return NULL;
    }
    return own;
}

static int cheapest_variable(const struct rows *rows, uint64_t variables)
{
    int best = 0;
    int least = 0;
    for (; variables; variables &= variables - 1) {
        int variable = first_column(variables);
        int sides[2] = {0};
        for (int i = 0; i < rows->count; i++)
            sides[rows->items[i]->at[variable] < 0] += rows->items[i]->at[variable] != 0;
        int cost = sides[0] * sides[1] + (is_steep_both_ways(rows, variable) ? MOST_ROWS : 0);
        if (!best || cost < least) {
            best = variable;
            least = cost;
        }
    }
    return best;
}

static bool has_equality(const struct system *system)
{
    bool has = false;
    for (int i = 0; i < system->rows.count; i++)
        has |=
            system->rows.items[i]->is_equality && system->rows.items[i]->used & system->variables;
    return has;
}

/* Projects the variables out, but stops at an equality, which is for `system_settle`. */
static struct system *shadow_of(const struct system *system, uint64_t variables)
{
    struct system *shadow = system_copy(system);
    uint64_t untried = variables;
    while (untried && system_is_open(shadow) && !has_equality(shadow)) {
        int variable = cheapest_variable(&shadow->rows, untried);
        struct system *next = without_variable(shadow, variable);
        shadow = next ? next : shadow;
        variables &= next ? ~column_bit(variable) : UINT64_MAX;
        untried = next ? variables : untried & ~column_bit(variable);
    }
    shadow->has_failed |= variables && system_is_open(shadow) && !has_equality(shadow);
    return shadow;
}

/* The first tracked form that has a variable, or -1. */
static int open_level(struct system *system)
{
    for (int level = 0; level < system->tracked_count && !system->has_failed; level++) {
        system->has_failed = !system->tracked[level];
        if (system->tracked[level] && system->tracked[level]->used & system->variables)
            return level;
    }
    return -1;
}

static void reverse(struct system *system, int variable)
{
    const struct row *column = row_of_column(variable);
    system_replace(system, variable, row_sum(-1, column, 0, column, 0));
}

/*
 * A variable of the goal whose way up is barred only by rows without other variables, made to rise
 * with it; or 0. At the maximum it is at the least of those bounds, whatever the others are.
 */
static int free_riser(struct system *system, const struct row *goal)
{
    for (uint64_t rest = goal->used & system->variables; rest; rest &= rest - 1) {
        int variable = first_column(rest);
        bool is_free = true;
        for (int i = 0; i < system->rows.count; i++) {
            const struct row *row = system->rows.items[i];
            if (row->at[variable] != 0 && (row->at[variable] < 0) != (goal->at[variable] < 0))
                is_free &= (row->used & system->variables) == column_bit(variable);
        }
        if (is_free && goal->at[variable] < 0)
            reverse(system, variable);
        if (is_free)
            return variable;
    }
    return 0;
}

/*
 * Changes the `movable` variables so that the row has only one of them, with a positive entry, and
 * as little of the others as it can. Gives that variable, or 0 if there is none.
 */
static int align(struct system *system, const struct row *row, uint64_t movable)
{
    int variable = 0;
    for (uint64_t own = movable; row && own != column_bit(variable) && (row->used & movable);) {
        own = row->used & movable;
        variable = row_least_column(row, movable);
        int64_t size = llabs(row->at[variable]);
        int64_t way = row->at[variable] / size;
        struct row *value = row_new(0);
        for (uint64_t rest = row->used & system->variables; rest; rest &= rest - 1)
            row_set(value, first_column(rest), -way * (row->at[first_column(rest)] / size));
        row_set(value, variable, way);
        system_replace(system, variable, value);
        row = row_sum(1, row, row->at[variable], row_sum(1, value, -1, row_of_column(variable), 0),
                      0);
    }
    system->has_failed |= !row;
    return variable;
}

/* Makes variables of as many rows as it can. Solving equalities hides even the sides of a box. */
static void straighten(struct system *system)
{
    uint64_t movable = system->variables;
    for (int i = 0; i < system->rows.count && system_is_open(system); i++) {
        if (system->rows.items[i]->used & movable) {
            movable &= ~column_bit(align(system, system->rows.items[i], movable));
            i = -1;
        }
    }
}

/*
 * One of the `others` that is a floor of the variable and the coordinates, made to rise with it; or
 * 0. Where the variable is greatest, so is that floor, which can thus be maximized first.
 */
static int rising_floor(struct system *system, int variable, uint64_t others)
{
    const struct rows *rows = &system->rows;
    for (int i = 0; i < rows->count; i++) {
        const struct row *a = rows->items[i];
        int floor = a->used & others ? first_column(a->used & others) : 0;
        if (!floor || (a->used & system->variables) != (column_bit(variable) | column_bit(floor)) ||
            slab_width(rows, a) >= llabs(a->at[floor]))
            continue;
        if ((a->at[variable] < 0) == (a->at[floor] < 0))
            reverse(system, floor);
        return floor;
    }
    return 0;
}

/* The shadow on `*variable`, which becomes a floor of itself if only that has an exact one. */
static struct system *shadow_on(struct system *system, int *variable)
{
    for (uint64_t others = system->variables;;) {
        others &= ~column_bit(*variable);
        struct system *shadow = shadow_of(system, system->variables & ~column_bit(*variable));
        int floor = shadow->has_failed && *variable ? rising_floor(system, *variable, others) : 0;
        if (!floor)
            return shadow;
        *variable = floor;
    }
}

static void maximize(struct cases *cases, struct system *system, bool is_feasible);

static void add_rows(struct system *system, const struct rows *rows, uint64_t columns)
{
    for (int i = 0; i < rows->count; i++) {
        if (rows->items[i]->used & columns)
            system_add(system, rows->items[i]);
    }
}

/* A case for each upper bound that the shadow gives the variable, where that is the least. */
static void take_least_bound(struct cases *cases, const struct system *system,
                             struct system *shadow, int variable, bool is_feasible)
{
    rows_drop_implied(&shadow->rows, column_bit(variable), 1);
    struct rows uppers = {0};
    for (int i = 0; i < shadow->rows.count; i++) {
        if (shadow->rows.items[i]->at[variable] < 0)
            uppers.items[uppers.count++] = shadow->rows.items[i];
    }
    shadow->has_failed |= uppers.count == 0;
    for (int i = 0; cases_go_on(cases, shadow) && i < uppers.count; i++) {
        struct system *own = system_copy(shadow);
        for (int j = 0; j < i; j++)
            system_add(own,
                       row_opposite(row_no_looser(uppers.items[j], uppers.items[i], variable)));
        for (int j = i + 1; j < uppers.count; j++)
            system_add(own, row_no_looser(uppers.items[i], uppers.items[j], variable));
        add_rows(own, &system->rows, system->variables & ~column_bit(variable));
        system_add_equality(own, system_tightened(own, uppers.items[i]));
        maximize(cases, own, is_feasible);
    }
}

static bool take_free_riser(struct cases *cases, struct system *system, bool is_feasible)
{
    int level = open_level(system);
    int variable = level < 0 ? 0 : free_riser(system, system->tracked[level]);
    if (variable)
        take_least_bound(cases, system, system_copy(system), variable, is_feasible);
    return variable;
}

static void add_without_variables(struct cases *cases, struct system *system)
{
    for (int i = system->rows.count; i-- > 0;) {
        if (system->rows.items[i]->used & system->variables)
            rows_remove(&system->rows, i);
    }
    system->variables = 0;
    if (rows_may_hold(&system->rows, UINT64_MAX, NULL))
        cases_add(cases, system);
}

/* A row that takes few values, `*layers`, and ties variables of which one is steep; or NULL. */
static const struct row *thinnest_slab(const struct system *system, int64_t *layers)
{
    const struct rows *rows = &system->rows;
    const struct row *thinnest = NULL;
    for (int i = 0; i < rows->count; i++) {
        const struct row *a = rows->items[i];
        int64_t width = slab_width(rows, a);
        bool is_steep = false;
        for (uint64_t rest = a->used & system->variables; rest; rest &= rest - 1)
            is_steep |= is_steep_both_ways(rows, first_column(rest));
        if (is_steep && width < *layers) {
            thinnest = a;
            *layers = width + 1;
        }
    }
    return thinnest;
}

/* The last resort: the greatest of the maxima on a slab's layers, which have a variable less. */
static void take_layers(struct cases *cases, struct system *system)
{
    int64_t layers = MOST_LAYERS;
    const struct row *slab = thinnest_slab(system, &layers);
    struct cases all = cases_like(cases);
    system->has_failed |= !slab;
    for (int64_t layer = 0; cases_go_on(cases, system) && layer < layers; layer++) {
        struct system *own = system_copy(system);
        system_add_equality(own, row_sum(1, slab, 0, slab, -layer));
        optimum_include(&all, own);
    }
    cases_add_all(cases, &all);
}

/* `is_feasible` if there is a point wherever the rows without variables hold. */
static void maximize(struct cases *cases, struct system *system, bool is_feasible)
{
    system_settle(system);
    --*cases->steps_left;
    if (!cases_go_on(cases, system) || !rows_may_hold(&system->rows, UINT64_MAX, NULL))
        return;
    if (take_free_riser(cases, system, is_feasible))
        return;
    int level = open_level(system);
    if (level < 0 && !is_feasible)
        straighten(system);
    int variable = level < 0 ? 0 : align(system, system->tracked[level], system->variables);
    struct system *shadow = !variable && is_feasible ? system : shadow_on(system, &variable);
    if (shadow->is_empty)
        return;
    if (shadow->has_failed) {
        straighten(system);
        if (!take_free_riser(cases, system, is_feasible))
            take_layers(cases, system);
    } else if (has_equality(shadow)) {
        add_rows(shadow, &system->rows, system->variables);
        maximize(cases, shadow, is_feasible);
    } else if (variable) {
        take_least_bound(cases, system, shadow, variable, true);
    } else {
        add_without_variables(cases, shadow);
    }
}

void optimum_include(struct cases *cases, const struct system *system)
{
    struct cases own = cases_like(cases);
    maximize(&own, system_copy(system), false);
    *cases = cases_greater(cases, &own);
}
