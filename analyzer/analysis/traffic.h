/*
 * The figures that are plain counts: of time, work and traffic. They call barvinok (see
 * count/count.h), and give NULL if a library fails.
 */
#ifndef PARE_ANALYSIS_TRAFFIC_H
#define PARE_ANALYSIS_TRAFFIC_H

#include "analysis/spacetime.h"
#include "count/sum.h"

enum tally {
    TALLY_STEPS,
    TALLY_PROCESSORS,
    TALLY_BROADCASTS,
    TALLY_UNICASTS,
    TALLY_INPUT_BROADCASTS,
    TALLY_COMPUTATIONS,
    TALLY_BUSY_PROCESSOR_STEPS,
    TALLY_COUNT,
    TALLY_REPORTED = TALLY_COMPUTATIONS, /* those before it are reported as formulas too */
};

/* Whether a tally of traffic or of computations counts any of a variable's values. */
bool adds_to_tally(const struct mapping *mapping, const struct variable *variable,
                   enum tally tally);

/* As a sum over the parameters. */
struct sum *tally_sum(const struct spacetime *spacetime, enum tally tally, enum counting counting);

/* At the given sizes. */
__isl_give isl_val *tally_value(const struct spacetime *spacetime, enum tally tally);

/* Those of one variable, from the host or not, at the given sizes. */
__isl_give isl_val *variable_broadcasts(const struct spacetime *spacetime,
                                        const struct variable *variable);

/* The most values that one processor computes, at the given sizes. */
__isl_give isl_val *most_computations(const struct spacetime *spacetime);

#endif
