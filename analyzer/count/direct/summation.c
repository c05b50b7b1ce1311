#include "count/direct/summation.h"

#include <stdlib.h>

enum {
    MOST_MONOMIALS = 200, /* of a weight that is summed further */
    MOST_LAYERS = 3,
    RESIDUE_COST = 600, /* more than any choice among bounds */
};

/* They are tried in this order. The later ones give many terms, but sooner than barvinok. */
static const struct method {
    int most_cases;
    int most_residues;
    bool starts_with_floors; /* it takes residues until no variable is a floor of others */
} METHODS[] = {{600, 8, false}, {4000, 32, false}, {4000, 128, true}};

struct summation {
    struct problem *problem;
    struct method method;
    int case_count;
    bool has_failed;
};

static void sum_case(struct summation *summation, struct system *system);

/* Sums a copy of the system, in which `row` is added and the one at `replaced`, unless -1, is not.
 */
static void sum_with(struct summation *summation, const struct system *system, int replaced,
                     const struct row *row)
{
    struct arena mark = scratch_mark();
    struct system *own = system_copy(system);
    if (replaced >= 0)
        rows_remove(&own->rows, replaced);
    system_add(own, row);
    sum_case(summation, own);
    scratch_rewind(mark);
}

static void sum_replaced(struct summation *summation, const struct system *system, int variable,
                         const struct row *value)
{
    struct arena mark = scratch_mark();
    struct system *own = system_copy(system);
    system_replace(own, variable, value);
    sum_case(summation, own);
    scratch_rewind(mark);
}

/* What keeps a variable from being summed at once. */
struct obstacles {
    int64_t cost;
    int other;       /* a variable whose entry in some row is no multiple of this one's; or 0 */
    int64_t modulus; /* of the residues of `other` that mend that */
    int64_t period;  /* the greatest such modulus that is still to come */
};

static struct obstacles obstacles_of(const struct system *system, int variable)
{
    struct obstacles found = {0};
    int sides[2] = {0};
    for (int i = 0; i < system->rows.count; i++) {
        const struct row *row = system->rows.items[i];
        int64_t size = llabs(row->at[variable]);
        sides[row->at[variable] < 0] += size != 0;
        found.cost += size > 1;
        for (uint64_t rest = size > 1 ? row->used & system->variables : 0; rest; rest &= rest - 1) {
            int64_t modulus = size / row_content(row, column_bit(variable) | (rest & -rest));
            if (modulus > 1) {
                found.cost += (modulus < INT32_MAX ? modulus : INT32_MAX) * RESIDUE_COST;
                found.other = first_column(rest);
                found.modulus = modulus;
                found.period = modulus > found.period ? modulus : found.period;
            }
        }
    }
    found.cost += (int64_t)2 * sides[0] * sides[1];
    return found;
}

static int easiest_variable(const struct system *system, struct obstacles *least)
{
    int best = 0;
    for (uint64_t rest = system->variables; rest; rest &= rest - 1) {
        struct obstacles own = obstacles_of(system, first_column(rest));
        if (!best || own.cost < least->cost) {
            best = first_column(rest);
            *least = own;
        }
    }
    return best;
}

static bool are_rivals(const struct system *system, int variable, int a, int b)
{
    int64_t own = system->rows.items[a]->at[variable];
    int64_t other = system->rows.items[b]->at[variable];
    return a != b && own != 0 && other != 0 && (own < 0) == (other < 0);
}

/* Removes a bound of the variable that is nowhere tighter than another. */
static bool drop_loose_bound(struct system *system, int variable)
{
    for (int a = 0; a < system->rows.count; a++) {
        for (int b = 0; system->rows.items[a]->at[variable] && b < system->rows.count; b++) {
            if (!are_rivals(system, variable, a, b))
                continue;
            const struct row *order =
                row_no_looser(system->rows.items[a], system->rows.items[b], variable);
            if (!rows_allow(&system->rows, row_opposite(order))) {
                rows_remove(&system->rows, b);
                system_add(system, order);
                return true;
            }
        }
    }
    return false;
}

/* Sums the two cases of which of two bounds is the tighter. Gives false if no side has two. */
static bool split_bounds(struct summation *summation, const struct system *system, int variable)
{
    for (int a = 0; a < system->rows.count; a++) {
        for (int b = 0; b < a; b++) {
            if (are_rivals(system, variable, a, b)) {
                const struct row *order =
                    row_no_looser(system->rows.items[a], system->rows.items[b], variable);
                sum_with(summation, system, b, order);
                sum_with(summation, system, a, row_opposite(order));
                return true;
            }
        }
    }
    return false;
}

static void split_residues(struct summation *summation, const struct system *system,
                           struct obstacles obstacles)
{
    const struct row *other = row_of_column(obstacles.other);
    summation->has_failed |= obstacles.period > summation->method.most_residues;
    for (int64_t residue = 0; residue < obstacles.modulus && !summation->has_failed; residue++)
        sum_replaced(summation, system, obstacles.other,
                     row_sum(obstacles.modulus, other, 0, other, residue));
}

/* Newton's formula: the k-th difference at `low`, times `count` choose k + 1, for each k. */
static void sum_weight(struct system *system, int variable, struct polynomial low,
                       struct polynomial count)
{
    struct polynomial sum = {0};
    struct polynomial falling = count;
    struct polynomial difference = system->weight;
    for (int k = 0; difference.count > 0; k++) {
        if (k > 0) {
            struct polynomial next = polynomial_add(count, polynomial_constant(number_of(-k)));
            falling = polynomial_multiply(falling, next);
        }
        sum = polynomial_add(
            polynomial_scale(sum, number_of(k + 1)),
            polynomial_multiply(polynomial_replace(difference, variable, low), falling));
        system->denominator = times(system->denominator, number_of(k + 1));
        difference = polynomial_add(polynomial_shift(difference, variable, number_of(1)),
                                    polynomial_scale(difference, number_of(-1)));
    }
    system->weight = polynomial_reduce(sum, &system->denominator);
}

/*
 * The number of values that the variable can take, if it is better to take them one by one; or 0.
 * A count that only changes by residues would give the weight a degree too many.
 */
static int few_layers(const struct system *system, const struct row *width)
{
    int most = !width->used ? 0 : width->used & system->floors ? MOST_LAYERS : 1;
    int layers = 0;
    while (most > 0 && !rows_allow(&system->rows, row_sum(1, width, 0, width, -most)))
        layers = most--;
    return layers;
}

/* For a variable with at most one bound on each side. Gives false if nothing is left to do. */
static bool sum_variable(struct summation *summation, struct system *system, int variable)
{
    const struct row *bounds[2] = {0};
    for (int i = 0; i < system->rows.count; i++) {
        if (system->rows.items[i]->at[variable])
            bounds[system->rows.items[i]->at[variable] < 0] = system->rows.items[i];
    }
    /* Where the bounds are in order but have no integer between them, the sum comes out as 0. */
    const struct row *in_order = bounds[1] ? row_without(bounds[0], bounds[1], variable) : NULL;
    for (int side = 0; side < 2 && in_order; side++) {
        if (llabs(bounds[side]->at[variable]) > 1)
            bounds[side] = system_tightened(system, bounds[side]);
    }
    const struct row *low = row_sum(1, row_of_column(variable), -1, bounds[0], 0);
    const struct row *width = row_sum(1, bounds[0], 1, bounds[1], 0);
    if (!in_order || !low || !width || polynomial_degree(system->weight) == MOST_FACTORS ||
        system->weight.count > MOST_MONOMIALS) {
        summation->has_failed = true;
        return false;
    }
    int layers = few_layers(system, width);
    for (int layer = 0; layer < layers; layer++)
        sum_replaced(summation, system, variable, row_sum(1, low, 0, low, layer));
    if (layers > 0)
        return false;
    for (int i = system->rows.count; i-- > 0;) {
        if (system->rows.items[i]->at[variable])
            rows_remove(&system->rows, i);
    }
    system_add(system, in_order);
    system->variables &= ~column_bit(variable);
    sum_weight(system, variable, polynomial_of_row(low),
               polynomial_add(polynomial_of_row(width), polynomial_constant(number_of(1))));
    return true;
}

/* Makes `fewest` the residues of the row's variable that has the shortest period in it. */
static void note_periods(struct obstacles *fewest, const struct row *row, uint64_t variables,
                         int64_t width)
{
    int floor = 0;
    for (uint64_t rest = variables; rest; rest &= rest - 1)
        floor = !floor || llabs(row->at[first_column(rest)]) > llabs(row->at[floor])
                    ? first_column(rest)
                    : floor;
    int64_t divisor = llabs(row->at[floor]);
    for (uint64_t rest = width < divisor ? variables : 0; rest; rest &= rest - 1) {
        int64_t period = divisor / row_content(row, column_bit(floor) | (rest & -rest));
        if (period > 1 && (!fewest->other || period < fewest->period))
            *fewest = (struct obstacles){.other = first_column(rest), .period = period};
    }
}

/* The fewest residues that simplify a pair of rows which makes a variable a floor of others. */
static struct obstacles within_floors(const struct system *system)
{
    const struct rows *rows = &system->rows;
    struct obstacles fewest = {0};
    for (int i = 0; i < rows->count; i++) {
        const struct row *row = rows->items[i];
        if (row->used & system->variables)
            note_periods(&fewest, row, row->used & system->variables, slab_width(rows, row));
    }
    for (fewest.modulus = 2; fewest.period % fewest.modulus != 0 && fewest.modulus < INT8_MAX;)
        fewest.modulus++;
    return fewest;
}

/* Makes the system simpler, or else sums its cases and gives false. */
static bool advance(struct summation *summation, struct system *system)
{
    struct obstacles obstacles =
        summation->method.starts_with_floors ? within_floors(system) : (struct obstacles){0};
    if (obstacles.other) {
        split_residues(summation, system, obstacles);
        return false;
    }
    int variable = easiest_variable(system, &obstacles);
    uint64_t steep = obstacles.other ? system->variables : column_bit(variable);
    if (rows_drop_implied(&system->rows, steep, 2))
        return true;
    if (obstacles.other) {
        split_residues(summation, system, obstacles);
        return false;
    }
    if (drop_loose_bound(system, variable))
        return true;
    return !split_bounds(summation, system, variable) && sum_variable(summation, system, variable);
}

static void sum_case(struct summation *summation, struct system *system)
{
    summation->has_failed |= ++summation->case_count > summation->method.most_cases;
    system_settle(system);
    if (summation->has_failed ||
        (system_is_open(system) && !rows_may_hold(&system->rows, UINT64_MAX, NULL)))
        return;
    for (; system_is_open(system) && system->variables; system_settle(system)) {
        if (!advance(summation, system))
            return;
    }
    system->has_failed |= !system_may_be_written(system);
    summation->has_failed |= system->has_failed;
    if (system_is_open(system) && rows_may_hold(&system->rows, UINT64_MAX, NULL))
        system_write(system, summation->problem);
}

static bool try_summation(const struct system *system, struct problem *problem,
                          struct method method)
{
    struct summation summation = {.problem = problem, .method = method};
    int before = problem->term_count;
    struct arena mark = scratch_mark();
    struct system own = *system;
    own.tracked_count = 0;
    sum_case(&summation, &own);
    scratch_rewind(mark);
    if (summation.has_failed)
        problem->term_count = before;
    return !summation.has_failed;
}

bool summation_add(const struct system *system, struct problem *problem, bool wants_few_terms)
{
    /* barvinok is quick without coordinates. */
    size_t count = system->rank == 0 || wants_few_terms ? 1 : COUNT_OF(METHODS);
    for (size_t i = 0; i < count; i++) {
        if (try_summation(system, problem, METHODS[i]))
            return true;
    }
    return false;
}
