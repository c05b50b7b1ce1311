/* The forms of a front that programs read. */
#include "report/front.h"

#include "budget/assessment.h"
#include "model/write.h"
#include "report/json.h"
#include "report/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void put_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static json_object *number_json(double number)
{
    char *digits = format(number == floor(number) ? "%.0f" : "%.9g", number);
    json_object *json = json_object_new_double_s(number, digits);
    free(digits);
    return json;
}

static void put_number(json_object *object, const char *key, double number)
{
    json_object_object_add(object, key, number_json(number));
}

static const char *time_unit(const struct exploration *exploration)
{
    return timing_lacks(exploration->problem.setup.target) ? "cycles" : "seconds";
}

static json_object *point_json(const struct point *point)
{
    json_object *entry = json_object_new_object();
    put_text(entry, "name", point->name);
    json_object_object_add(entry, "own", json_object_new_boolean(point->is_own));
    json_object_object_add(entry, "processors", json_integer(point->processors));
    json_object_object_add(entry, "allocated_bytes", json_integer(point->allocated_bytes));
    json_object_object_add(entry, "buffer_bytes", json_integer(point->buffer_bytes));
    put_number(entry, "time", point->scores.of[OBJECTIVE_TIME]);
    json_object_object_add(entry, "traffic_bytes", json_integer(point->traffic_bytes));
    put_number(entry, "frames", point->frames);
    put_text(entry, "schedule", point->schedule);
    put_text(entry, "allocation", point->allocation);
    put_text(entry, "schemes", point->schemes);
    put_text(entry, "yaml", point->yaml);
    return entry;
}

static json_object *nearest_json(const struct exploration *exploration)
{
    if (!exploration->has_nearest)
        return NULL;
    struct excess excess = point_excess(&exploration->problem, &exploration->nearest);
    json_object *entry = point_json(&exploration->nearest);
    put_text(entry, "limit", limit_name(excess.limit));
    put_number(entry, "needed", excess.needed);
    put_number(entry, "allowed", excess.allowed);
    return entry;
}

static json_object *coverage_json(const struct coverage *coverage)
{
    json_object *entry = json_object_new_object();
    put_number(entry, "schedules", coverage->schedules);
    put_number(entry, "tilings", coverage->tilings);
    put_number(entry, "allocations", coverage->spreads);
    put_number(entry, "outlines", coverage->outlines);
    put_number(entry, "screened", coverage->screened);
    json_object_object_add(entry, "screened_at_own_sizes",
                           json_object_new_boolean(coverage->is_traced));
    put_number(entry, "candidates", coverage->candidates);
    put_number(entry, "evaluated", coverage->evaluated);
    put_number(entry, "pruned", coverage->pruned);
    put_number(entry, "failed", coverage->failed);
    put_number(entry, "lost_jobs", coverage->lost_jobs);
    return entry;
}

static json_object *failures_json(const struct exploration *exploration)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < exploration->failure_count; i++) {
        const struct failure *failure = &exploration->failures[i];
        json_object *entry = json_object_new_object();
        put_text(entry, "name", failure->name);
        put_text(entry, "cause",
                 failure->outcome == OUTCOME_OUT_OF_WORK     ? "work"
                 : failure->outcome == OUTCOME_OUT_OF_MEMORY ? "memory"
                                                             : "crash");
        put_text(entry, "yaml", failure->yaml);
        json_object_array_add(array, entry);
    }
    return array;
}

static json_object *scores_json(const struct scores *scores)
{
    json_object *entry = json_object_new_object();
    for (int i = 0; i < OBJECTIVE_COUNT; i++)
        put_number(entry, objective_names[i], scores->of[i]);
    return entry;
}

static json_object *forecasts_json(const struct exploration *exploration)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < exploration->forecast_count; i++) {
        const struct forecast *forecast = &exploration->forecasts[i];
        json_object *entry = json_object_new_object();
        json_object_object_add(entry, "bound", scores_json(&forecast->bound));
        json_object_object_add(entry, "guess", scores_json(&forecast->guess));
        json_object_object_add(entry, "found", scores_json(&forecast->found));
        put_number(entry, "work", forecast->work);
        put_text(entry, "yaml", forecast->yaml);
        json_object_array_add(array, entry);
    }
    return array;
}

static json_object *page_json(const struct front_page *page, bool lists_all)
{
    static const char *const endings[] = {"complete", "effort", "interrupted", "timeout"};
    const struct exploration *exploration = page->exploration;
    const struct setup *setup = &exploration->problem.setup;
    json_object *entry = json_report(setup->model);
    put_text(entry, "target", setup->target->name);
    put_text(entry, "backend", backend_names[setup->backend]);
    json_object_object_add(entry, "available_bytes",
                           json_object_new_int64(target_available(setup->target)));
    json_object_object_add(entry, "lccp", json_object_new_boolean(page->is_lccp));
    json_object *objectives = json_object_new_array();
    for (int i = 0; i < OBJECTIVE_COUNT; i++) {
        if (!exploration->problem.wishes->ignores[i])
            json_object_array_add(objectives, json_object_new_string(objective_names[i]));
    }
    json_object_object_add(entry, "objectives", objectives);
    put_text(entry, "time_unit", time_unit(exploration));
    put_text(entry, "ending", endings[exploration->ending]);
    json_object_object_add(entry, "coverage", coverage_json(&exploration->coverage));
    json_object *front = json_object_new_array();
    for (size_t i = 0; i < exploration->front_count; i++)
        json_object_array_add(front, point_json(&exploration->front[i]));
    json_object_object_add(entry, "front", front);
    json_object_object_add(entry, "nearest_miss", nearest_json(exploration));
    json_object_object_add(entry, "failures", failures_json(exploration));
    put_text(entry, "file", page->path);
    char *equations = model_write(setup->model, NULL, 0);
    put_text(entry, "model_yaml", equations);
    free(equations);
    put_text(entry, "target_yaml", setup->target->source->text);
    if (lists_all)
        json_object_object_add(entry, "evaluated", forecasts_json(exploration));
    return entry;
}

json_object *fronts_json(const struct front_page *pages, size_t count, bool lists_all)
{
    json_object *report = json_object_new_object();
    json_object *searches = json_object_new_array();
    json_object_object_add(report, "format", json_object_new_int(FRONT_FORMAT));
    json_object_object_add(report, "searches", searches);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(searches, page_json(&pages[i], lists_all));
    return report;
}

static void print_integer(FILE *out, isl_val *value)
{
    char *digits = checked(isl_val_to_str(value));
    fprintf(out, "%s,", digits);
    free(digits);
}

static void print_line(const struct front_page *page, const struct point *point, FILE *out)
{
    const struct setup *setup = &page->exploration->problem.setup;
    print_csv_cell(out, setup->model->name, ',');
    for (int i = 0; model_size(setup->model, i); i++)
        fprintf(out, "%s%s=%" PRId64, i ? " " : "", model_size(setup->model, i)->name,
                model_size(setup->model, i)->value);
    fputc(',', out);
    print_csv_cell(out, setup->target->name, ',');
    fprintf(out, "%s,", page->is_lccp ? "on" : "off");
    print_csv_cell(out, point->name, ',');
    print_integer(out, point->processors);
    print_integer(out, point->allocated_bytes);
    print_integer(out, point->buffer_bytes);
    fprintf(out, "%.9g,%s,", point->scores.of[OBJECTIVE_TIME], time_unit(page->exploration));
    print_integer(out, point->traffic_bytes);
    fprintf(out, "%.0f,", point->frames);
    print_csv_cell(out, point->schedule, ',');
    print_csv_cell(out, point->allocation, ',');
    print_csv_cell(out, point->schemes, '\n');
}

void fronts_print_csv(const struct front_page *pages, size_t count, FILE *out)
{
    fputs("model,sizes,target,lccp,mapping,processors,allocated_bytes,buffer_bytes,time,time_unit,"
          "traffic_bytes,frames,schedule,allocation,schemes\n",
          out);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < pages[i].exploration->front_count; j++)
            print_line(&pages[i], &pages[i].exploration->front[j], out);
    }
}
