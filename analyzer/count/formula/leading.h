/*
 * What a sum's maximum tends to as the sizes grow: the terms of highest degree of a candidate
 * (candidate.h), on a cone of sizes. The space has the sizes alone.
 */
#ifndef PARE_COUNT_FORMULA_LEADING_H
#define PARE_COUNT_FORMULA_LEADING_H

#include "count/formula/pieces.h"

#define LARGE_SIZE 0x1p36

/* A term of lower degree with a greater coefficient would stand in for a missing candidate. */
#define MOST_COEFFICIENT 0x1p20

int greatest_axis(const struct space *space, const number *point);

/*
 * Whether the cone's value is too low at large sizes in the point's ratios, which are first moved a
 * part of the `way` to the cone's typical ones. `*rival` then is not.
 */
bool find_rival_near(struct space *space, const struct sum *sum, struct piece cone,
                     const number *point, double way, struct piece *rival);

/* The same at the point itself. The rival's sides stay in place, as the leading part may jump. */
bool find_rival_at(struct space *space, const struct sum *sum, struct piece cone,
                   const number *point, struct piece *rival);

#endif
