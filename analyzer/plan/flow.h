/*
 * How a mapping's values flow from where they are produced to where they are read, as functions.
 * All tuples here are flat and have no names: v is a value's subscripts and w those of its reader.
 * An instance [v, s] is a value on one of the processors that compute or own it: s has the
 * coordinates along which the variable is replicated, and so is mostly empty.
 * The functions mean nothing outside the sets that stand with them.
 */
#ifndef PARE_PLAN_FLOW_H
#define PARE_PLAN_FLOW_H

#include "analysis/spacetime.h"

#include <isl/aff.h>

struct variable_flow {
    isl_set *elements;      /* { [v] } */
    isl_pw_multi_aff *time; /* { [v] -> [t] }; zeros for an input */

    /* These three are NULL for a constant, and for an input from the host. */
    isl_pw_multi_aff *processor; /* { [v] -> [p] }: its emitter */
    isl_set *instances;          /* { [v, s] } */
    isl_pw_multi_aff *place;     /* { [v, s] -> [p] } */

    int period_rank;             /* in a pipeline, a period is the time of a hop */
    isl_set *sent;               /* { [period, v] }: read by another than a producer */
    isl_pw_multi_aff *departure; /* { [period, v] -> [t] }: when; NULL if there are none */

    /* These two are NULL but in a pipeline. */
    isl_pw_multi_aff *arrival; /* { [p, v] -> [t] } */
    isl_set *handovers;        /* { [p, t, v, later] }: p gets v at t, and sends it on later */
};

struct dependence_flow {
    isl_pw_multi_aff *value; /* { [w] -> [v] } */
    isl_set *readers;        /* { [w] } */
    isl_pw_multi_aff *copy;  /* { [w, s] -> [period, v] } */
    isl_set *local;          /* { [w, s] }: readers on a processor that has the value as its own */
    isl_set *remote;         /* the other readers; a constant has neither */
};

struct flow {
    const struct model *model;
    struct variable_flow *variables;
    struct dependence_flow *dependences;
};

struct flow *flow_new(const struct spacetime *spacetime);
void flow_free(struct flow *flow);

/* { [x] -> [x_first, ..., x_(first + count - 1)] } on the space of a set. */
__isl_give isl_pw_multi_aff *coordinates_of(__isl_keep isl_set *set, int first, int count);

/* { [x] -> [outer(inner(x))] } */
__isl_give isl_pw_multi_aff *compose(__isl_keep isl_pw_multi_aff *outer,
                                     __isl_keep isl_pw_multi_aff *inner);

/* Turns a function on a variable's values into one on its instances. */
__isl_give isl_pw_multi_aff *on_instances(const struct variable_flow *flow,
                                          __isl_keep isl_pw_multi_aff *function);

/* The number of coordinates s in an instance [v, s]. */
int replica_rank(const struct variable_flow *flow);

/* { [p, v] }: each value on each processor that computes or owns it. */
__isl_give isl_set *homes_of(const struct variable_flow *flow);

/* { [period, v] }: what the emitter or the host sends. In a pipeline that is the first hop. */
__isl_give isl_set *first_sent(const struct variable_flow *flow);

__isl_give isl_map *map_unnamed(__isl_take isl_map *map);

/* A function's pairs on a set, and the values that it takes there. */
__isl_give isl_map *graph_of(__isl_keep isl_pw_multi_aff *function, __isl_keep isl_set *set);
__isl_give isl_set *image_of(__isl_keep isl_pw_multi_aff *function, __isl_keep isl_set *set);

#endif
