#include "budget/fit.h"

#include <stdlib.h>

/* If every fold is too hard to compare, the first is used, and planned without a limit on work. */
static bool choose_fold(struct fit *fit, const struct limits *limits,
                        struct diagnostics *diagnostics)
{
    struct fold_choice choice = folds_choose(&fit->setup, FOLDS_THOROUGH, &fit->arena, limits);
    verdict_free(&choice.verdict);
    fit->setup.mapping = choice.mapping;
    fit->folds = choice.counts;
    if (choice.outcome == OUTCOME_DONE)
        return true;
    /* The best so far would depend on the machine, and `generate` might then choose another. */
    char *why = outcome_describe(choice.outcome, limits);
    report_limit(diagnostics, fit->written->place, "could not choose a fold for '%s': %s",
                 fit->written->name, why);
    report_remedy(diagnostics, "or give the mapping a 'grid:' and a 'fold:'");
    free(why);
    return false;
}

struct fit *fit_new(struct setup setup, const struct limits *limits,
                    struct diagnostics *diagnostics)
{
    struct fit *fit = allocate(1, sizeof *fit);
    *fit = (struct fit){.setup = setup, .written = setup.mapping};
    if (!needs_folding(&setup) || choose_fold(fit, limits, diagnostics)) {
        fit->plan = plan_new(setup.model, fit->setup.mapping);
        if (!fit->plan)
            report_limit(diagnostics, fit->written->place,
                         "could not plan '%s': a library gave up on it", fit->written->name);
    }
    if (!fit->plan) {
        fit_free(fit);
        return NULL;
    }
    fit->runtime = runtime_size(setup.backend, setup.target, fit->plan->longest_message);
    fit->verdict = verdict_of(&fit->setup, fit->plan);
    return fit;
}

void fit_free(struct fit *fit)
{
    if (!fit)
        return;
    verdict_free(&fit->verdict);
    plan_free(fit->plan);
    arena_free(&fit->arena);
    free(fit);
}
