/* pare schedules: the legal one-dimensional schedules, and the fastest of them. */
#include "report/schedules.h"
#include "cli/command.h"
#include "report/json.h"

static enum pare_status run(struct invocation *call)
{
    struct legal_schedules *schedules = legal_schedules_find(call->model, &call->diagnostics);
    if (!schedules)
        return PARE_LIMIT;
    if (call->json)
        json_print(schedules_json(schedules), call->out);
    else
        schedules_print(schedules, call->out);
    legal_schedules_free(schedules);
    return PARE_OK;
}

const struct command schedules_command = {
    .name = "schedules",
    .summary = "list the legal schedules, and find the fastest",
    .details =
        "Prints the constraints that make a one-dimensional affine schedule legal at every size,\n"
        "and the one that takes least time. If there is none, it names the dependences to blame\n"
        "and gives a schedule of more dimensions.",
    .example = "pare schedules models/gauss.yaml",
    .reads_model = true,
    .run = run,
};
