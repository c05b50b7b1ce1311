/* The pattern in which a dependence moves values between processors. */
#ifndef PARE_TRANSFORM_LCCP_EDGES_H
#define PARE_TRANSFORM_LCCP_EDGES_H

#include "analysis/spacetime.h"

enum edge_class {
    CLASS_LOCAL,       /* each reader's processor has the value already */
    CLASS_SHIFT,       /* each value moves by one and the same vector */
    CLASS_PERMUTATION, /* the reader's coordinates are the producer's in another order */
    CLASS_BROADCAST,   /* from the host, or some value has readers on several processors */
    CLASS_GENERAL,
    CLASS_COUNT,
};

extern const char *const edge_class_names[CLASS_COUNT];

/* `spacetime` is at the given sizes. */
enum edge_class edge_classify(const struct spacetime *spacetime,
                              const struct dependence *dependence);

#endif
