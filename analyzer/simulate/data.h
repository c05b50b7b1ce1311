/* A number for each value of a model at its sizes. See also data_file.h and evaluate.h. */
#ifndef PARE_SIMULATE_DATA_H
#define PARE_SIMULATE_DATA_H

#include "simulate/number.h"
#include "simulate/values.h"

struct data {
    struct values *values;
    struct number *numbers; /* by value */
};

enum data_part {
    DATA_INPUTS,
    DATA_CONSTANTS, /* some of the inputs */
    DATA_OUTPUTS,
};

/* The model must outlive the result. Gives NULL after a message if it is past the limits. */
struct data *data_new(const struct model *model, struct diagnostics *diagnostics);
void data_free(struct data *data);

bool data_part_has(enum data_part part, const struct variable *variable);

/*
 * Fills in the inputs with numbers that depend on the seed alone, and that most models can compute
 * with: none is 0, floats are positive, and a matrix of floats has a dominant diagonal.
 */
void data_seed(struct data *data, uint64_t seed);

#endif
