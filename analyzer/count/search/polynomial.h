/* Sparse polynomials with integer coefficients, over numbered symbols. */
#ifndef PARE_COUNT_SEARCH_POLYNOMIAL_H
#define PARE_COUNT_SEARCH_POLYNOMIAL_H

#include "count/search/region.h"

enum {
    MOST_FACTORS = 8,
    MOST_SYMBOLS = 60000,
};

struct monomial {
    number coefficient;
    uint16_t factors[MOST_FACTORS]; /* symbols, which start at 1, greatest first; then zeros */
};

/* Its monomials are sorted and distinct, and none is zero. */
struct polynomial {
    int count;
    const struct monomial *monomials;
};

struct polynomial polynomial_constant(number value);
struct polynomial polynomial_symbol(int symbol);
/* Coordinate i becomes symbol i + 1. */
struct polynomial polynomial_from_form(int rank, form a);
/* The constant and the terms of degree one in the symbols up to `rank`. */
form polynomial_affine_part(struct polynomial p, int rank);

struct polynomial polynomial_add(struct polynomial a, struct polynomial b);
struct polynomial polynomial_scale(struct polynomial p, number factor);
/* The degrees must add up to at most MOST_FACTORS. */
struct polynomial polynomial_multiply(struct polynomial a, struct polynomial b);

/* Puts in `values[s] / divisor` for each symbol s, and multiplies by divisor ^ degree. */
struct polynomial polynomial_substitute(struct polynomial p, const struct polynomial *values,
                                        number divisor);

/* The polynomial with `symbol + step` in place of the symbol. */
struct polynomial polynomial_shift(struct polynomial p, int symbol, number step);

/* Its derivative along a direction in the first `count` symbols. */
struct polynomial polynomial_slope(struct polynomial p, const number *direction, int count);

/* The polynomial with `value`, which must be affine, in place of the symbol. */
struct polynomial polynomial_replace(struct polynomial p, int symbol, struct polynomial value);

/* With `symbols[s]` for each symbol s. No two may be the same. */
struct polynomial polynomial_renamed(struct polynomial p, const int *symbols);

/* A copy that the arena owns. */
struct polynomial polynomial_kept(struct arena *arena, struct polynomial p);

/* Divides the polynomial and `*denominator` by all that they have in common. */
struct polynomial polynomial_reduce(struct polynomial p, number *denominator);

int polynomial_degree(struct polynomial p);
bool polynomial_has(struct polynomial p, int symbol);
bool polynomial_equal(struct polynomial a, struct polynomial b);

/* Its value with `point[s]` for each symbol s. */
number polynomial_value(struct polynomial p, const number *point);

/*
 * Holds its values on the region. Symbols up to the region's rank are its coordinates; each later
 * symbol s lies between 0 and `widths[s]`.
 */
struct range polynomial_range(struct polynomial p, const struct region *region,
                              const number *widths);

#endif
