/* Changes to a mapping that does not fit, each planned in full to see whether it then does. */
#ifndef PARE_BUDGET_ADVICE_H
#define PARE_BUDGET_ADVICE_H

#include "base/omissions.h"
#include "budget/placed_mapping.h"

struct change {
    const char *keys; /* on one line: "broadcast: lazy, results: send" */
    const char *yaml; /* the same with a line for each */
    bool is_of_model; /* they stand at the top of the file, and not under the mapping */
    struct verdict verdict;
    double seconds; /* NaN if it does not fit, or has no estimate */
    double margin;  /* see struct run_time */
};

struct advice {
    struct arena arena;
    const char *cause;
    int count;
    struct change *changes;        /* all that were planned, the least memory first */
    const struct change *cheapest; /* the quickest that fits, or NULL */
};

/*
 * Tries another scheme, another fold, and results sent; then these together, unless one of them
 * fits at next to no cost. Without a host it tries streams. `seconds` is the mapping's own time.
 */
struct advice advice_find(const struct placed_mapping *placed, double seconds,
                          const struct limits *limits, struct omissions *omissions);
void advice_free(struct advice *advice);

#endif
