#include "count/search/polynomial.h"

#include "base/effort.h"

#include <stdlib.h>
#include <string.h>

static int compare_factors(const void *a, const void *b)
{
    const uint16_t *left = ((const struct monomial *)a)->factors;
    const uint16_t *right = ((const struct monomial *)b)->factors;
    int i = 0;
    while (i < MOST_FACTORS - 1 && left[i] && left[i] == right[i])
        i++;
    return left[i] - right[i];
}

/* Adds up the neighbours with equal factors in a sorted array, and drops zeros. */
static struct polynomial collected(struct monomial *monomials, int count)
{
    int kept = 0;
    for (int i = 0; i < count;) {
        struct monomial sum = monomials[i++];
        for (; i < count && compare_factors(&sum, &monomials[i]) == 0; i++)
            sum.coefficient = plus(sum.coefficient, monomials[i].coefficient);
        if (!number_is(sum.coefficient, 0))
            monomials[kept++] = sum;
    }
    effort_spend(1 + (uint64_t)count);
    return (struct polynomial){kept, monomials};
}

static struct polynomial single(struct monomial monomial)
{
    return collected(scratch_copy(&monomial, 1, 1, sizeof monomial), 1);
}

struct polynomial polynomial_constant(number value)
{
    return single((struct monomial){value, {0}});
}

struct polynomial polynomial_symbol(int symbol)
{
    return single((struct monomial){number_of(1), {(uint16_t)symbol}});
}

struct polynomial polynomial_from_form(int rank, form a)
{
    struct monomial *monomials = scratch_allocate(rank + 1, sizeof *monomials);
    for (int i = 0; i <= rank; i++)
        monomials[i] = (struct monomial){a[i], {(uint16_t)i}};
    return collected(monomials, rank + 1);
}

static bool is_affine(const struct monomial *monomial, int rank)
{
    return monomial->factors[0] <= rank && !monomial->factors[1];
}

form polynomial_affine_part(struct polynomial p, int rank)
{
    number *result = form_new(rank);
    for (int i = 0; i < p.count; i++) {
        if (is_affine(&p.monomials[i], rank))
            result[p.monomials[i].factors[0]] = p.monomials[i].coefficient;
    }
    return result;
}

struct polynomial polynomial_add(struct polynomial a, struct polynomial b)
{
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    struct monomial *merged = scratch_allocate(a.count + b.count, sizeof *merged);
    for (int i = 0, j = 0; i + j < a.count + b.count;) {
        bool from_a =
            j == b.count || (i < a.count && compare_factors(&a.monomials[i], &b.monomials[j]) < 0);
        merged[i + j] = from_a ? a.monomials[i] : b.monomials[j];
        i += from_a;
        j += !from_a;
    }
    return collected(merged, a.count + b.count);
}

struct polynomial polynomial_scale(struct polynomial p, number factor)
{
    if (number_is(factor, 1))
        return p;
    struct monomial *monomials = scratch_copy(p.monomials, p.count, p.count, sizeof *monomials);
    for (int i = 0; i < p.count; i++)
        monomials[i].coefficient = times(monomials[i].coefficient, factor);
    return (struct polynomial){number_is(factor, 0) ? 0 : p.count, monomials};
}

static struct monomial product(const struct monomial *a, const struct monomial *b)
{
    struct monomial result = {times(a->coefficient, b->coefficient), {0}};
    for (int i = 0, j = 0; i + j < MOST_FACTORS && (a->factors[i] || b->factors[j]);) {
        bool from_a = a->factors[i] >= b->factors[j];
        result.factors[i + j] = from_a ? a->factors[i] : b->factors[j];
        i += from_a;
        j += !from_a;
    }
    return result;
}

/* Multiplying by one monomial keeps the order, so the rows only need merging. */
struct polynomial polynomial_multiply(struct polynomial a, struct polynomial b)
{
    struct polynomial sum = {0};
    for (int j = 0; j < b.count; j++) {
        struct monomial *row = scratch_allocate(a.count, sizeof *row);
        for (int i = 0; i < a.count; i++)
            row[i] = product(&a.monomials[i], &b.monomials[j]);
        sum = polynomial_add(sum, (struct polynomial){a.count, row});
    }
    return sum;
}

/* Horner's rule on the monomials, which all have the same first `depth` factors. */
static struct polynomial substitute_from(const struct monomial *monomials, int count, int depth,
                                         const struct polynomial *values, const number *scales)
{
    struct polynomial sum = {0};
    for (int first = 0, end = 0; first < count; first = end) {
        int symbol = depth < MOST_FACTORS ? monomials[first].factors[depth] : 0;
        end = first + 1;
        while (symbol && end < count && monomials[end].factors[depth] == symbol)
            end++;
        struct polynomial part =
            symbol ? polynomial_multiply(
                         values[symbol],
                         substitute_from(monomials + first, end - first, depth + 1, values, scales))
                   : polynomial_constant(times(monomials[first].coefficient, scales[depth]));
        sum = polynomial_add(sum, part);
    }
    return sum;
}

struct polynomial polynomial_substitute(struct polynomial p, const struct polynomial *values,
                                        number divisor)
{
    number scales[MOST_FACTORS + 1] = {0};
    int degree = polynomial_degree(p);
    for (int i = degree; i >= 0; i--)
        scales[i] = i == degree ? number_of(1) : times(scales[i + 1], divisor);
    return substitute_from(p.monomials, p.count, 0, values, scales);
}

/* The derivative by the symbol, over `divisor`, which must divide it. */
static struct polynomial derivative(struct polynomial p, int symbol, int divisor)
{
    struct monomial *monomials = scratch_allocate(p.count, sizeof *monomials);
    int count = 0;
    for (int i = 0; i < p.count; i++) {
        struct monomial lower = {0};
        int power = 0;
        for (int from = 0, to = 0; from < MOST_FACTORS; from++) {
            if (p.monomials[i].factors[from] != symbol || power++ > 0)
                lower.factors[to++] = p.monomials[i].factors[from];
        }
        if (power == 0)
            continue;
        lower.coefficient =
            floor_quotient(times(p.monomials[i].coefficient, number_of(power)), number_of(divisor));
        monomials[count++] = lower;
    }
    return (struct polynomial){count, monomials};
}

struct polynomial polynomial_slope(struct polynomial p, const number *direction, int count)
{
    struct polynomial slope = {0};
    for (int symbol = 1; symbol <= count; symbol++)
        slope = polynomial_add(slope,
                               polynomial_scale(derivative(p, symbol, 1), direction[symbol - 1]));
    return slope;
}

/* Taylor's formula, for the polynomial with `symbol + step` in place of the symbol. */
static struct polynomial moved(struct polynomial p, int symbol, struct polynomial step, int order)
{
    if (step.count == 0 || !polynomial_has(p, symbol))
        return p;
    struct polynomial rest = moved(derivative(p, symbol, order), symbol, step, order + 1);
    return polynomial_add(p, polynomial_multiply(rest, step));
}

struct polynomial polynomial_shift(struct polynomial p, int symbol, number step)
{
    return moved(p, symbol, polynomial_constant(step), 1);
}

struct polynomial polynomial_replace(struct polynomial p, int symbol, struct polynomial value)
{
    struct polynomial back = polynomial_scale(polynomial_symbol(symbol), number_of(-1));
    return moved(p, symbol, polynomial_add(value, back), 1);
}

struct polynomial polynomial_renamed(struct polynomial p, const int *symbols)
{
    struct monomial *monomials = scratch_allocate(p.count, sizeof *monomials);
    for (int i = 0; i < p.count; i++) {
        monomials[i].coefficient = p.monomials[i].coefficient;
        for (int j = 0; j < MOST_FACTORS && p.monomials[i].factors[j]; j++) {
            struct monomial factor = {number_of(1), {(uint16_t)symbols[p.monomials[i].factors[j]]}};
            monomials[i] = product(&monomials[i], &factor);
        }
    }
    qsort(monomials, (size_t)p.count, sizeof *monomials, compare_factors);
    return (struct polynomial){p.count, monomials};
}

struct polynomial polynomial_kept(struct arena *arena, struct polynomial p)
{
    struct monomial *monomials = arena_copy(arena, p.monomials, (size_t)p.count, sizeof *monomials);
    for (int i = 0; i < p.count; i++)
        monomials[i].coefficient = number_kept(arena, monomials[i].coefficient);
    return (struct polynomial){p.count, monomials};
}

struct polynomial polynomial_reduce(struct polynomial p, number *denominator)
{
    number shared = *denominator;
    for (int i = 0; i < p.count && !number_is(shared, 1); i++)
        shared = common_divisor(p.monomials[i].coefficient, shared);
    struct monomial *monomials = scratch_copy(p.monomials, p.count, p.count, sizeof *monomials);
    for (int i = 0; i < p.count; i++)
        monomials[i].coefficient = floor_quotient(monomials[i].coefficient, shared);
    *denominator = floor_quotient(*denominator, shared);
    return (struct polynomial){p.count, monomials};
}

int polynomial_degree(struct polynomial p)
{
    int degree = 0;
    for (int i = 0; i < p.count; i++) {
        while (degree < MOST_FACTORS && p.monomials[i].factors[degree])
            degree++;
    }
    return degree;
}

bool polynomial_has(struct polynomial p, int symbol)
{
    for (int i = 0; i < p.count; i++) {
        for (int j = 0; j < MOST_FACTORS; j++) {
            if (p.monomials[i].factors[j] == symbol)
                return true;
        }
    }
    return false;
}

bool polynomial_equal(struct polynomial a, struct polynomial b)
{
    for (int i = 0; a.count == b.count && i < a.count; i++) {
        if (compare_factors(&a.monomials[i], &b.monomials[i]) != 0 ||
            compare(a.monomials[i].coefficient, b.monomials[i].coefficient) != 0)
            return false;
    }
    return a.count == b.count;
}

number polynomial_value(struct polynomial p, const number *point)
{
    number sum = number_of(0);
    for (int i = 0; i < p.count; i++) {
        number value = p.monomials[i].coefficient;
        for (int j = 0; j < MOST_FACTORS && p.monomials[i].factors[j]; j++)
            value = times(value, point[p.monomials[i].factors[j]]);
        sum = plus(sum, value);
    }
    return sum;
}

/*
 * Measured from the corner of the region's box, no symbol is negative, so each monomial lies
 * between 0 and its value at the opposite corner. The affine part is bounded on the region itself.
 */
struct range polynomial_range(struct polynomial p, const struct region *region,
                              const number *widths)
{
    int rank = region->rank;
    struct range box[MOST_COORDINATES + 1] = {0};
    bool is_curved = polynomial_degree(p) > 1;
    for (int symbol = 1; is_curved && symbol <= rank; symbol++) {
        if (!polynomial_has(p, symbol))
            continue;
        box[symbol] = region_range(region, form_coordinate(rank, symbol - 1));
        p = polynomial_shift(p, symbol, box[symbol].low);
    }
    form affine = polynomial_affine_part(p, rank);
    number offset = number_of(0);
    for (int symbol = 1; symbol <= rank; symbol++)
        offset = minus(offset, times(affine[symbol], box[symbol].low));
    struct range range = region_range(region, form_scaled(rank, affine, number_of(1), offset));
    for (int i = 0; i < p.count; i++) {
        const struct monomial *monomial = &p.monomials[i];
        if (is_affine(monomial, rank))
            continue;
        number far = monomial->coefficient;
        for (int j = 0; j < MOST_FACTORS && monomial->factors[j]; j++) {
            int symbol = monomial->factors[j];
            far = times(far, symbol <= rank ? range_width(box[symbol]) : widths[symbol]);
        }
        number *end = sign(far) < 0 ? &range.low : &range.high;
        *end = plus(*end, far);
    }
    return range;
}
