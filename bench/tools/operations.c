/* Prints the machine operations of a mapping's slowest node: how often each runs and is written. */
#include "base/effort.h"
#include "budget/run_time.h"
#include "count/context.h"
#include "language/load.h"
#include "simulate/data_file.h"

#include <stdlib.h>
#include <string.h>

static void print_counts(const struct placed_mapping *placed, struct diagnostics *diagnostics)
{
    struct operation_counts counts = {0};
    image_estimate(placed->plan, placed->setup.target, placed->setup.backend, &counts, diagnostics);
    if (placed->setup.backend == BACKEND_BUS) {
        struct wire_use wire = wire_use_find(placed, used_delivery(&placed->setup));
        counts.run[OP_BUS_FRAME] = own_frames(placed, &wire.totals);
        counts.run[OP_BUS_OTHER_FRAME] = wire_frames(&wire.totals) - counts.run[OP_BUS_FRAME];
        wire_use_free(&wire);
    }
    for (int i = 0; i < OP_COUNT; i++)
        printf("%.17g %.17g\n", counts.run[i], counts.written[i]);
}

int main(int count, char **words)
{
    if (count < 5) {
        fputs("usage: operations MODEL MAPPING TARGET CONSTANTS|- [NAME=SIZE...]\n", stderr);
        return EXIT_FAILURE;
    }
    effort_start();
    isl_ctx *ctx = count_context_new();
    struct diagnostics diagnostics = {.out = stderr};
    const char *const *given = (const char *const *)words;
    struct model_choices choices = {count - 5, given + 5, 1, given + 2, NULL};
    struct limits limits = {3600, seconds_now() + 3600, UINT64_C(8) << 30, .jobs = 1};
    struct model *model = model_load(ctx, words[1], &choices, &diagnostics);
    struct target *target = target_load(words[3], &diagnostics);
    if (model && strcmp(words[4], "-") != 0)
        model->given_constants = data_file_read(words[4], &model->arena, &diagnostics);
    struct setup setup = {model, model ? model->mappings : NULL, .target = target};
    struct placed_mapping *placed =
        model && target && backend_choose(NULL, target, &setup.backend, &diagnostics)
            ? (needs_folding(&setup) || setup.backend == BACKEND_BUS
                   ? placed_mapping_new(setup, &limits, &diagnostics)
                   : placed_mapping_plan(setup))
            : NULL;
    if (placed)
        print_counts(placed, &diagnostics);
    placed_mapping_free(placed);
    target_free(target);
    model_free(model);
    isl_ctx_free(ctx);
    return diagnostics.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}
