#include "report/measurement.h"

#include "report/budget.h"
#include "report/pages/shown.h"

#include <math.h>
#include <stdlib.h>

static void put_predictions(json_object *entry, json_object *predicted)
{
    static const char *const keys[][2] = {{"fits", "fits"},
                                          {"stack_bytes", "stack_bytes"},
                                          {"code_bytes", "code_bytes"},
                                          {"instructions", "time_estimate.instructions"},
                                          {"seconds", "time_estimate.seconds"}};
    json_object *own = tree_object(entry, "predicted");
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        tree_put(own, keys[i][0], json_object_get(tree_at(predicted, keys[i][1])));
    double library = tree_at(predicted, "library_bytes") ? real_at(predicted, "library_bytes") : 0;
    tree_put_whole(own, "ram_bytes", real_at(predicted, "allocated_bytes") + library);
    double in_flash = real_at(predicted, "flash_bytes");
    double flash = (in_flash > 0 ? in_flash : real_at(predicted, "constant_bytes")) +
                   real_at(predicted, "code_bytes");
    if (isfinite(flash))
        tree_put_whole(own, "flash_bytes", flash);
}

/* Instructions are counted, but cycles are not: each instruction keeps its modelled cost. */
static double seconds_of(json_object *predicted, const struct measurement *measurement)
{
    double expected = real_at(predicted, "time_estimate.instructions");
    double ratio =
        expected == 0 ? 1 : (double)measurement->figures[MEASURED_INSTRUCTIONS] / expected;
    return real_at(predicted, "time_estimate.seconds") +
           (ratio - 1) * real_at(predicted, "time_estimate.computing_seconds");
}

static void put_measured(json_object *entry, const struct measurement *measurement, double seconds)
{
    json_object *own = tree_object(entry, "measured");
    for (int i = 0; i < MEASURED_COUNT; i++)
        tree_put_integer(own, measured_names[i], measurement->figures[i]);
    if (isfinite(seconds))
        tree_put_real(own, "seconds", seconds);
    if (!measurement->is_compared) {
        tree_put(entry, "outputs", NULL);
        return;
    }
    json_object *outputs = tree_object(entry, "outputs");
    tree_put_integer(outputs, "identical", measurement->identical);
    tree_put_integer(outputs, "close", measurement->close);
    tree_put_integer(outputs, "different", measurement->different);
    tree_put_text(outputs, "first_difference", measurement->first_difference);
}

static char *shortfall_of(const struct placed_mapping *placed,
                          const struct measurement *measurement)
{
    if (!measurement)
        return budget_shortfall(placed);
    const struct target *target = placed->setup.target;
    long long memory = measurement->memory_shortfall, flash = measurement->flash_shortfall;
    const char *what = target->flash ? "data and stack" : "data, stack and code";
    if (memory > 0 && flash > 0)
        return format(
            "the image needs %lld B more memory for its %s, and %lld B more flash than there is",
            memory, what, flash);
    if (memory > 0)
        return format("the image needs %lld B more memory for its %s than there is", memory, what);
    return flash > 0 ? format("the image needs %lld B more flash than there is", flash) : NULL;
}

json_object *measurement_json(json_object *predicted, const struct placed_mapping *placed,
                              const struct measurement *measurement, double period)
{
    const struct target *target = placed->setup.target;
    json_object *entry = checked(json_object_new_object());
    char *shortfall = shortfall_of(placed, measurement);
    double seconds = measurement ? seconds_of(predicted, measurement) : NAN;
    tree_put_text(entry, "name", placed->written->name);
    tree_put_text(entry, "target", target->name);
    tree_put_text(entry, "core", target->core->name);
    tree_put_text(entry, "backend", backend_names[placed->setup.backend]);
    tree_put_truth(entry, "fits", !shortfall);
    tree_put_text(entry, "shortfall", shortfall);
    tree_put_truth(entry, "passes",
                   !shortfall && measurement->different == 0 && (period == 0 || seconds <= period));
    tree_put_integer(entry, "available_bytes", target_available(target));
    tree_put(entry, "available_flash_bytes",
             target->flash ? json_object_new_int64(target->flash) : NULL);
    if (period > 0) {
        tree_put_real(entry, "period_seconds", period);
        tree_put(entry, "meets_period",
                 isnan(seconds) ? NULL : json_object_new_boolean(seconds <= period));
    }
    put_predictions(entry, predicted);
    if (measurement)
        put_measured(entry, measurement, seconds);
    free(shortfall);
    return entry;
}

static void print_figures(struct page *page, json_object *entry, FILE *out)
{
    static const char *const rows[][4] = {
        {"data (B)", "measured.ram_bytes", "predicted.ram_bytes", "available_bytes"},
        {"stack, at worst (B)", "measured.worst_stack_bytes", "predicted.stack_bytes", ""},
        {"stack, in this run (B)", "measured.stack_bytes", "", ""},
        {"flash (B)", "measured.flash_bytes", "predicted.flash_bytes", "available_flash_bytes"},
        {"of it code (B)", "measured.code_bytes", "predicted.code_bytes", ""},
        {"instructions", "measured.instructions", "predicted.instructions", ""},
    };
    struct table table = {.alignment = "lrrr"};
    table_add_row(&table, (const char *[]){"", "measured", "predicted", "available"});
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        table_add(&table, "%s", rows[i][0]);
        for (size_t j = 1; j < COUNT_OF(rows[i]); j++)
            table_add(&table, "%s",
                      tree_at(entry, rows[i][j]) ? shown_count(page, entry, rows[i][j]) : "");
    }
    table_print(&table, 2, out);
    if (tree_at(entry, "measured.seconds"))
        fprintf(out, "  time: about %s; instructions are counted, and their cycles are modelled\n",
                shown_seconds(page, entry, "measured.seconds"));
    if (tree_at(entry, "meets_period"))
        fprintf(out, "  by that it %s the period of %s\n",
                truth_at(entry, "meets_period") ? "meets" : "MISSES",
                shown_seconds(page, entry, "period_seconds"));
}

static void print_outputs(struct page *page, json_object *outputs, FILE *out)
{
    fprintf(out, "  outputs: %s identical to eval's", shown_count(page, outputs, "identical"));
    if (real_at(outputs, "close") > 0)
        fprintf(out, ", %s close, as the board has its own exp, log, sin, cos and pow",
                shown_count(page, outputs, "close"));
    if (real_at(outputs, "different") > 0)
        fprintf(out, ", %s DIFFERENT: %s", shown_count(page, outputs, "different"),
                text_at(outputs, "first_difference"));
    fputc('\n', out);
}

void measurement_print(json_object *entry, isl_ctx *ctx, FILE *out)
{
    struct arena arena = {0};
    struct page page = {.arena = &arena, ctx};
    const char *verdict = !truth_at(entry, "fits")                  ? "DOES NOT FIT: "
                          : real_at(entry, "outputs.different") > 0 ? "WRONG OUTPUTS"
                          : truth_at(entry, "passes")               ? "fits"
                          : tree_at(entry, "meets_period")          ? "TOO SLOW"
                                                                    : "TIME UNKNOWN";
    const char *line = arena_format(&arena, "%s on %s (%s): %s%s", text_at(entry, "name"),
                                    text_at(entry, "target"), text_at(entry, "core"), verdict,
                                    text_at(entry, "shortfall"));
    fprintf(out, "\n%s\n", arena_take(&arena, text_printable(line)));
    if (tree_at(entry, "measured"))
        print_figures(&page, entry, out);
    if (tree_at(entry, "outputs"))
        print_outputs(&page, tree_at(entry, "outputs"), out);
    else if (tree_at(entry, "measured"))
        fputs(
            "  outputs: not compared, as eval needs a 'value' for each of the model's functions\n",
            out);
    arena_free(&arena);
}
