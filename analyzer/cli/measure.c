/* pare measure: each mapping's real image, beside what `check` predicts. */
#include "budget/cause.h"
#include "cli/checks.h"
#include "cli/command.h"
#include "report/budget.h"
#include "report/comparison.h"
#include "report/json.h"
#include "report/measurement.h"
#include "simulate/data_file.h"
#include "simulate/evaluate.h"
#include "simulate/text_file.h"
#include "transform/lccp/setups.h"

#include <stdlib.h>

struct request {
    struct invocation *call;
    struct setup setup;
    double period;
    struct measurement_request run;
};

static bool check_target(struct invocation *call, struct setup *setup, double period)
{
    const struct target *target = setup->target;
    struct source_location top = {target->source, 0, 0};
    setup->backend = target->kind == TARGET_MCU ? BACKEND_MCU : BACKEND_BUS;
    if (!target->core) {
        report_error(&call->diagnostics, top, "'%s' has no core to build for", target->name);
        report_remedy(
            &call->diagnostics,
            target->kind == TARGET_MCU || target->kind == TARGET_CLUSTER
                ? "give it one, such as 'core: cortex-m4'"
                : "only microcontrollers and their clusters can be measured; use 'pare check'");
    } else if (period > 0 && timing_lacks(target)) {
        report_error(&call->diagnostics, top, "--period needs %s in the target",
                     timing_lacks(target));
    }
    return call->diagnostics.errors == 0;
}

static bool has_all_values(const struct model *model)
{
    bool has_all = true;
    for (int i = 0; i < model->function_count; i++)
        has_all &= model->functions[i].value != NULL;
    return has_all;
}

/* The texts of the inputs and of `eval`'s outputs go into the model's arena. */
static bool find_outputs(struct invocation *call, struct measurement_request *request)
{
    struct diagnostics *diagnostics = &call->diagnostics;
    struct arena *arena = &call->model->arena;
    struct data *data = data_new(call->model, diagnostics);
    if (!data)
        return false;
    data_seed(data, 1);
    const char *path = option_value(call, "--inputs", 0);
    const struct source *inputs = path ? data_file_read(path, arena, diagnostics) : NULL;
    if (request->constants)
        data_read_constants(data, NULL, diagnostics);
    if (inputs && !diagnostics->errors)
        data_parse(data, inputs, DATA_ARGUMENTS, diagnostics);
    if (!diagnostics->errors) {
        request->inputs = arena_take(arena, data_text(data, DATA_ARGUMENTS));
        if (has_all_values(call->model) && data_evaluate(data, diagnostics))
            request->outputs = arena_take(arena, data_text(data, DATA_OUTPUTS));
        else if (diagnostics->errors && !path)
            report_remedy(diagnostics, "that was for seeded inputs; --inputs names your own");
    }
    data_free(data);
    return diagnostics->errors == 0;
}

/* Gives NULL after a message. */
static json_object *measure_one(struct request *request, const struct placed_mapping *placed,
                                json_object *predicted)
{
    struct invocation *call = request->call;
    if (!may_fit_when_built(placed))
        return measurement_json(predicted, placed, NULL, request->period);
    struct measurement measurement;
    if ((!request->run.inputs && !find_outputs(call, &request->run)) ||
        !measure(placed, request->run, &call->limits, &measurement, &call->diagnostics))
        return NULL;
    json_object *entry = measurement_json(predicted, placed, &measurement, request->period);
    free(measurement.first_difference);
    return entry;
}

static enum pare_status measure_all(struct request *request)
{
    struct invocation *call = request->call;
    size_t count = (size_t)call->model->mapping_count;
    struct setup *setups = arena_allocate(&call->model->arena, count, sizeof *setups);
    for (size_t i = 0; i < count; i++) {
        setups[i] = request->setup;
        setups[i].mapping = &call->model->mappings[i];
        setups[i] = lccp_setup(call->lccp, setups[i]);
    }
    struct check_results all =
        check_results_find(setups, count, (struct check_options){request->period, .largest = -1},
                           &call->limits, &call->diagnostics);
    json_object *checks = budget_json(call->model, &all);
    json_object *report = json_report(call->model);
    json_object *entries = tree_list(report, "mappings");
    bool passes = true;
    for (size_t i = 0; i < all.count && !call->diagnostics.errors; i++) {
        json_object *entry =
            measure_one(request, all.items[i].placed, item_of(tree_at(checks, "mappings"), i));
        passes &= truth_at(entry, "passes");
        if (entry)
            tree_put(entries, NULL, entry);
    }
    if (!call->json && length_of(entries) > 0)
        comparison_print_heading(call->model, call->out);
    EACH (entry, call->json ? NULL : entries)
        measurement_print(entry.it, call->ctx, call->out);
    if (call->json)
        json_print(json_object_get(report), call->out);
    json_object_put(report);
    json_object_put(checks);
    check_results_free(&all);
    return passes ? PARE_OK : PARE_DOES_NOT_FIT;
}

static enum pare_status run(struct invocation *call)
{
    struct target *target = target_load(option_value(call, "--target", 0), &call->diagnostics);
    struct request request = {
        call, {.model = call->model, .target = target}, .period = read_period(call)};
    struct data *constants = NULL;
    bool is_valid = target && check_target(call, &request.setup, request.period) &&
                    require_mappings(call) && read_constants(call, &constants);
    request.run =
        (struct measurement_request){constants, .flags = option_value(call, "--cflags", 0)};
    enum pare_status status = is_valid ? measure_all(&request) : PARE_BAD_INPUT;
    data_free(constants);
    target_free(target);
    return status;
}

static const struct option_spec options[] = {
    {"--target", "TARGET", "a name from 'pare targets', or a file, with a core", .required = true},
    CONSTANTS_OPTION,
    {.name = "--inputs", "FILE", "a data file for the run (default: seeded inputs)"},
    {.name = "--cflags", "FLAGS", "compile with these in place of -O2, or of -Os for a cluster"},
    {.name = "--period", "TIME", "also hold the time of the counted instructions to this"},
    LCCP_OPTION,
    {0},
};

const struct command measure_command = {
    .name = "measure",
    .summary = "build and run each mapping's image, and hold it to a target",
    .details =
        "Builds each mapping's image with the compiler of the target's core, and reads its RAM,\n"
        "flash and worst-case stack. It runs the image on QEMU, counts its instructions, and\n"
        "compares its outputs with those of 'pare eval'. Exit status 1 means that an image does\n"
        "not fit, gives other outputs, or misses the period.",
    .example = "pare measure models/decimator.yaml --target cortex-m4 --mapping streaming",
    .reads_model = true,
    .default_seconds = 600,
    .options = options,
    .run = run,
};
