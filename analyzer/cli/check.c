/* pare check: whether each mapping's program fits each target. */
#include "budget/sizes.h"
#include "cli/checks.h"
#include "cli/command.h"
#include "report/budget.h"
#include "report/gpu.h"
#include "simulate/data.h"
#include "transform/lccp/setups.h"

#include <stdlib.h>
#include <sys/param.h>

struct request {
    struct check_options asked;
    size_t target_count;
    struct target **targets;
    size_t setup_count;
    struct setup *setups; /* by target, then by mapping */
    size_t gpu_count;
    struct gpu_setup {
        struct setup setup;
        size_t position; /* among all setups */
    } * gpus;
};

static void add_target(struct invocation *call, struct request *request, const char *name)
{
    struct target *target = target_load(name, &call->diagnostics);
    if (!target)
        return;
    struct source_location top = {target->source, 0, 0};
    for (size_t i = 0; i < request->target_count; i++)
        check_names_differ(call, request->targets[i], target);
    if (request->asked.deadline > 0 && timing_lacks(target))
        report_error(&call->diagnostics, top, "--period needs %s in the target",
                     timing_lacks(target));
    request->targets = grow(request->targets, request->target_count, sizeof(struct target *));
    request->targets[request->target_count++] = target;
}

/* A model without mappings gets a derived one. */
static void add_gpu_setups(struct invocation *call, struct request *request, struct setup setup)
{
    if (request->asked.largest >= 0) {
        report_error(&call->diagnostics, NOWHERE, "--largest is not for a GPU, such as '%s'",
                     setup.target->name);
        report_remedy(&call->diagnostics, "try sizes with --set");
    }
    for (int i = 0; i == 0 || i < call->model->mapping_count; i++) {
        setup.mapping = call->model->mapping_count ? &call->model->mappings[i] : NULL;
        request->gpus = grow(request->gpus, request->gpu_count, sizeof *request->gpus);
        request->gpus[request->gpu_count] =
            (struct gpu_setup){setup.mapping ? lccp_setup(call->lccp, setup) : setup,
                               request->gpu_count + request->setup_count};
        request->gpu_count++;
    }
}

static void add_setups(struct invocation *call, struct request *request,
                       const struct target *target)
{
    struct setup setup = {.model = call->model, .target = target};
    if (!backend_choose(option_value(call, "--backend", 0), target, &setup.backend,
                        &call->diagnostics))
        return;
    if (runs_on_gpu(target, setup.backend)) {
        add_gpu_setups(call, request, setup);
        return;
    }
    if (!require_mappings(call))
        return;
    for (int i = 0; i < call->model->mapping_count; i++) {
        setup.mapping = &call->model->mappings[i];
        request->setups = grow(request->setups, request->setup_count, sizeof setup);
        request->setups[request->setup_count++] = lccp_setup(call->lccp, setup);
    }
}

static struct request read_request(struct invocation *call)
{
    struct request request = {.asked.needs_peak = call->json};
    request.asked.deadline = read_period(call);
    const char *largest = option_value(call, "--largest", 0);
    request.asked.largest =
        largest ? varied_parameter(call->model, largest, &call->diagnostics) : -1;
    struct data *constants = NULL;
    if (option_value(call, "--constants", 0))
        read_constants(call, &constants);
    data_free(constants);
    const char *name = NULL;
    for (int nth = 0; (name = option_value(call, "--target", nth)); nth++)
        add_target(call, &request, name);
    for (size_t i = 0; i < request.target_count && !call->diagnostics.errors; i++)
        add_setups(call, &request, request.targets[i]);
    return request;
}

/* Adds to the JSON report, or prints if that is NULL. Gives whether all pass. */
static bool assess_gpus(struct invocation *call, const struct request *request, json_object *report)
{
    double deadline = request->asked.deadline;
    bool passes = true;
    for (size_t i = 0; i < request->gpu_count; i++) {
        struct gpu_fit *fit = gpu_fit_new(request->gpus[i].setup, &call->diagnostics);
        if (fit && report) {
            json_object *entries = tree_at(report, "mappings");
            json_object_array_insert_idx(entries,
                                         MIN(request->gpus[i].position, length_of(entries)),
                                         gpu_json(fit, deadline));
        } else if (fit) {
            fputs(i > 0 || request->setup_count > 0 ? "\n" : "", call->out);
            gpu_print(fit, deadline, call->out);
        }
        passes &= fit && !fit->shortfall && (deadline <= 0 || fit->roofline.seconds <= deadline);
        gpu_fit_free(fit);
    }
    return passes;
}

static enum pare_status assess(struct invocation *call, const struct request *request)
{
    struct check_results all = check_results_find(
        request->setups, request->setup_count, request->asked, &call->limits, &call->diagnostics);
    json_object *report = call->json ? budget_json(call->model, &all) : NULL;
    if (!report && request->setup_count > 0)
        budget_print(&all, call->out);
    bool passes = assess_gpus(call, request, report);
    if (report)
        answer_json(call, report);
    for (size_t i = 0; i < all.count; i++)
        passes &= check_result_passes(&all.items[i]);
    check_results_free(&all);
    return passes ? PARE_OK : PARE_DOES_NOT_FIT;
}

static enum pare_status run(struct invocation *call)
{
    struct request request = read_request(call);
    enum pare_status status = call->diagnostics.errors ? PARE_BAD_INPUT : assess(call, &request);
    while (request.target_count > 0)
        target_free(request.targets[--request.target_count]);
    free(request.targets);
    free(request.setups);
    free(request.gpus);
    return status;
}

static const struct option_spec options[] = {
    {"--target", "TARGET", "a name from 'pare targets', or a file (repeatable)", .repeats = true,
     .required = true},
    BACKEND_OPTION,
    CONSTANTS_OPTION,
    {.name = "--largest", "PARAMETER", "also find the largest value at which each mapping fits"},
    {.name = "--period", "TIME", "also hold the estimated run time to this, such as 1ms"},
    LCCP_OPTION,
    {0},
};

const struct command check_command = {
    .name = "check",
    .summary = "tell whether each mapping's program fits a target",
    .details =
        "Tells whether the program that 'pare generate' writes for each mapping fits each target:\n"
        "the bytes by buffer and the headroom, or the shortfall and changes that do fit. It also\n"
        "counts bus traffic and estimates the run time. A mapping without a grid is folded if it\n"
        "needs more processors than there are. Exit status 1 means that a mapping does not fit,\n"
        "or misses the period.",
    .example = "pare check models/gauss.yaml --target can --mapping wavefront --largest N",
    .reads_model = true,
    .options = options,
    .run = run,
};
