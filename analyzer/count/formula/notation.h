/*
 * Quasi-polynomials and conditions as a person writes them: (N^2+3N)/2, floor((a1+1)/2).
 * `names` has one for each coordinate. The caller frees the results.
 */
#ifndef PARE_COUNT_FORMULA_NOTATION_H
#define PARE_COUNT_FORMULA_NOTATION_H

#include "count/formula/pieces.h"

char *notation_of_value(__isl_keep isl_qpolynomial *value, const char *const *names);

/* The whole function on the union of its pieces: with min and max if that can be, else by cases. */
char *notation_of_pieces(struct pieces pieces, const char *const *names, struct box box);

/* The terms of highest degree when all sizes are large, or NULL if they are constant or depend on the ratios of the sizes. */
char *notation_of_leading_term(struct pieces pieces, const char *const *names);

#endif
