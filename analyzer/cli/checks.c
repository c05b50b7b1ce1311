#include "cli/checks.h"

#include "emit/constants.h"
#include "language/quantity.h"
#include "simulate/data_file.h"

#include <string.h>

bool require_mappings(struct invocation *call)
{
    if (call->model->mapping_count > 0)
        return true;
    report_error(&call->diagnostics, (struct source_location){call->model->source, 0, 0},
                 "the model has no mappings to %s", call->command->name);
    report_remedy(&call->diagnostics, "'pare explore -o FILE' finds some; or add 'mappings:' with "
                                      "a name and a 'schedule:' for each computed variable");
    return false;
}

bool check_names_differ(struct invocation *call, const struct target *earlier,
                        const struct target *target)
{
    if (strcmp(earlier->name, target->name) != 0)
        return true;
    report_error(&call->diagnostics, (struct source_location){target->source, 0, 0},
                 "two targets are called '%s': give each its own 'name'", target->name);
    return false;
}

bool check_constants_option(struct invocation *call)
{
    if (!option_value(call, "--constants", 0) || first_constant(call->model))
        return true;
    report_error(&call->diagnostics, NOWHERE, "--constants is given, but the model has none");
    report_remedy(&call->diagnostics, "list them under 'constants:', or leave the option out");
    return false;
}

bool read_constants(struct invocation *call, struct data **data)
{
    const struct variable *constant = first_constant(call->model);
    if (!constant)
        return check_constants_option(call);
    const char *path = option_value(call, "--constants", 0);
    if (!path && !call->model->constants_file) {
        report_error(&call->diagnostics, constant->location,
                     "%s is a constant, so the program needs its values", constant->name);
        report_remedy(&call->diagnostics, "name a data file with --constants; 'pare eval MODEL "
                                          "--template' writes one to start from");
        return false;
    }
    struct model *model = call->model;
    model->given_constants = path ? data_file_read(path, &model->arena, &call->diagnostics) : NULL;
    if (path && !model->given_constants)
        return false;
    *data = data_new_constants(model, &call->diagnostics);
    return *data && data_read_constants(*data, NULL, &call->diagnostics);
}

double read_period(struct invocation *call)
{
    const char *text = option_value(call, "--period", 0);
    double seconds = 0;
    if (text &&
        quantity_parse(text, DIMENSION_SECONDS, "--period", NOWHERE, &call->diagnostics,
                       &seconds) &&
        seconds == 0)
        report_error(&call->diagnostics, NOWHERE, "--period must be more than 0");
    return seconds;
}
