#include "transform/lccp/setups.h"

#include <stdlib.h>

struct setup lccp_setup(struct lccp_setups *setups, struct setup setup)
{
    if (!setups->original || setups->diagnostics->errors)
        return setup;
    struct model *alone = model_at_sizes(setups->original, NULL, &setups->arena);
    alone->mappings += setup.mapping - setup.model->mappings;
    alone->mapping_count = 1;
    alone->given_constants = setup.model->given_constants;
    struct lccp_options options = {.target = setup.target,
                                   .backend = setup.backend,
                                   .limits = setups->limits,
                                   .judges_only_speed = true};
    struct lccp *lccp = lccp_run(alone, &options, setups->diagnostics);
    if (!lccp || (lccp->refusal_count == 0 && lccp->temporary_count > 0)) {
        lccp_free(lccp);
        return setup;
    }
    bool is_all = lccp->refusal_count > 1 && lccp->temporary_count == 0;
    if (is_all)
        report_warning(setups->diagnostics, NOWHERE, "--lccp changes nothing on %s, as it %s",
                       setup.target->name, lccp->refusals[0].reason);
    for (int i = 0; i < lccp->refusal_count && !is_all; i++)
        report_warning(setups->diagnostics, NOWHERE,
                       "--lccp leaves %s to be recomputed on %s, as it %s",
                       lccp->refusals[i].expression, setup.target->name, lccp->refusals[i].reason);
    setups->runs = grow(setups->runs, setups->count, sizeof(struct lccp *));
    setups->runs[setups->count++] = lccp;
    return (struct setup){lccp->result, lccp->result->mappings, setup.target, setup.backend};
}

void lccp_setups_free(struct lccp_setups *setups)
{
    while (setups->count > 0)
        lccp_free(setups->runs[--setups->count]);
    free((void *)setups->runs);
    arena_free(&setups->arena);
    *setups = (struct lccp_setups){0};
}
