/*
 * How a mapping's values flow from where they are produced to where they are read, as functions.
 * All tuples here are flat and have no names: v is a value's subscripts and w those of its reader.
 * The functions mean nothing outside the sets that stand with them.
 */
#ifndef PARE_PLAN_FLOW_H
#define PARE_PLAN_FLOW_H

#include "analysis/spacetime.h"

#include <isl/aff.h>

struct variable_flow {
    isl_set *elements;           /* { [v] } */
    isl_pw_multi_aff *time;      /* { [v] -> [t] }; zeros for an input */
    isl_pw_multi_aff *processor; /* { [v] -> [p] }; NULL for an input */
    int period_rank;
    isl_set *sent;               /* { [period, v] }: read by another than the producer */
    isl_pw_multi_aff *departure; /* { [period, v] -> [t] }: when; NULL if there are none */
};

struct dependence_flow {
    isl_pw_multi_aff *value; /* { [w] -> [v] } */
    isl_pw_multi_aff *copy;  /* { [w] -> [period, v] } */
    isl_set *readers;        /* { [w] } */
    isl_set *local;          /* those on the processor that produced the value */
    isl_set *remote;         /* the other readers */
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

__isl_give isl_map *map_unnamed(__isl_take isl_map *map);

/* A function's pairs on a set, and the values that it takes there. */
__isl_give isl_map *graph_of(__isl_keep isl_pw_multi_aff *function, __isl_keep isl_set *set);
__isl_give isl_set *image_of(__isl_keep isl_pw_multi_aff *function, __isl_keep isl_set *set);

#endif
