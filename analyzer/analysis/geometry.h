/* A dependence's sets and lifetimes, written in the model language. */
#ifndef PARE_ANALYSIS_GEOMETRY_H
#define PARE_ANALYSIS_GEOMETRY_H

#include "analysis/spacetime.h"

enum aspect {
    ASPECT_EMISSION,    /* the values read */
    ASPECT_UTILIZATION, /* the computations that read one of them */
    ASPECT_VERTICES,    /* of that set */
    ASPECT_RECEIVERS,   /* when they hold the value */
    ASPECT_EMITTER,
    ASPECT_COUNT,
};

/* Gives lines that each end in a newline. The caller frees them. */
char *geometry_describe(const struct spacetime *spacetime, const struct dependence *dependence,
                        enum aspect aspect);

#endif
