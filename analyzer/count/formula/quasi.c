#include "count/formula/quasi.h"

enum {
    MONOMIAL_LENGTH = 2,
    FLOOR_LENGTH = 6,
};

number number_copy(number a)
{
    return plus(a, number_of(0));
}

struct polynomial polynomial_copy(struct polynomial p)
{
    struct monomial *monomials = scratch_copy(p.monomials, p.count, p.count, sizeof *monomials);
    for (int i = 0; i < p.count; i++)
        monomials[i].coefficient = number_copy(monomials[i].coefficient);
    return (struct polynomial){p.count, monomials};
}

void *scratch_grow(void *items, int count, size_t size)
{
    return count & (count - 1) ? items : scratch_copy(items, count, count ? 2 * count : 1, size);
}

struct quasi quasi_of(struct polynomial numerator, number denominator)
{
    if (!number_is(denominator, 1))
        numerator = polynomial_reduce(numerator, &denominator);
    return (struct quasi){numerator, denominator};
}

struct quasi quasi_constant(number value)
{
    return (struct quasi){polynomial_constant(value), number_of(1)};
}

struct polynomial times_plus(struct polynomial a, number factor, struct polynomial b)
{
    return polynomial_add(polynomial_scale(a, factor), b);
}

struct polynomial plus_constant(struct polynomial p, number constant)
{
    return polynomial_add(p, polynomial_constant(constant));
}

struct quasi quasi_plus(struct quasi a, struct quasi b)
{
    return quasi_of(
        times_plus(a.numerator, b.denominator, polynomial_scale(b.numerator, a.denominator)),
        times(a.denominator, b.denominator));
}

struct quasi quasi_minus(struct quasi a, struct quasi b)
{
    b.numerator = polynomial_scale(b.numerator, number_of(-1));
    return quasi_plus(a, b);
}

struct quasi quasi_scaled(struct quasi value, number factor, number divisor)
{
    return quasi_of(polynomial_scale(value.numerator, factor), times(value.denominator, divisor));
}

bool quasi_is_same(struct quasi a, struct quasi b)
{
    return compare(a.denominator, b.denominator) == 0 && polynomial_equal(a.numerator, b.numerator);
}

struct quasi quasi_leading(struct quasi value)
{
    struct polynomial p = value.numerator;
    int degree = polynomial_degree(p);
    struct monomial *kept = scratch_allocate(p.count, sizeof *kept);
    int count = 0;
    for (int i = 0; i < p.count; i++) {
        if (degree == 0 || p.monomials[i].factors[degree - 1])
            kept[count++] = p.monomials[i];
    }
    return quasi_of((struct polynomial){count, kept}, value.denominator);
}

int symbol_below(struct polynomial p, int limit)
{
    int highest = 0;
    for (int i = 0; i < p.count; i++) {
        for (int j = 0; j < MOST_FACTORS && p.monomials[i].factors[j] > highest; j++)
            highest = p.monomials[i].factors[j] < limit ? p.monomials[i].factors[j] : highest;
    }
    return highest;
}

struct polynomial at_power(struct polynomial p, int symbol, int power)
{
    struct polynomial sum = {0};
    for (int i = 0; i < p.count; i++) {
        struct monomial *rest = scratch_allocate(1, sizeof *rest);
        int kept = 0;
        int found = 0;
        for (int j = 0; j < MOST_FACTORS; j++) {
            if (p.monomials[i].factors[j] == symbol)
                found++;
            else
                rest->factors[kept++] = p.monomials[i].factors[j];
        }
        rest->coefficient = p.monomials[i].coefficient;
        if (found == power)
            sum = polynomial_add(sum, (struct polynomial){1, rest});
    }
    return sum;
}

int degree_in(struct polynomial p, int symbol)
{
    int degree = 0;
    for (int i = 0; i < p.count; i++) {
        int own = 0;
        for (int j = 0; j < MOST_FACTORS; j++)
            own += p.monomials[i].factors[j] == symbol;
        degree = own > degree ? own : degree;
    }
    return degree;
}

struct quasi quasi_replaced(struct quasi value, int symbol, struct quasi other)
{
    int power = degree_in(value.numerator, symbol);
    struct polynomial sum = at_power(value.numerator, symbol, power);
    number scale = number_of(1);
    while (power-- > 0) {
        scale = times(scale, other.denominator);
        sum = times_plus(at_power(value.numerator, symbol, power), scale,
                         polynomial_multiply(sum, other.numerator));
    }
    return quasi_of(sum, times(value.denominator, scale));
}

/* floor(e/d) loses (d - 1) / 2d on average. */
struct quasi quasi_smooth(const struct problem *symbols, struct quasi value)
{
    for (int symbol = 0; (symbol = last_symbol(value.numerator)) > symbols->rank;) {
        struct floor floor = floor_at(symbols, symbol);
        struct polynomial mean = plus_constant(polynomial_scale(floor.numerator, number_of(2)),
                                               minus(number_of(1), floor.divisor));
        value = quasi_replaced(value, symbol, quasi_of(mean, plus(floor.divisor, floor.divisor)));
    }
    return value;
}

number value_at(const struct problem *symbols, struct polynomial p, const number *point)
{
    number sum = number_of(0);
    for (const struct monomial *term = p.monomials; term < p.monomials + p.count; term++) {
        number product = term->coefficient;
        for (int j = 0; j < MOST_FACTORS && term->factors[j]; j++) {
            if (term->factors[j] <= symbols->rank) {
                product = times(product, point[term->factors[j] - 1]);
                continue;
            }
            struct floor floor = floor_at(symbols, term->factors[j]);
            product = times(
                product, floor_quotient(value_at(symbols, floor.numerator, point), floor.divisor));
        }
        sum = plus(sum, product);
    }
    return sum;
}

int quasi_sign_at(const struct problem *symbols, struct quasi value, const number *point)
{
    return sign(value_at(symbols, value.numerator, point));
}

double quasi_roughly_at(const struct problem *symbols, struct quasi value, const number *point)
{
    return number_roughly(value_at(symbols, value.numerator, point)) /
           number_roughly(value.denominator);
}

number coefficient_of(struct polynomial affine, int symbol)
{
    for (int i = 0; i < affine.count; i++) {
        if (affine.monomials[i].factors[0] == symbol)
            return affine.monomials[i].coefficient;
    }
    return number_of(0);
}

number constant_of(struct polynomial p)
{
    return p.count && !p.monomials[0].factors[0] ? p.monomials[0].coefficient : number_of(0);
}

struct polynomial remainder_of(const struct problem *symbols, int symbol)
{
    struct floor floor = floor_at(symbols, symbol);
    return times_plus(polynomial_symbol(symbol), negated(floor.divisor), floor.numerator);
}

/* floor(affine / divisor), where the affine part has no more multiples of the divisor to give. */
static struct polynomial narrow_floor(struct problem *symbols, struct polynomial affine,
                                      number divisor)
{
    number constant = constant_of(affine);
    struct polynomial slope = plus_constant(affine, negated(constant));
    if (slope.count == 0)
        return slope;
    /* floor(e / d) = -floor((d - 1 - e) / d) */
    number way = number_of(sign(slope.monomials[0].coefficient));
    constant = sign(way) > 0 ? constant : minus(minus(divisor, number_of(1)), constant);
    struct floor floor = {.divisor = divisor};
    slope = polynomial_reduce(polynomial_scale(slope, way), &floor.divisor);
    floor.numerator =
        plus_constant(slope, floor_quotient(constant, floor_quotient(divisor, floor.divisor)));
    return polynomial_scale(polynomial_symbol(problem_floor(symbols, floor)), way);
}

struct polynomial floor_polynomial(struct problem *symbols, struct polynomial affine,
                                   number divisor)
{
    number half = floor_quotient(minus(divisor, number_of(1)), number_of(2));
    struct polynomial whole = {0};
    for (int i = 0; i < affine.count; i++) {
        struct monomial *own = scratch_copy(&affine.monomials[i], 1, 1, sizeof *own);
        own->coefficient = floor_quotient(
            own->factors[0] ? plus(own->coefficient, half) : own->coefficient, divisor);
        whole = polynomial_add(whole, (struct polynomial){sign(own->coefficient) != 0, own});
    }
    return polynomial_add(
        whole, narrow_floor(symbols, times_plus(whole, negated(divisor), affine), divisor));
}

struct polynomial imported(struct problem *to, const struct problem *from, struct polynomial p)
{
    int last = last_symbol(p);
    if (last <= from->rank)
        return p;
    int *symbols = scratch_allocate(1 + last, sizeof *symbols);
    for (int symbol = last; symbol > 0; symbol = symbol_below(p, symbol)) {
        symbols[symbol] = symbol;
        if (symbol <= from->rank)
            continue;
        struct floor floor = floor_at(from, symbol);
        floor.numerator = imported(to, from, floor.numerator);
        symbols[symbol] = problem_floor(to, floor);
    }
    return polynomial_renamed(p, symbols);
}

struct polynomial substituted(struct problem *symbols, struct polynomial p, int coordinate,
                              struct polynomial affine)
{
    struct polynomial *values = scratch_allocate(1 + last_symbol(p), sizeof *values);
    for (int symbol = last_symbol(p); symbol > 0; symbol = symbol_below(p, symbol)) {
        values[symbol] = symbol == coordinate ? affine : polynomial_symbol(symbol);
        if (symbol <= symbols->rank)
            continue;
        struct floor floor = floor_at(symbols, symbol);
        struct polynomial inside = substituted(symbols, floor.numerator, coordinate, affine);
        if (!polynomial_equal(inside, floor.numerator))
            values[symbol] = floor_polynomial(symbols, inside, floor.divisor);
    }
    return polynomial_substitute(p, values, number_of(1));
}

int period_along(const struct problem *symbols, struct polynomial p, int coordinate, int period,
                 int longest)
{
    for (int symbol = last_symbol(p); symbol > symbols->rank && period <= longest;
         symbol = symbol_below(p, symbol)) {
        struct floor floor = floor_at(symbols, symbol);
        period = period_along(symbols, floor.numerator, coordinate, period, longest);
        number *point = scratch_allocate(symbols->rank, sizeof *point);
        number before = value_at(symbols, floor.numerator, point);
        point[coordinate - 1] = number_of(period);
        number gain = minus(value_at(symbols, floor.numerator, point), before);
        number steps = floor_quotient(floor.divisor, common_divisor(gain, floor.divisor));
        if (period <= longest)
            period *= (int)lesser(steps, number_of(longest + 1)).bits;
    }
    return period;
}

/* The factor's coefficients have no common divisor, so a quotient has whole ones. */
static bool divide(struct polynomial *p, struct polynomial factor)
{
    int symbol = last_symbol(factor);
    number lead = coefficient_of(factor, symbol);
    struct polynomial rest = *p;
    struct polynomial quotient = {0};
    for (int power = degree_in(rest, symbol); power > 0; power--) {
        struct quasi part = quasi_of(at_power(rest, symbol, power), lead);
        if (!number_is(part.denominator, 1))
            return false;
        for (int i = 1; i < power; i++)
            part.numerator = polynomial_multiply(part.numerator, polynomial_symbol(symbol));
        quotient = polynomial_add(quotient, part.numerator);
        rest = times_plus(polynomial_multiply(part.numerator, factor), number_of(-1), rest);
    }
    if (rest.count == 0)
        *p = quotient;
    return rest.count == 0;
}

/*
 * A factor that lacks some symbol divides what multiplies that symbol's highest power. `part` is
 * the polynomial or such a part of it.
 */
static bool take_factor_of(struct polynomial part, struct polynomial *p, struct polynomial *factor)
{
    if (polynomial_degree(part) == 1) {
        number lead = coefficient_of(part, last_symbol(part));
        *factor =
            quasi_of(polynomial_scale(part, number_of(sign(lead))), magnitude(lead)).numerator;
        return divide(p, *factor);
    }
    for (int symbol = last_symbol(part); symbol > 0; symbol = symbol_below(part, symbol)) {
        if (take_factor_of(polynomial_symbol(symbol), p, factor) ||
            take_factor_of(at_power(part, symbol, degree_in(part, symbol)), p, factor))
            return true;
    }
    return false;
}

bool take_factor(struct polynomial *p, struct polynomial *factor)
{
    return polynomial_degree(*p) > 1 && take_factor_of(*p, p, factor);
}

int written_length(const struct problem *symbols, struct polynomial p)
{
    int length = 0;
    for (const struct monomial *term = p.monomials; term < p.monomials + p.count; term++) {
        length += MONOMIAL_LENGTH;
        for (int j = 0; j < MOST_FACTORS && term->factors[j]; j++) {
            length++;
            if (term->factors[j] > symbols->rank &&
                (!j || term->factors[j - 1] != term->factors[j]))
                length += FLOOR_LENGTH +
                          written_length(symbols, floor_at(symbols, term->factors[j]).numerator);
        }
    }
    return length;
}

struct quasi on_residue_of(const struct problem *symbols, struct quasi value, int symbol,
                           const number *point)
{
    struct floor floor = floor_at(symbols, symbol);
    number rest = value_at(symbols, remainder_of(symbols, symbol), point);
    return quasi_replaced(value, symbol,
                          quasi_of(plus_constant(floor.numerator, negated(rest)), floor.divisor));
}
