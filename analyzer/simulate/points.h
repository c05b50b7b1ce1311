/* The points of a set at the model's sizes. This is all that enumeration asks of isl. */
#ifndef PARE_SIMULATE_POINTS_H
#define PARE_SIMULATE_POINTS_H

#include "base/tuples.h"
#include "model/model.h"

/* Gives their number, or soon gives `most` + 1 if there are more than `most`. */
size_t points_count(__isl_keep isl_set *set, const struct model *model, size_t most);

/* Adds them in no particular order. Gives false if a coordinate does not fit in 64 bits. */
bool points_list(__isl_keep isl_set *set, const struct model *model, struct tuples *points);

#endif
