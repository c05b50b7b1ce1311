/* Looking through all the values that a model evaluates. */
#ifndef PARE_MODEL_RIGHT_SIDES_H
#define PARE_MODEL_RIGHT_SIDES_H

#include "model/model.h"

/* Goes through them, in functions too, until the test gives true. */
typedef bool right_side_test(const struct expr *expr, void *context);
bool any_right_side_has(const struct model *model, right_side_test *test, void *context);

#endif
