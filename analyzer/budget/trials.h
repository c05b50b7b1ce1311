/* Setups that are planned in workers, only to compare them. */
#ifndef PARE_BUDGET_TRIALS_H
#define PARE_BUDGET_TRIALS_H

#include "budget/verdict.h"

enum trial_depth {
    TRIAL_DATA,    /* the verdict leaves out stack and code */
    TRIAL_VERDICT, /* it counts them where the data fits */
    TRIAL_TIME,    /* it always counts them, and one that fits gets a run time */
};

enum {
    STREAM_INPUTS = 1,
    STREAM_OUTPUTS = 2,
};

/* The model's key that makes streams of these kinds of variables, or NULL if it would add none. */
const char *streams_key(const struct model *model, unsigned streams, struct arena *arena);

struct trial {
    struct setup setup;
    unsigned streams; /* the kinds of variables that it is planned with as streams */
    enum outcome outcome;
    struct verdict verdict; /* zeroed unless the outcome is OUTCOME_DONE; the caller frees it */
    double seconds;         /* NaN if there is no estimate */
    double margin;          /* see struct run_time */
};

/* A worker gives up on a trial that takes many times the usual work. */
void trials_run(struct trial *trials, size_t count, enum trial_depth depth,
                const struct limits *limits);

#endif
