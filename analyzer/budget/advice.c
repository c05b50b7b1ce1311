#include "budget/advice.h"

#include "budget/cause.h"
#include "budget/ceiling.h"
#include "language/write.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_PERIOD_RANK = 4,
    MOST_SCHEMES = MOST_PERIOD_RANK + 2, /* eager, lazy, and each lazy(K) */
    MOST_IN_BATCH = MOST_SCHEMES + 2,
};

static const double NEGLIGIBLE_SLOWDOWN = 1.05;
static const double FAR = 16; /* times the memory of all processors */

/* A mapping, and how it differs from the one that was checked. */
struct variant {
    struct mapping mapping;
    struct change change;
    unsigned streams; /* as in a trial */
};

/* Changes that wait to be planned. */
struct batch {
    const struct setup *setup;
    const struct limits *limits;
    struct advice *advice;
    struct omissions *omissions;
    size_t count;
    struct trial trials[MOST_IN_BATCH];
    struct change changes[MOST_IN_BATCH];
};

static void add_key(struct variant *variant, const char *key, struct arena *arena)
{
    struct change *change = &variant->change;
    change->keys = change->keys ? arena_format(arena, "%s, %s", change->keys, key) : key;
    change->yaml = arena_format(arena, "%s%s\n", change->yaml ? change->yaml : "", key);
}

/* Takes its verdict. */
static void record(struct advice *advice, struct change change)
{
    advice->changes = grow(advice->changes, (size_t)advice->count, sizeof *advice->changes);
    int at = advice->count++;
    for (; at > 0 && isl_val_lt(change.verdict.allocated_bytes,
                                advice->changes[at - 1].verdict.allocated_bytes);
         at--)
        advice->changes[at] = advice->changes[at - 1];
    advice->changes[at] = change;
    advice->cheapest = NULL;
    for (const struct change *one = advice->changes; one < advice->changes + advice->count; one++) {
        const struct change *best = advice->cheapest;
        if (one->verdict.fits && (!best || one->seconds < best->seconds ||
                                  (isnan(best->seconds) && !isnan(one->seconds))))
            advice->cheapest = one;
    }
}

static void propose(struct batch *batch, struct variant variant)
{
    struct mapping *mapping = arena_allocate(&batch->advice->arena, 1, sizeof *mapping);
    *mapping = variant.mapping;
    struct trial *trial = &batch->trials[batch->count];
    *trial = (struct trial){*batch->setup, .streams = variant.streams};
    trial->setup.mapping = mapping;
    if (variant.streams || !cannot_fit(&trial->setup, batch->limits))
        batch->changes[batch->count++] = variant.change;
}

static void plan_batch(struct batch *batch)
{
    trials_run(batch->trials, batch->count, TRIAL_TIME, batch->limits);
    for (size_t i = 0; i < batch->count; i++) {
        struct change change = batch->changes[i];
        change.verdict = batch->trials[i].verdict;
        change.seconds = batch->trials[i].seconds;
        change.margin = batch->trials[i].margin;
        if (batch->trials[i].outcome == OUTCOME_DONE)
            record(batch->advice, change);
        else
            omissions_add_job(batch->omissions,
                              arena_format(&batch->advice->arena, "the change '%s'", change.keys),
                              batch->trials[i].outcome, batch->limits, "make it, and check again");
    }
    batch->count = 0;
}

static struct variant with_results_sent(struct variant variant, struct arena *arena)
{
    variant.mapping.keeps_results = false;
    add_key(&variant, "results: send", arena);
    return variant;
}

/* Eager, lazy, and each lazy(K). */
static int scheme_count(const struct mapping *mapping)
{
    return 2 + MIN(mapping->time_rank, MOST_PERIOD_RANK);
}

/* The nth of those, for every variable. */
static struct scheme *uniform_schemes(const struct model *model, int nth, struct arena *arena)
{
    struct scheme *schemes = arena_allocate(arena, (size_t)model->variable_count, sizeof *schemes);
    for (int i = 0; nth > 0 && i < model->variable_count; i++)
        schemes[i] = (struct scheme){.is_lazy = true, .period_rank = nth - 1};
    return schemes;
}

static void propose_scheme(struct batch *batch, struct variant variant, int nth)
{
    struct arena *arena = &batch->advice->arena;
    struct scheme *schemes = uniform_schemes(batch->setup->model, nth, arena);
    bool differs = false;
    for (int i = 0; i < batch->setup->model->variable_count; i++)
        differs |= !schemes_equal(variant.mapping.schemes[i], schemes[i]);
    variant.mapping.schemes = schemes;
    const char *name = arena_take(arena, write_scheme(*schemes, variant.mapping.processor_rank));
    add_key(&variant, arena_format(arena, "broadcast: %s", name), arena);
    if (differs)
        propose(batch, variant);
}

static void propose_schemes(struct batch *batch, struct variant variant)
{
    for (int i = 0; i < scheme_count(&variant.mapping); i++)
        propose_scheme(batch, variant, i);
}

/*
 * Whether one processor's peak under each scheme, with results sent, is far beyond the memory of
 * them all. Peaks take much less time than plans.
 */
static bool is_far_off(const struct placed_mapping *placed, struct arena *arena,
                       const struct limits *limits)
{
    struct setup setup = placed->setup;
    double reach = FAR * (double)setup_processors(&setup) * (double)target_available(setup.target);
    struct mapping lean = *setup.mapping;
    lean.keeps_results = false;
    setup.mapping = &lean;
    bool is_far =
        placed->verdict.has_processors && isl_val_get_d(placed->plan->buffer_bytes) > reach;
    for (int i = scheme_count(&lean) - 1; is_far && i >= 0; i--) {
        lean.schemes = uniform_schemes(setup.model, i, arena);
        is_far = (double)quick_peak(&setup, limits) > reach;
    }
    return is_far;
}

static bool no_fold_can_fit(const struct placed_mapping *placed, const struct limits *limits)
{
    struct mapping unfolded = *placed->setup.mapping;
    unfolded.folds = NULL;
    struct setup setup = placed->setup;
    setup.mapping = &unfolded;
    return cannot_fit(&setup, limits);
}

/* The best other fold, if it is better than the one in use; or else no change. */
static struct variant refolded(const struct placed_mapping *placed, struct arena *arena,
                               const struct limits *limits)
{
    struct variant variant = {.mapping = *placed->setup.mapping};
    bool has_processors = placed->verdict.has_processors;
    if (placed_mapping_was_folded(placed) || variant.mapping.processor_rank == 0 ||
        (has_processors && no_fold_can_fit(placed, limits)))
        return variant;
    struct fold_choice choice = folds_choose(&placed->setup, FOLDS_QUICK, arena, limits);
    bool is_better = choice.counts.compared > 0 &&
                     (!has_processors ||
                      isl_val_lt(choice.verdict.allocated_bytes, placed->verdict.allocated_bytes));
    verdict_free(&choice.verdict);
    if (!is_better)
        return variant;
    variant.mapping = *choice.mapping;
    char *keys = arena_take(arena, folds_text(choice.mapping));
    char *between = checked(strstr(keys, ", fold:"));
    *between = '\0';
    add_key(&variant, keys, arena);
    add_key(&variant, between + strlen(", "), arena);
    return variant;
}

static void try_mappings(struct batch *batch, const struct placed_mapping *placed, double seconds)
{
    struct arena *arena = &batch->advice->arena;
    struct variant plain = {.mapping = *placed->setup.mapping};
    struct variant combined = refolded(placed, arena, batch->limits);
    bool is_refolded = combined.change.keys;
    bool can_send = plain.mapping.keeps_results && (is_refolded || placed->verdict.has_processors);
    if (is_refolded)
        propose(batch, combined);
    if (placed->verdict.has_processors && can_send)
        propose(batch, with_results_sent(plain, arena));
    if (placed->verdict.has_processors)
        propose_schemes(batch, plain);
    plan_batch(batch);
    const struct change *cheapest = batch->advice->cheapest;
    if ((cheapest && !(cheapest->seconds > NEGLIGIBLE_SLOWDOWN * seconds)) ||
        !(is_refolded || can_send))
        return;
    if (can_send)
        combined = with_results_sent(combined, arena);
    if (can_send && is_refolded)
        propose(batch, combined);
    propose_schemes(batch, combined);
    plan_batch(batch);
}

static void try_streams(struct batch *batch)
{
    const char *last[] = {"", ""};
    for (unsigned streams = STREAM_INPUTS; streams <= (STREAM_INPUTS | STREAM_OUTPUTS); streams++) {
        const char *key = streams_key(batch->setup->model, streams, &batch->advice->arena);
        if (!key || strcmp(key, last[0]) == 0 || strcmp(key, last[1]) == 0)
            continue;
        last[streams % 2] = key;
        struct variant variant = {*batch->setup->mapping, {.is_of_model = true}, streams};
        add_key(&variant, key, &batch->advice->arena);
        propose(batch, variant);
    }
    plan_batch(batch);
}

struct advice advice_find(const struct placed_mapping *placed, double seconds,
                          const struct limits *limits, struct omissions *omissions)
{
    struct advice advice = {0};
    advice.cause = cause_find(placed, &advice.arena);
    struct batch batch = {&placed->setup, limits, &advice, .omissions = omissions};
    if (constants_overfill_flash(placed))
        return advice; /* no mapping changes the constants */
    if (placed->setup.mapping->staging_count > 0)
        return advice; /* its schemes and streams must suit its levels, which a search can see to */
    if (placed->setup.backend == BACKEND_MCU)
        try_streams(&batch);
    else if (!is_far_off(placed, &advice.arena, limits))
        try_mappings(&batch, placed, seconds);
    return advice;
}

void advice_free(struct advice *advice)
{
    for (int i = 0; i < advice->count; i++)
        verdict_free(&advice->changes[i].verdict);
    free(advice->changes);
    arena_free(&advice->arena);
    *advice = (struct advice){0};
}
