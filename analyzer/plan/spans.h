/*
 * What each processor holds, and from when until when. The clock is finer than the schedule's: it
 * orders the phases of a step, the variables in a phase, and then their subscripts.
 */
#ifndef PARE_PLAN_SPANS_H
#define PARE_PLAN_SPANS_H

#include "plan/plan.h"

/* The parts of a moment that are not functions. It is [epoch, t, slot, subscripts] in all. */
struct moment {
    enum epoch epoch;
    int slot; /* a phase and a variable */
};

/*
 * For each point of `domain`, a processor stores a value and uses it later. The subscripts of the
 * store are the value's, and those of the use are the point. No two values are stored at once.
 */
struct span {
    isl_basic_set *domain;
    isl_multi_aff *parts; /* { [x] -> [p, v, the time of the store, the time of the use] } */
    struct moment store;
    struct moment use;
};

struct spans {
    int count;
    struct span *items;
};

struct holding_spans {
    struct spans stores; /* every value of a holding; their uses mean nothing */
    struct spans uses;   /* among them the last use of each */
};

/* Fills in what each of the plan's holdings holds and hands on, and gives the lifetimes of each. */
struct holding_spans *holding_spans_find(struct plan *plan);
void holding_spans_free(struct holding_spans *lifetimes, int count);

#endif
