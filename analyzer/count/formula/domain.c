#include "count/formula/domain.h"

#include "base/hash.h"
#include "count/direct/system.h"
#include "count/search/estimate.h"
#include "count/search/search.h"

#include <stdlib.h>

enum {
    FEW_CELLS = 1500,
    TYPICAL_PLACE = 1 << 24, /* of a processor */
    NEAR = 24,
};

static const int64_t FAR_END = INT64_MAX >> 12;

static int direction_of(struct space *space, struct polynomial slope)
{
    int way = sign(slope.monomials[slope.count - 1].coefficient);
    struct literal rising =
        problem_literal(&space->symbols, polynomial_scale(slope, number_of(way)));
    return way * (1 + rising.condition);
}

/* In lowest terms, and without a floor where that is the same: the search likes planes better. */
struct side side_of(struct space *space, struct polynomial affine)
{
    const struct problem *symbols = &space->symbols;
    number constant = constant_of(affine);
    struct polynomial slope = plus_constant(affine, negated(constant));
    if (slope.count == 0)
        return (struct side){affine, 0};
    number lead = magnitude(slope.monomials[slope.count - 1].coefficient);
    struct quasi lowest = quasi_of(slope, lead);
    constant = floor_quotient(constant, floor_quotient(lead, lowest.denominator));
    affine = plus_constant(lowest.numerator, constant);
    int last = last_symbol(affine);
    if (last <= symbols->rank || symbol_below(affine, last) > symbols->rank ||
        !number_is(lowest.denominator, 1))
        return (struct side){affine, direction_of(space, lowest.numerator)};
    number way = coefficient_of(affine, last);
    number divisor = floor_at(symbols, last).divisor;
    affine = times_plus(affine, divisor, polynomial_scale(remainder_of(symbols, last), way));
    return side_of(space,
                   sign(way) > 0 ? affine : plus_constant(affine, minus(divisor, number_of(1))));
}

struct side side_opposite(struct side side)
{
    return (struct side){times_plus(side.affine, number_of(-1), polynomial_constant(number_of(-1))),
                         -side.direction};
}

struct domain domain_with(struct domain domain, struct side side)
{
    int at = 0;
    while (at < domain.count && domain.sides[at].direction != side.direction)
        at++;
    number room = at < domain.count ? constant_of(domain.sides[at].affine) : number_of(0);
    if ((at < domain.count || !side.direction) && compare(constant_of(side.affine), room) >= 0)
        return domain;
    struct side *sides = scratch_copy(domain.sides, domain.count, domain.count + 1, sizeof *sides);
    sides[at] = side;
    return (struct domain){domain.count + (at == domain.count), sides};
}

struct domain domain_without(struct domain domain, int which)
{
    struct side *sides = scratch_copy(domain.sides, which, domain.count, sizeof *sides);
    for (int i = which + 1; i < domain.count; i++)
        sides[i - 1] = domain.sides[i];
    return (struct domain){domain.count - 1, sides};
}

struct domain domain_of_both(struct domain a, struct domain b)
{
    for (int i = 0; i < b.count; i++)
        a = domain_with(a, b.sides[i]);
    return a;
}

struct domain domain_confined(struct space *space, struct domain domain, struct polynomial affine,
                              struct range range)
{
    struct polynomial room = times_plus(affine, number_of(-1), polynomial_constant(range.high));
    domain = domain_with(domain, side_of(space, plus_constant(affine, negated(range.low))));
    return domain_with(domain, side_of(space, room));
}

struct domain domain_of_processors(struct space *space)
{
    struct domain domain = {0};
    for (int axis = space->size_count; axis < space->symbols.rank; axis++)
        domain = domain_confined(space, domain, polynomial_symbol(1 + axis), space->ranges[axis]);
    for (int i = domain.count; i-- > 0;) {
        if (compare(constant_of(domain.sides[i].affine), number_of(FAR_END)) > 0)
            domain = domain_without(domain, i);
    }
    return domain;
}

struct domain domain_of_term(struct space *space, const struct problem *problem,
                             const struct term *term)
{
    struct domain domain = {0};
    for (int i = 0; i < term->literal_count; i++) {
        struct polynomial affine = literal_affine(problem, term->literals[i]);
        affine = polynomial_copy(imported(&space->symbols, problem, affine));
        domain = domain_with(domain, side_of(space, affine));
    }
    return domain;
}

bool domain_has(const struct space *space, struct domain domain, const number *point)
{
    for (int i = 0; i < domain.count; i++) {
        if (sign(value_at(&space->symbols, domain.sides[i].affine, point)) < 0)
            return false;
    }
    return true;
}

bool face_apart(struct domain a, struct domain b)
{
    for (const struct side *one = a.sides; one < a.sides + a.count; one++) {
        for (const struct side *other = b.sides; other < b.sides + b.count; other++) {
            if (one->direction == -other->direction &&
                sign(plus(constant_of(one->affine), constant_of(other->affine))) < 0)
                return true;
        }
    }
    return false;
}

/* What does not fit in a row is left out, which only adds points. Gives false for no points. */
static bool add_row(struct rows *rows, struct polynomial affine, uint64_t *used)
{
    const struct row *row = last_symbol(affine) < MOST_COLUMNS ? row_of_polynomial(affine) : NULL;
    *used |= row ? row->used : 0;
    return rows_insert(rows, row) != ROW_CONTRADICTS;
}

bool is_plainly_empty(const struct space *space, struct domain domain)
{
    const struct problem *symbols = &space->symbols;
    struct arena mark = scratch_mark();
    struct rows rows;
    rows.count = 0;
    uint64_t used = 0;
    bool may_hold = !face_apart(domain, domain);
    for (int i = 0; i < domain.count && may_hold; i++)
        may_hold = add_row(&rows, domain.sides[i].affine, &used);
    for (int symbol = MOST_COLUMNS - 1; symbol > symbols->rank && may_hold; symbol--) {
        if (!(used & column_bit(symbol)))
            continue;
        struct polynomial remainder = remainder_of(symbols, symbol);
        number most = minus(floor_at(symbols, symbol).divisor, number_of(1));
        may_hold =
            add_row(&rows, remainder, &used) &&
            add_row(&rows, times_plus(remainder, number_of(-1), polynomial_constant(most)), &used);
    }
    may_hold = may_hold && rows_may_hold(&rows, UINT64_MAX, NULL);
    scratch_rewind(mark);
    return !may_hold;
}

bool plainly_implies(const struct space *space, struct domain domain, struct side side)
{
    struct arena mark = scratch_mark();
    bool implies = is_plainly_empty(space, domain_with(domain, side_opposite(side)));
    scratch_rewind(mark);
    return implies;
}

bool is_plainly_fixed(struct space *space, struct domain domain, struct polynomial affine,
                      number value)
{
    struct domain plane =
        domain_confined(space, (struct domain){0}, affine, (struct range){value, value});
    bool is_fixed = true;
    for (int i = plane.count; i-- > 0 && is_fixed;)
        is_fixed = plainly_implies(space, domain, plane.sides[i]);
    return is_fixed;
}

/* Replaces a coordinate that the side fixes, if the domain lies in that side's plane. */
static struct polynomial on_plane(struct space *space, struct domain domain, const number *point,
                                  struct polynomial side, struct polynomial p)
{
    int symbol = last_symbol(side);
    if (symbol > space->symbols.rank || !number_is(value_at(&space->symbols, side, point), 0))
        return p;
    while (symbol && !number_is(magnitude(coefficient_of(side, symbol)), 1))
        symbol = symbol_below(side, symbol);
    if (!symbol || !is_plainly_fixed(space, domain, side, number_of(0)))
        return p;
    return substituted(
        &space->symbols, p, symbol,
        times_plus(side, negated(coefficient_of(side, symbol)), polynomial_symbol(symbol)));
}

/* Takes each floor out of this one's numerator that has a fixed remainder on the domain. */
static struct polynomial unnested(struct space *space, struct domain domain, const number *point,
                                  int symbol)
{
    struct problem *symbols = &space->symbols;
    struct floor floor = floor_at(symbols, symbol);
    if (last_symbol(floor.numerator) <= symbols->rank)
        return polynomial_symbol(symbol);
    struct quasi inside =
        specialized(space, domain, point, quasi_of(floor.numerator, number_of(1)));
    return polynomial_equal(inside.numerator, floor.numerator)
               ? polynomial_symbol(symbol)
               : floor_polynomial(symbols, inside.numerator,
                                  times(inside.denominator, floor.divisor));
}

struct quasi specialized(struct space *space, struct domain domain, const number *point,
                         struct quasi value)
{
    const struct problem *symbols = &space->symbols;
    struct polynomial p = value.numerator;
    for (int i = 0; i < domain.count && last_symbol(p); i++)
        p = on_plane(space, domain, point, domain.sides[i].affine, p);
    for (int axis = 0; axis < symbols->rank && last_symbol(p); axis++) {
        if (compare(magnitude(point[axis]), number_of(NEAR)) < 0)
            p = on_plane(space, domain, point,
                         plus_constant(polynomial_symbol(1 + axis), negated(point[axis])), p);
    }
    value = quasi_of(p, value.denominator);
    for (int symbol = last_symbol(p); symbol > symbols->rank; symbol = symbol_below(p, symbol)) {
        struct polynomial plain = unnested(space, domain, point, symbol);
        if (!polynomial_has(plain, symbol))
            value = quasi_replaced(value, symbol, quasi_of(plain, number_of(1)));
    }
    for (int symbol = last_symbol(value.numerator); symbol > symbols->rank;
         symbol = symbol_below(value.numerator, symbol)) {
        struct polynomial remainder = remainder_of(symbols, symbol);
        number whole = value_at(symbols, polynomial_symbol(symbol), point);
        number rest = value_at(symbols, remainder, point);
        if (compare(magnitude(whole), number_of(NEAR)) < 0 &&
            is_plainly_fixed(space, domain, polynomial_symbol(symbol), whole))
            value = quasi_replaced(value, symbol, quasi_constant(whole));
        else if (is_plainly_fixed(space, domain, remainder, rest))
            value = on_residue_of(symbols, value, symbol, point);
    }
    return value;
}

static struct box box_of(const struct space *space, const struct range *ranges, int rank)
{
    struct box box = {isl_val_list_alloc(space->ctx, rank), isl_val_list_alloc(space->ctx, rank)};
    for (int i = 0; i < rank; i++) {
        box.low = isl_val_list_add(box.low, number_to_val(space->ctx, ranges[i].low));
        box.high = isl_val_list_add(box.high, number_to_val(space->ctx, ranges[i].high));
    }
    return box;
}

static struct range *copy_ranges(const struct space *space)
{
    return scratch_copy(space->ranges, space->range_count, space->range_count,
                        sizeof(struct range));
}

struct box box_at(const struct space *space, const number *point)
{
    struct range *ranges = copy_ranges(space);
    for (int i = 0; i < space->symbols.rank; i++)
        ranges[i] = (struct range){point[i], point[i]};
    return box_of(space, ranges, space->range_count);
}

/* Narrows a range by a side that has only its coordinate. Gives false for any other side. */
static bool narrow(const struct space *space, struct range *ranges, struct polynomial side)
{
    int symbol = last_symbol(side);
    if (symbol == 0 || symbol > space->symbols.rank || symbol_below(side, symbol))
        return false;
    struct range *range = &ranges[symbol - 1];
    if (sign(coefficient_of(side, symbol)) > 0)
        range->low = greater(range->low, negated(constant_of(side)));
    else
        range->high = lesser(range->high, constant_of(side));
    return true;
}

/* The terms of `sum + more`, times some factor. They hold only where all the literals do. */
static struct problem restricted(const struct problem *sum, struct quasi more,
                                 const struct literal *literals, int count)
{
    struct problem both = *sum;
    number shared = common_divisor(sum->denominator, more.denominator);
    number factor = floor_quotient(more.denominator, shared);
    both.denominator = number_of(1);
    both.terms = scratch_copy(sum->terms, sum->term_count, ++both.term_count, sizeof *both.terms);
    for (int i = 0; i < sum->term_count; i++)
        both.terms[i].value = polynomial_scale(both.terms[i].value, factor);
    both.terms[sum->term_count] = (struct term){
        .value = polynomial_scale(more.numerator, floor_quotient(sum->denominator, shared)),
        .group = -1};
    for (struct term *term = both.terms; count && term < both.terms + both.term_count; term++) {
        term->literals = scratch_copy(term->literals, term->literal_count,
                                      term->literal_count + count, sizeof *literals);
        for (int i = 0; i < count; i++)
            term->literals[term->literal_count++] = literals[i];
    }
    return both;
}

/* Searches `sum + more` on the domain, within the ranges. Only `more` alone can be harmless. */
static isl_bool search_on(const struct space *space, struct problem *sum, struct domain domain,
                          struct quasi more, struct range *ranges, struct search_goal goal,
                          const number **at)
{
    struct arena mark = scratch_mark();
    struct polynomial *cuts = scratch_allocate(domain.count, sizeof *cuts);
    struct literal *literals = scratch_allocate(domain.count, sizeof *literals);
    int literal_count = 0;
    for (const struct side *side = domain.sides; side < domain.sides + domain.count; side++) {
        if (narrow(space, ranges, side->affine))
            continue;
        cuts[goal.cut_count++] = imported(sum, &space->symbols, side->affine);
        if (last_symbol(side->affine) > space->symbols.rank)
            literals[literal_count++] = problem_literal(sum, cuts[goal.cut_count - 1]);
    }
    goal.cuts = cuts;
    more.numerator = imported(sum, &space->symbols, more.numerator);
    struct problem both = restricted(sum, more, literals, literal_count);
    goal.harmless = goal.harmless ? &both.terms[sum->term_count].value : NULL;
    isl_bool found = sum->overflowed ? isl_bool_error : isl_bool_true;
    for (int i = 0; i < space->symbols.rank; i++)
        found = sign(range_width(ranges[i])) < 0 ? isl_bool_false : found;
    struct box box = box_of(space, ranges, sum->rank);
    isl_val_list *point = NULL;
    isl_val *value = NULL;
    if (found == isl_bool_true)
        found = search(&both, box.low, box.high, goal, &point, &value);
    scratch_rewind(mark);
    if (point && at) {
        number *coordinates = scratch_allocate(sum->rank, sizeof *coordinates);
        for (int i = 0; i < sum->rank; i++)
            coordinates[i] = number_from_val(isl_val_list_get_at(point, i));
        *at = coordinates;
    }
    isl_val_list_free(point);
    isl_val_free(value);
    box_free(box);
    return found;
}

isl_bool sum_exceeds(struct space *space, struct problem *sum, struct domain domain,
                     struct ceiling ceiling, const number **at)
{
    struct quasi less = quasi_scaled(ceiling.value, number_of(-1), number_of(1));
    struct search_goal goal = {.is_any = true,
                               .most_cells = ceiling.most_cells,
                               .harmless = ceiling.is_never_negative ? &less.numerator : NULL};
    return search_on(space, sum, domain, less, copy_ranges(space), goal, at);
}

static isl_bool search_value(const struct space *space, struct domain domain, struct polynomial p,
                             struct range *ranges, struct search_goal goal, const number **at)
{
    struct problem none = problem_new(space->symbols.rank);
    isl_bool found =
        search_on(space, &none, domain, (struct quasi){p, number_of(1)}, ranges, goal, at);
    problem_free(&none);
    return found;
}

isl_bool is_ever_positive(struct space *space, struct domain domain, struct quasi value,
                          const number **at)
{
    struct polynomial p = value.numerator;
    if (polynomial_degree(p) <= 1) {
        domain = domain_with(domain, side_of(space, plus_constant(p, number_of(-1))));
        if (is_plainly_empty(space, domain))
            return isl_bool_false;
        p = polynomial_constant(number_of(1));
    }
    return search_value(space, domain, p, copy_ranges(space),
                        (struct search_goal){.is_any = true, .most_cells = FEW_CELLS}, at);
}

bool is_empty(struct space *space, struct domain domain)
{
    return is_ever_positive(space, domain, quasi_constant(number_of(1)), NULL) == isl_bool_false;
}

bool find_greatest(struct space *space, struct domain domain, const number *point,
                   struct polynomial p, number *greatest)
{
    struct polynomial rise = plus_constant(p, negated(value_at(&space->symbols, p, point)));
    isl_bool rises = rise.count == 0
                         ? isl_bool_false
                         : search_value(space, domain, rise, copy_ranges(space),
                                        (struct search_goal){.most_cells = FEW_CELLS}, &point);
    *greatest = value_at(&space->symbols, p, point);
    return rises != isl_bool_error;
}

/* What the sides leave of the ranges, with the floors taken for fractions. */
static struct region region_of(const struct space *space, struct domain domain,
                               struct range *ranges)
{
    struct region region = region_point(1 + problem_symbol_count(&space->symbols));
    bool *is_used = scratch_allocate(domain.count, sizeof *is_used);
    for (int i = 0; i < domain.count; i++)
        is_used[i] = narrow(space, ranges, domain.sides[i].affine);
    for (int i = 0; i < space->symbols.rank && !region.is_empty; i++) {
        region.is_empty = sign(range_width(ranges[i])) < 0 || i == MOST_COORDINATES;
        if (region.is_empty)
            break;
        region_extend(&region, ranges[i]);
        region.tracked[1 + i] = form_coordinate(region.rank, i);
    }
    for (int i = 0; i < domain.count; i++) {
        if (!is_used[i])
            estimate_cut(&space->symbols, &region, domain.sides[i].affine);
    }
    return region;
}

/* A mean of the region's vertices, with random weights. */
static const number *inner_point(const struct space *space, const struct region *region, int seed)
{
    uint64_t random = (uint64_t)seed;
    number *mean = form_new(region->rank);
    mean[0] = number_of(1);
    for (int i = 0; i < region->factor_count; i++) {
        const struct polytope *shape = &region->factors[i].shape;
        number *sum = form_new(shape->rank);
        for (const struct vertex *vertex = shape->vertices;
             vertex < shape->vertices + shape->vertex_count; vertex++) {
            int64_t root = 64 + (int64_t)((random = hash_number(random)) % 256);
            number weight = number_of(root * root * root);
            for (int j = 0; j <= shape->rank; j++)
                sum[j] = plus(sum[j], floor_quotient(times(weight, vertex->at[j]), vertex->at[0]));
        }
        for (int j = 0; j < shape->rank; j++)
            mean[1 + region->factors[i].axes[j]] = nearest_quotient(sum[1 + j], sum[0]);
    }
    number *point = scratch_allocate(space->symbols.rank, sizeof *point);
    for (int i = 0; i < space->symbols.rank; i++)
        point[i] = form_value(region->rank, region->tracked[1 + i], mean);
    return point;
}

static struct range within(struct range range, number middle, int64_t reach)
{
    return (struct range){greater(range.low, minus(middle, number_of(reach))),
                          lesser(range.high, plus(middle, number_of(reach)))};
}

isl_bool find_typical_point(struct space *space, struct domain domain, int seed,
                            const number **point)
{
    struct polynomial one = polynomial_constant(number_of(1));
    struct search_goal any = {.is_any = true};
    struct range *ranges = copy_ranges(space);
    for (int i = 0; i < space->symbols.rank; i++)
        ranges[i] =
            within(ranges[i], number_of(0), i < space->size_count ? TYPICAL_SIZE : TYPICAL_PLACE);
    struct region region = region_of(space, domain, ranges);
    if (region_settle(&region)) {
        *point = inner_point(space, &region, seed);
        if (domain_has(space, domain, *point))
            return isl_bool_true;
        for (int i = 0; i < space->symbols.rank; i++)
            ranges[i] = within(ranges[i], (*point)[i], NEAR);
        if (search_value(space, domain, one, ranges, any, point) == isl_bool_true)
            return isl_bool_true;
    }
    return search_value(space, domain, one, copy_ranges(space), any, point);
}
