/* The schemes that a search tries for each variable. */
#ifndef PARE_EXPLORE_SCHEMES_H
#define PARE_EXPLORE_SCHEMES_H

#include "explore/problem.h"

enum {
    SCHEME_KIND_COUNT = 3,
    MOST_SCHEMES = 2 * MOST_DIMENSIONS + 2,
};

struct scheme_kind {
    const char *name; /* as a study writes it */
    struct scheme scheme;
    bool has_periods; /* it stands for one scheme for each K from 1 up */
};

extern const struct scheme_kind scheme_kinds[SCHEME_KIND_COUNT];

/* Writes those that the problem allows under a schedule of that length, and gives their number. */
int schemes_list(const struct problem *problem, const struct variable *variable, int time_rank,
                 struct scheme schemes[MOST_SCHEMES]);

/* A scheme as one small number, and back. */
int scheme_code(struct scheme scheme);
struct scheme scheme_of_code(int code);

/* As a model file has it. The caller frees it. */
char *scheme_name(struct scheme scheme);

#endif
