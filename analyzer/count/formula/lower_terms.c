#include "count/formula/lower_terms.h"

#include "count/formula/leading.h"

#include <math.h>
#include <string.h>

enum {
    SPARE = 16,
    SMALL_VALUE = 64, /* where a term is below it, the constant rises in its place */
    MOST_OF_DIVISOR = 1024,
};

static const double FINEST_STEP = 0x1p-16;

/* Each rise costs a search, so a coefficient rises by at least this share. */
static const double GROWTH = 0.4;

static const struct monomial ONE = {{1}, {0}};

struct lower_terms lower_terms_new(void)
{
    struct quasi none = quasi_constant(number_of(0));
    return (struct lower_terms){none, none, .least_step = FINEST_STEP};
}

void lower_terms_expect(struct lower_terms *terms, const struct space *space, struct piece cone)
{
    int degree = polynomial_degree(cone.value.numerator);
    terms->degree = degree > terms->degree ? degree : terms->degree;
    /* On a large grid, a whole multiple of a size would outweigh the leading part at most sizes. */
    double size = number_roughly(cone.point[greatest_axis(space, cone.point)]);
    double share = quasi_roughly_at(&space->symbols, cone.value, cone.point) / pow(size, degree);
    terms->least_step = fmax(terms->least_step, fmin(exp2(ceil(log2(SPARE * share))), 1));
}

static struct polynomial alone(struct monomial term)
{
    return (struct polynomial){1, scratch_copy(&term, 1, 1, sizeof term)};
}

/* That of the monomial with the same factors, or 0. */
static double coefficient_at(struct polynomial p, struct monomial term)
{
    for (int i = 0; i < p.count; i++) {
        if (memcmp(p.monomials[i].factors, term.factors, sizeof term.factors) == 0)
            return number_roughly(p.monomials[i].coefficient);
    }
    return 0;
}

static struct monomial without_factor(struct monomial term, int which)
{
    struct monomial divisor = ONE;
    for (int from = 0, to = 0; from < MOST_FACTORS; from++) {
        if (from != which)
            divisor.factors[to++] = term.factors[from];
    }
    return divisor;
}

/* The monomials of a leading part, each without one of its factors, and with the coefficient 1. */
static struct polynomial divisors_of(struct quasi leading)
{
    struct polynomial all = {0};
    for (int i = 0; i < leading.numerator.count; i++) {
        struct monomial term = leading.numerator.monomials[i];
        for (int k = 0; term.factors[1] && k < MOST_FACTORS && term.factors[k]; k++) {
            if (coefficient_at(all, without_factor(term, k)) == 0)
                all = polynomial_add(all, alone(without_factor(term, k)));
        }
    }
    return all;
}

static void rise(struct quasi *sum, struct monomial term, double amount, double step)
{
    term.coefficient = number_of((int64_t)fmax(ceil(amount / step), 1));
    *sum = quasi_plus(*sum, quasi_of(alone(term), number_of((int64_t)(1 / step))));
}

static void rise_at_least(struct lower_terms *terms, struct quasi *sum, struct monomial term,
                          double amount)
{
    double present = coefficient_at(sum->numerator, term) / number_roughly(sum->denominator);
    rise(sum, term, fmax(amount, GROWTH * present), term.factors[0] ? terms->least_step : 1);
}

void lower_terms_widen(struct lower_terms *terms, struct quasi leading, long unit)
{
    struct polynomial divisors = divisors_of(leading);
    for (int i = 0; i < divisors.count; i++)
        rise(&terms->divisors, divisors.monomials[i], terms->least_step * (double)unit,
             terms->least_step);
    rise(&terms->common, ONE, (terms->degree > 1 ? SPARE : 1) * (double)unit, 1);
}

static double term_at(struct monomial term, const number *point)
{
    double value = 1;
    for (int k = 0; k < MOST_FACTORS && term.factors[k]; k++)
        value *= number_roughly(point[term.factors[k] - 1]);
    return value;
}

static bool raise_divisor(struct lower_terms *terms, struct quasi leading, const number *point,
                          double missing)
{
    struct polynomial divisors = divisors_of(leading);
    struct monomial greatest = ONE;
    for (int i = 0; i < divisors.count; i++) {
        if (term_at(divisors.monomials[i], point) > term_at(greatest, point))
            greatest = divisors.monomials[i];
    }
    double value = term_at(greatest, point);
    if (!(missing <= MOST_OF_DIVISOR * value))
        return false;
    if (value < SMALL_VALUE)
        rise_at_least(terms, &terms->common, ONE, missing);
    else
        rise_at_least(terms, &terms->divisors, greatest, missing / value);
    return true;
}

/* With a power of the point's greatest size: at a huge one, the least power that will do. */
static bool raise_power(struct lower_terms *terms, int axis, const number *point, double missing)
{
    double size = number_roughly(point[axis]);
    double most = size < SMALL_VALUE ? LARGE_SIZE : MOST_COEFFICIENT;
    struct monomial power = ONE;
    for (int k = 0; k < terms->degree - 1 && pow(size, terms->degree - 1) >= SMALL_VALUE; k++) {
        if (size >= LARGE_SIZE && missing <= most * term_at(power, point))
            break;
        power.factors[k] = (uint16_t)(1 + axis);
    }
    if (!(missing <= most * term_at(power, point)))
        return false;
    rise_at_least(terms, &terms->common, power, missing / term_at(power, point));
    return true;
}

bool lower_terms_raise(struct lower_terms *terms, const struct space *space, struct quasi leading,
                       const number *point, double missing)
{
    return (space->size_count > 1 && raise_divisor(terms, leading, point, missing)) ||
           raise_power(terms, greatest_axis(space, point), point, missing);
}

static struct quasi terms_beside(struct quasi leading, const struct lower_terms *terms)
{
    struct polynomial own = divisors_of(leading);
    struct quasi sum = terms->common;
    for (int i = 0; i < terms->divisors.numerator.count; i++) {
        struct monomial term = terms->divisors.numerator.monomials[i];
        if (coefficient_at(own, term) != 0)
            sum = quasi_plus(sum, quasi_of(alone(term), terms->divisors.denominator));
    }
    return sum;
}

struct quasi with_lower_terms(struct quasi leading, const struct lower_terms *terms)
{
    return quasi_plus(leading, terms_beside(leading, terms));
}

struct quasi with_rounded_terms(struct quasi leading, const struct lower_terms *terms)
{
    struct quasi lower = terms_beside(leading, terms);
    struct polynomial sum = leading.numerator;
    for (int i = 0; i < lower.numerator.count; i++) {
        struct monomial term = lower.numerator.monomials[i];
        term.coefficient =
            ceiling_quotient(times(term.coefficient, leading.denominator), lower.denominator);
        sum = polynomial_add(sum, alone(term));
    }
    return quasi_of(sum, leading.denominator);
}
