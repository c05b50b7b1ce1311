/* How a dependence communicates, at all sizes and before any fold (docs/figures.md). */
#ifndef PARE_ANALYSIS_KINDS_H
#define PARE_ANALYSIS_KINDS_H

#include "model/model.h"

enum delivery {
    DELIVERY_UNKNOWN,
    DELIVERY_LOCAL,          /* no value leaves its producer */
    DELIVERY_UNIFORM,        /* each goes to one processor, always the same way off */
    DELIVERY_POINT_TO_POINT, /* each goes to one processor */
    DELIVERY_BROADCAST,
};

/* The three numbers add up to the dimension of the utilization sets. */
struct kind {
    enum delivery delivery;
    int local;        /* along which readers share a processor */
    int simultaneous; /* along which other processors read at the same time: a true broadcast */
    int anticipated;  /* along which they read at other times */
};

struct kind kind_of(const struct mapping *mapping, const struct dependence *dependence);

/* "local", "uniform", "point to point", "true broadcast", "anticipated broadcast", or both. */
const char *kind_name(struct kind kind);

#endif
