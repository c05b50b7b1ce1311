#include "explore/schemes.h"

const struct scheme_kind scheme_kinds[SCHEME_KIND_COUNT] = {
    {"eager", {.is_lazy = false}, false},
    {"lazy", {.is_lazy = true}, false},
    {"lazy(K)", {.is_lazy = true}, true},
};

/* A map of schemes without `default` leaves the variables that it does not name to the search. */
static bool is_fixed(const struct problem *problem, const struct variable *variable)
{
    const struct node *node = node_find(problem->wishes->fixed, "broadcast");
    return node && (node->kind != NODE_MAP || node_find(node, "default") ||
                    node_find(node, variable->name));
}

static bool is_wished(const struct numbers *wished, int kind)
{
    for (int i = 0; i < wished->count; i++) {
        if (wished->items[i] == kind)
            return true;
    }
    return !wished->is_set;
}

int schemes_list(const struct problem *problem, const struct variable *variable, int time_rank,
                 struct scheme schemes[MOST_SCHEMES])
{
    if (is_fixed(problem, variable)) {
        schemes[0] = problem->setup.mapping->schemes[variable->position];
        return schemes[0].period_rank <= time_rank;
    }
    int count = 0;
    for (int i = 0; i < SCHEME_KIND_COUNT; i++) {
        const struct scheme_kind *kind = &scheme_kinds[i];
        int last = kind->has_periods ? time_rank : 0;
        for (int rank = kind->has_periods; rank <= last && is_wished(&problem->wishes->schemes, i);
             rank++) {
            schemes[count] = kind->scheme;
            schemes[count++].period_rank = rank;
        }
    }
    return count;
}

int scheme_code(struct scheme scheme)
{
    return scheme.is_lazy ? 1 + scheme.period_rank : 0;
}

struct scheme scheme_of_code(int code)
{
    return (struct scheme){.is_lazy = code > 0, .period_rank = code > 0 ? code - 1 : 0};
}

char *scheme_name(struct scheme scheme)
{
    if (scheme.period_rank > 0)
        return format("lazy(%d)", scheme.period_rank);
    return format("%s", scheme.is_lazy ? "lazy" : "eager");
}
