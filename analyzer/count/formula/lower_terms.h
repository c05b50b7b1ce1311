/*
 * The terms of lower degree that a bound adds to its leading parts. Their coefficients are positive
 * and only ever rise, so what has been proved with them stays true where no size is negative.
 */
#ifndef PARE_COUNT_FORMULA_LOWER_TERMS_H
#define PARE_COUNT_FORMULA_LOWER_TERMS_H

#include "count/formula/pieces.h"

struct lower_terms {
    /* Each stands only beside a leading part with a multiple of it, which outgrows it at any ratio.
     */
    struct quasi divisors;
    struct quasi common; /* these stand beside all */
    int degree;          /* the highest of a leading part so far */
    double least_step;   /* of a coefficient, but for the constant */
};

struct lower_terms lower_terms_new(void);

/* Takes note of a cone's leading part. */
void lower_terms_expect(struct lower_terms *terms, const struct space *space, struct piece cone);

/* Adds a little to each term beside the leading part, as room for a proof. */
void lower_terms_widen(struct lower_terms *terms, struct quasi leading, long unit);

/* Makes up for what is missing at a point. Gives false if that needs another leading part. */
bool lower_terms_raise(struct lower_terms *terms, const struct space *space, struct quasi leading,
                       const number *point, double missing);

struct quasi with_lower_terms(struct quasi leading, const struct lower_terms *terms);

/* The same, rounded up to the leading part's denominator, which keeps the formula short. */
struct quasi with_rounded_terms(struct quasi leading, const struct lower_terms *terms);

#endif
