/* `make check`: seeded inputs, and the comparison with what the equations give for them. */
#ifndef PARE_CHECK_H
#define PARE_CHECK_H

#include "driver.h"

/* Fills the inputs, and evaluates the equations. Gives what `pare_evaluate` gave. */
int pare_expect(void *const *expected, uint64_t seed);

/* Prints the verdict, and tells whether all outputs agree. */
bool pare_compare(void *const *computed, void *const *expected);

#endif
