/* The type of a temporary. */
#ifndef PARE_TRANSFORM_LCCP_NARROW_H
#define PARE_TRANSFORM_LCCP_NARROW_H

#include "transform/lccp/terms.h"

/*
 * The type of the operation, or for an i64 the narrowest that holds all it can give at any size;
 * other operations read that as an i64 again. `term` comes from `terms_unfold`.
 */
enum value_type narrowest_type(const struct term *term);

#endif
