/* The greater of two piecewise quasi-polynomials, as one. */
#ifndef PARE_COUNT_FORMULA_ENVELOPE_H
#define PARE_COUNT_FORMULA_ENVELOPE_H

#include "count/formula/pieces.h"

/*
 * Raises `envelope` to `other`, which it frees, wherever that is greater within the box. Two
 * polynomials may cross along a curve, which no piece can follow. It then takes something greater
 * than both there, and gives false.
 */
bool envelope_raise(struct pieces *envelope, struct pieces other, struct box box);

#endif
