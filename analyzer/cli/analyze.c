/* pare analyze: the figures of each mapping, symbolically. */
#include "analysis/analyze.h"

#include "cli/options.h"
#include "report/analysis_json.h"

#include <stdlib.h>

enum {
    MOST_EFFORT = 1000
};

static void print_json(const struct model *model, const struct analysis *analyses, FILE *out)
{
    json_object *mappings = json_object_new_array();
    for (int i = 0; i < model->mapping_count; i++)
        json_object_array_add(mappings, json_analysis(model, &analyses[i]));
    json_object *report = json_report(model);
    json_object_object_add(report, "mappings", mappings);
    json_print(report, out);
}

static void report_missing(struct invocation *call, const struct analysis *analysis)
{
    if (analysis->outcome == OUTCOME_DONE)
        return;
    char *why = outcome_describe(analysis->outcome, &call->limits);
    report_limit(&call->diagnostics, analysis->mapping->place,
                 "could not find all figures of this mapping: %s", why);
    report_remedy(&call->diagnostics, "at small sizes, 'pare simulate' finds them by enumeration");
    free(why);
}

static enum pare_status run(struct invocation *call)
{
    const struct model *model = call->model;
    long long effort = 1;
    if (!option_integer(call, "--effort", 0, MOST_EFFORT, &effort) || !require_mappings(call))
        return PARE_BAD_INPUT;
    struct analyze_options options = {.effort = (int)effort};
    struct analysis *analyses = analyze(model, options, &call->limits);
    print_json(model, analyses, call->out);
    for (int i = 0; i < model->mapping_count; i++)
        report_missing(call, &analyses[i]);
    analyses_free(analyses, model);
    return PARE_OK;
}

static const struct option_spec options[] = {
    {.name = "--effort",
     .value = "N",
     .help = "let formulas take N times the work; 0 for numbers alone"},
    {0},
};

const struct command analyze_command = {
    .name = "analyze",
    .summary = "each mapping's memory and bus traffic, as numbers and formulas",
    .details = "Finds exactly how much memory each processor needs and how much crosses the bus,\n"
               "at any size. With one mapping it also shows each variable and dependence.",
    .example = "pare analyze models/gauss.yaml --set N=1000 --mapping wavefront",
    .reads_model = true,
    .options = options,
    .run = run,
};
