/*
 * A job's answer (see workers.h), field by field. The same calls write it in the worker and read
 * it in the parent, so the two cannot disagree about its form.
 */
#ifndef PARE_BASE_CHANNEL_H
#define PARE_BASE_CHANNEL_H

#include "base/workers.h"

#include <isl/val.h>

struct channel {
    FILE *out; /* NULL when reading */
    isl_ctx *ctx;
    const char *next;
    const char *end;
};

struct channel channel_writing(FILE *answer);
struct channel channel_reading(const struct job *job, isl_ctx *ctx);

/*
 * Any of these may be NULL, which is also what is read past the end of an answer that was cut
 * short. Reading frees what was there, and gives what the caller frees.
 */
void pass_text(struct channel *channel, char **text);
void pass_value(struct channel *channel, isl_val **value);
void pass_values(struct channel *channel, isl_val_list **values);

/* Past the end it reads 0. */
void pass_number(struct channel *channel, int *number);
void pass_truth(struct channel *channel, bool *truth);

/* Past the end it reads NaN. */
void pass_real(struct channel *channel, double *real);

#endif
