/*
 * A sum of piecewise quasi-polynomials, taken out of isl into the search's own terms. Floors and
 * conditions that several pieces share stand once, so the search decides each once.
 */
#ifndef PARE_COUNT_SEARCH_PROBLEM_H
#define PARE_COUNT_SEARCH_PROBLEM_H

#include "count/search/polynomial.h"

#include <isl/polynomial.h>

/* floor(numerator / divisor), where the numerator is affine in earlier symbols. */
struct floor {
    struct polynomial numerator;
    number divisor;
};

/* An affine polynomial's sign: at least 0, or if `negated` below 0. */
struct literal {
    int condition;
    bool negated;
};

/* It adds `value` to the sum where all its literals hold. */
struct term {
    int literal_count;
    struct literal *literals;
    struct polynomial value;
    number denominator; /* of the value, while the problem is being read */
    int group;          /* terms of one group are neighbours, and never hold together */
};

/* Symbols 1 to `rank` are the coordinates; the floors follow. */
struct problem {
    int rank;
    int floor_count;
    struct floor *floors;
    int condition_count;
    struct polynomial *conditions;
    int term_count;
    struct term *terms;
    number denominator; /* all values are multiplied by it */
};

/* Gives false if isl fails or a limit of the search is passed. Free the problem in any case. */
bool problem_read(struct problem *problem, __isl_keep isl_pw_qpolynomial_list *sum, int rank);
void problem_free(struct problem *problem);

static inline int problem_symbol_count(const struct problem *problem)
{
    return problem->rank + problem->floor_count;
}

#endif
