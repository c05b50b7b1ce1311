/* Closed forms of counts and of their maxima, simplified and written out. */
#ifndef PARE_COUNT_FORMULA_FORMULA_H
#define PARE_COUNT_FORMULA_FORMULA_H

#include "count/sum.h"

#include <stdbool.h>

enum {
    LONG_FORMULA = 56 /* characters; a table has no room for more */
};

enum certainty {
    CERTAINTY_NONE,
    CERTAINTY_BOUND, /* never below the truth */
    CERTAINTY_EXACT,
};

/* The texts are NULL where there is no formula. */
struct formula {
    enum certainty certainty;
    bool is_rough;  /* it is a bound that may be several times too high even at large sizes */
    char *isl;      /* a piecewise quasi-polynomial that isl reads */
    char *text;     /* for people; for a processor's formula, only where that is above 0 */
    char *leading;  /* its leading term, or NULL */
    char *usual;    /* of a long one with cases for small sizes, the others; or NULL */
    char *periodic; /* in PolyLib's notation, or NULL */
};

/* What formulas are in: the parameters and then, for a processor's formula, its coordinates. */
struct formula_scope {
    isl_set *assumptions; /* the sizes that they hold for */
    int processor_rank;
    bool is_per_processor;
    long unit;          /* all values are multiples of it; 0 if they may be fractions */
    struct box box;     /* of the sum that is maximized */
    int longest_period; /* of periodic numbers; 0 for none of them */
};

/*
 * The greatest value of a sum whose terms are never negative, over its other coordinates. The
 * formula is exact, or else there is none.
 */
struct formula formula_of_maximum(const struct sum *sum, const struct formula_scope *scope);

/* A short upper bound of the same, for the worst processor even in a processor's formula. */
struct formula bound_of_maximum(const struct sum *sum, const struct formula_scope *scope);

/* From a sum over the parameters, which is nowhere negative. */
struct formula formula_of_sum(const struct sum *sum, const struct formula_scope *scope);

/* A short upper bound of the same. */
struct formula bound_of_sum(const struct sum *sum, const struct formula_scope *scope);

/* From such a function of the parameters. */
struct formula formula_of_count(__isl_take isl_pw_qpolynomial *count,
                                const struct formula_scope *scope);

void formula_free(struct formula formula);

#endif
