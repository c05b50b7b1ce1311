/* Multi-dimensional schedules from isl's own schedulers. */
#ifndef PARE_SCHEDULE_SEEDS_H
#define PARE_SCHEDULE_SEEDS_H

#include "schedule/prefix.h"

enum seed {
    SEED_FEAUTRIER, /* for parallelism within a step */
    SEED_PLUTO,     /* for locality */
    SEED_COUNT,
};

/* Adds the rows of isl's schedule to an empty prefix, and finishes it. */
bool seed_schedule(struct prefix *prefix, enum seed seed);

#endif
