/*
 * The figures of one mapping, as docs/figures.md defines them. This is only data: `analyze` and
 * `simulate` each fill it in their own way.
 */
#ifndef PARE_ANALYSIS_FIGURES_H
#define PARE_ANALYSIS_FIGURES_H

#include "model/model.h"

#include <isl/val.h>

struct dependence_figures {
    isl_val *emitted;
    isl_val *peak;
    isl_val *emitter_peak;
};

struct figures {
    isl_val *steps;
    isl_val *processors;
    isl_val *peak_bytes;
    isl_val *computed_peak;
    isl_val *broadcasts;
    isl_val *unicasts;
    isl_val *input_broadcasts;
    isl_val *computations;         /* computed values */
    isl_val *most_computations;    /* on one processor */
    isl_val *busy_processor_steps; /* pairs (processor, time) at which something is computed */
    isl_val **variable_peaks;      /* by variable */
    struct dependence_figures *dependences; /* by the model's `references` */
};

/* Gives figures whose values are all NULL. They own the values put into them. */
struct figures *figures_new(const struct model *model);
void figures_free(struct figures *figures, const struct model *model);

#endif
