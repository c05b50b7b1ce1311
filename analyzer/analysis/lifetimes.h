/*
 * When each processor holds each value, for a set of reads (docs/figures.md). In these relations
 * a sending is [X[v] -> [q]], a value in one period q, and a holder is [sending -> [p]].
 */
#ifndef PARE_ANALYSIS_LIFETIMES_H
#define PARE_ANALYSIS_LIFETIMES_H

#include "analysis/spacetime.h"

#include <isl/polynomial.h>

/* The reads of one variable: those of one dependence, or all. */
struct reads {
    const struct spacetime *spacetime;
    const struct variable *variable;
    isl_map *visits; /* { holder -> [t] }: when each processor reads */
    isl_map *times;  /* { sending -> [t] }: when any does */
};

struct reads reads_of_dependence(const struct spacetime *spacetime,
                                 const struct dependence *dependence);
struct reads reads_of_variable(const struct spacetime *spacetime, const struct variable *variable);
void reads_free(struct reads reads);

/* { holder }: each sending of a computed variable on the processor that produced the value. */
__isl_give isl_set *reads_at_home(const struct reads *reads);

enum edge {
    EDGE_NONE, /* from the start, or until after the last step */
    EDGE_OPEN,
    EDGE_CLOSED,
};

struct span {
    isl_map *ends; /* { holder -> [[from] -> [until]] }, a function; an EDGE_NONE has any time */
    enum edge from;
    enum edge until;
};

/* No two of these hold the same value on the same processor at the same time. */
struct lifetimes {
    int count;
    struct span spans[3];
};

enum role {
    ROLE_RECEIVER,
    ROLE_EMITTER,
    ROLE_ANY, /* either of them, or keeping a result */
};

struct lifetimes lifetimes_find(const struct reads *reads, enum role role);
void lifetimes_free(struct lifetimes lifetimes);

/* The number of values held, as a sum (see count/sum.h) over the parameters, p and the time. */
__isl_give isl_pw_qpolynomial_list *held_count(const struct reads *reads, enum role role);

#endif
