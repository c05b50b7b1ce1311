/*
 * What one variable holds and sends under one scheme, along a trace. Holdings are counted only on
 * some processors and at some moments, so their greatest sum is at most the mapping's peak.
 */
#ifndef PARE_EXPLORE_USAGE_H
#define PARE_EXPLORE_USAGE_H

#include "explore/tariff.h"
#include "explore/trace.h"

enum {
    WATCHED_MOMENTS = 48,
    WATCHED_PROCESSORS = 8,
    WATCHED_CELLS = WATCHED_MOMENTS * WATCHED_PROCESSORS,
};

struct usage {
    int32_t held[WATCHED_CELLS]; /* bytes, by processor and then by moment */
    int32_t most_held;
    enum route route;
    double bytes;
    double messages;      /* at least */
    double most_messages; /* the same, unless there are very many */
    double seconds;       /* a guess, if the variable has its messages to itself */
    uint64_t signature;   /* equal for variables that share all of their messages */
    uint64_t periods;     /* pairs of a value that is sent and a period in which it is read */
};

struct meter *meter_new(const struct trace *trace, const struct tariff *tariff);
void meter_free(struct meter *meter);

/* Call this whenever the trace has followed another outline. */
void meter_reset(struct meter *meter);

/* It is quickest to ask about one variable after another. */
void meter_reads(struct meter *meter, const struct variable *variable, struct scheme scheme,
                 struct usage *usage);

/* What an output adds to that, if results are kept and if they are sent. */
void meter_results(struct meter *meter, const struct variable *variable, bool are_kept,
                   struct usage *usage);

#endif
