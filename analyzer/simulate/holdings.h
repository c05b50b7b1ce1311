/*
 * Lifetimes, value by value: which processor holds it from when to when, and what is sent.
 *
 * Moments number the steps and the gaps around them. Step `s` is moment 2s+1, so the start is
 * moment 0, and "just after step s" is moment 2s+2.
 */
#ifndef PARE_SIMULATE_HOLDINGS_H
#define PARE_SIMULATE_HOLDINGS_H

#include "simulate/placement.h"

/* Why a processor holds a value. They combine as bits. */
enum role {
    ROLE_RECEIVER = 1,
    ROLE_EMITTER = 2,
    ROLE_KEEPER = 4, /* of a result */
    ROLE_ANY = ROLE_RECEIVER | ROLE_EMITTER | ROLE_KEEPER,
};

/* One value on one processor. Two holdings of that value there never overlap. */
struct holding {
    uint32_t processor;
    uint32_t from;
    uint32_t through;
    int variable;
};

struct traffic {
    int64_t values_read;
    int64_t broadcasts;
    int64_t unicasts;
    int64_t input_broadcasts;
};

/* Start from zeros, and free `items`. */
struct holdings {
    size_t count;
    struct holding *items;
    struct traffic traffic;
};

/* Gives the holdings in `roles` that follow from one dependence's reads alone. */
struct holdings holdings_of_dependence(const struct placement *placement,
                                       const struct dependence *dependence, enum role roles);

/* Gives those, in any role, that follow from all of the model's reads. */
struct holdings holdings_of_model(const struct placement *placement);

#endif
