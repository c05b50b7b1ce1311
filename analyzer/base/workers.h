/*
 * Work in child processes. barvinok cannot be interrupted, is not thread-safe and can crash, so
 * a process is the only unit that can be limited, run in parallel and survived.
 */
#ifndef PARE_BASE_WORKERS_H
#define PARE_BASE_WORKERS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct limits {
    double seconds;  /* for the whole command */
    double deadline; /* when they are up, on the clock of `seconds_now` */
    uint64_t memory; /* bytes of address space for each process */
    int jobs;        /* processes that may work at once */
    bool progress;   /* show it on standard error when the wait is long */
};

enum outcome {
    OUTCOME_DONE,
    OUTCOME_OUT_OF_TIME,
    OUTCOME_OUT_OF_MEMORY,
    OUTCOME_OUT_OF_WORK,
    OUTCOME_CRASHED,
};

/* A function to run in a process of its own, which sees the parent's memory as it was. */
struct job {
    /* What it writes to `answer` and flushes reaches the parent even if it is stopped later. */
    void (*run)(void *context, int item, FILE *answer);
    void *context;
    int item;
    uint64_t work; /* its allowance (see effort.h); 0 for no limit */

    enum outcome outcome;
    char *answer; /* NUL-terminated; the caller frees it */
    size_t answer_length;
};

double seconds_now(void);

/*
 * Runs the jobs, starting them in order. It stops them shortly before the deadline, so that the
 * caller still has time to report what the others found. `activity` labels the progress line.
 */
void jobs_run(struct job *jobs, size_t count, const struct limits *limits, const char *activity);

/* Runs `run` in a child under the limits. If that is done, `*status` is what it returned. */
enum outcome run_limited(int (*run)(void *context), void *context, const struct limits *limits,
                         int *status);

/* Why a job stopped, to follow "could not ...: ". The caller frees it. */
char *outcome_describe(enum outcome outcome, const struct limits *limits);

#endif
