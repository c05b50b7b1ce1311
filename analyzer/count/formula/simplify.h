/* Fewer and shorter pieces for the same function within a box. */
#ifndef PARE_COUNT_FORMULA_SIMPLIFY_H
#define PARE_COUNT_FORMULA_SIMPLIFY_H

#include "count/formula/pieces.h"

/* The function's values must be multiples of `unit`. */
void pieces_simplify(struct pieces *pieces, long unit, struct box box);

/* Also uses floors of polynomials, such as floor(N^2/4), which people read well and isl cannot. */
void pieces_round(struct pieces *pieces, long unit, struct box box);

#endif
