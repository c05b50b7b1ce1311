/* The estimate of one call's time that `check`, `explore` and reports give. */
#ifndef PARE_BUDGET_RUN_TIME_H
#define PARE_BUDGET_RUN_TIME_H

#include "budget/computing.h"
#include "budget/wire.h"

/* The parts add up to the total, unless the bus has channels that let them overlap. */
struct run_time {
    double instructions; /* of the slowest node; 0 unless its image is known */
    double cycles;
    /* These are in seconds, and mean nothing if the target lacks a rate. */
    double computing;
    double bus;
    double host_link;
    double levels; /* waiting for copies that double buffers do not hide */
    double total;
    double period; /* from one call to the next, in a series of them */
    double margin; /* that a deadline must leave, for the error of `computing` and slower data */
};

/* The key that a target must be given for run times to be estimated, or NULL if it has them all. */
const char *timing_lacks(const struct target *target);

/* `wire` is that of the delivery used. */
struct run_time run_time_of(const struct placed_mapping *placed, struct computing computing,
                            const struct wire_totals *wire);

/* The traffic by which mappings are compared: the wire's bytes, and those at the outermost levels.
 */
__isl_give isl_val *traffic_bytes(const struct wire_use *wire, const struct computing *computing);

/* Those that the busiest node sends or takes in. */
double own_frames(const struct placed_mapping *placed, const struct wire_totals *wire);

#endif
