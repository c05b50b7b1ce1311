/* A quick estimate of the size of a set. */
#ifndef PARE_BASE_VOLUME_H
#define PARE_BASE_VOLUME_H

#include <isl/set.h>

/* The number of points in the box around it. */
double box_volume(__isl_take isl_set *set);

#endif
