/* A piecewise quasi-polynomial that can be changed piece by piece. It is 0 outside its pieces. */
#ifndef PARE_COUNT_FORMULA_PIECES_H
#define PARE_COUNT_FORMULA_PIECES_H

#include "count/formula/quasi.h"

struct piece {
    isl_set *domain; /* no two overlap */
    isl_qpolynomial *value;
    bool is_floored; /* the floor of the value is meant; only `pieces_round` sets this */
};

/* Start from `{0}`. */
struct pieces {
    int count;
    struct piece *items;
};

/* Joins the domain to that of an equal value, if there is one. */
void pieces_add(struct pieces *pieces, __isl_take isl_set *domain,
                __isl_take isl_qpolynomial *value);
void pieces_add_function(struct pieces *pieces, __isl_take isl_pw_qpolynomial *function);
void pieces_drop_empty(struct pieces *pieces);
void pieces_free(struct pieces pieces);

__isl_give isl_pw_qpolynomial *pieces_function(struct pieces pieces, __isl_take isl_space *domain);
__isl_give isl_set *pieces_domain(struct pieces pieces, __isl_take isl_space *domain);

#endif
