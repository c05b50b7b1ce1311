/*
 * Quasi-polynomials: polynomials in the coordinates and floors of a problem, which here is only a
 * table of symbols. All that these functions give lives in the scratch arena.
 */
#ifndef PARE_COUNT_FORMULA_QUASI_H
#define PARE_COUNT_FORMULA_QUASI_H

#include "count/search/problem.h"

/* Copies of what a problem owns. */
number number_copy(number a);
struct polynomial polynomial_copy(struct polynomial p);

/* Makes room for one more item in an array that has only ever grown through this. */
void *scratch_grow(void *items, int count, size_t size);

struct quasi {
    struct polynomial numerator;
    number denominator;
};

/* These give lowest terms, so equal polynomials are the same. */
struct quasi quasi_of(struct polynomial numerator, number denominator);
struct quasi quasi_constant(number value);
struct quasi quasi_plus(struct quasi a, struct quasi b);
struct quasi quasi_minus(struct quasi a, struct quasi b);
struct quasi quasi_scaled(struct quasi value, number factor, number divisor);

bool quasi_is_same(struct quasi a, struct quasi b);

/* The monomials of highest degree. */
struct quasi quasi_leading(struct quasi value);

/* The polynomial that is left when each floor is replaced by its argument less its mean loss. */
struct quasi quasi_smooth(const struct problem *symbols, struct quasi value);

/* With an affine `other` in the place of a symbol, but for where that stands inside a floor. */
struct quasi quasi_replaced(struct quasi value, int symbol, struct quasi other);

/* Unlike those of a search, these points have only the coordinates, from position 0. */
number value_at(const struct problem *symbols, struct polynomial p, const number *point);
int quasi_sign_at(const struct problem *symbols, struct quasi value, const number *point);
double quasi_roughly_at(const struct problem *symbols, struct quasi value, const number *point);

number constant_of(struct polynomial p);
number coefficient_of(struct polynomial affine, int symbol);
struct polynomial plus_constant(struct polynomial p, number constant);
struct polynomial times_plus(struct polynomial a, number factor, struct polynomial b);

/* The polynomial that multiplies one power of a symbol, and the highest such power. */
struct polynomial at_power(struct polynomial p, int symbol, int power);
int degree_in(struct polynomial p, int symbol);

/* The highest symbol that it has below `limit`, or 0. */
int symbol_below(struct polynomial p, int limit);

static inline int last_symbol(struct polynomial p)
{
    return p.count ? p.monomials[p.count - 1].factors[0] : 0;
}

static inline struct floor floor_at(const struct problem *symbols, int symbol)
{
    return symbols->floors[symbol - symbols->rank - 1];
}

/* The numerator of a floor, less the floor times its divisor. */
struct polynomial remainder_of(const struct problem *symbols, int symbol);

/* The value without a floor, for where that has the remainder which it has at the point. */
struct quasi on_residue_of(const struct problem *symbols, struct quasi value, int symbol,
                           const number *point);

/* floor(affine / divisor), with small coefficients inside the floor. */
struct polynomial floor_polynomial(struct problem *symbols, struct polynomial affine,
                                   number divisor);

/* The same polynomial in other symbols, which have at least the coordinates that it uses. */
struct polynomial imported(struct problem *to, const struct problem *from, struct polynomial p);

/* With an affine polynomial in the place of a coordinate, inside floors too. */
struct polynomial substituted(struct problem *symbols, struct polynomial p, int coordinate,
                              struct polynomial affine);

/*
 * The least multiple of `period` after which its floors repeat along a coordinate, or else some
 * number above `longest`.
 */
int period_along(const struct problem *symbols, struct polynomial p, int coordinate, int period,
                 int longest);

/* Takes an affine factor out of `*p`, if it finds one and `*p` is not affine itself. */
bool take_factor(struct polynomial *p, struct polynomial *factor);

/* About how long it is in writing. */
int written_length(const struct problem *symbols, struct polynomial p);

#endif
