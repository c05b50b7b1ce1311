/* PolyLib's periodic numbers: [1, 1/2]_N is 1 for even N and 1/2 for odd N. */
#ifndef PARE_COUNT_FORMULA_PERIODIC_H
#define PARE_COUNT_FORMULA_PERIODIC_H

#include <isl/polynomial.h>

/* Gives NULL if the value has no floors, or a table would have more than `longest` entries. */
char *periodic_text(__isl_keep isl_qpolynomial *value, const char *const *names, int longest);

#endif
