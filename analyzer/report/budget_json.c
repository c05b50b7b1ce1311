#include "model/write.h"
#include "report/budget.h"
#include "report/json.h"

#include <stdlib.h>

static void put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
}

static void put_text(json_object *object, const char *key, const char *text)
{
    put(object, key, json_object_new_string(text));
}

static void put_integer(json_object *object, const char *key, int64_t value)
{
    put(object, key, json_object_new_int64(value));
}

static void put_truth(json_object *object, const char *key, bool value)
{
    put(object, key, json_object_new_boolean(value));
}

/* Takes the text. */
static void put_printed(json_object *object, const char *key, double value, char *text)
{
    put(object, key, json_object_new_double_s(value, text));
    free(text);
}

static void put_whole(json_object *object, const char *key, double value)
{
    put_printed(object, key, value, format("%.0f", value));
}

static void put_real(json_object *object, const char *key, double value)
{
    put_printed(object, key, value, format("%.9g", value));
}

/* Takes the value. */
static void put_taken(json_object *object, const char *key, isl_val *value)
{
    put(object, key, json_integer(value));
    isl_val_free(value);
}

static void put_size(json_object *object, const char *key, int64_t size)
{
    put(object, key, size < 0 ? NULL : json_object_new_int64(size));
}

static void put_verdict(json_object *entry, const struct verdict *verdict,
                        const struct target *target)
{
    put_truth(entry, "fits", verdict->fits);
    put(entry, "processors", json_integer(verdict->processors));
    put(entry, "allocated_bytes", json_integer(verdict->allocated_bytes));
    put(entry, "flash_bytes", json_integer(verdict->flash_bytes));
    put_taken(entry, "headroom_bytes", verdict_headroom(verdict, target));
}

static json_object *buffer_entries(const struct plan *plan)
{
    json_object *entries = json_object_new_array();
    for (int i = 0; i < plan->buffer_count; i++) {
        json_object *entry = json_object_new_object();
        put_text(entry, "name", plan->buffers[i].name);
        put_text(entry, "type", type_facts[plan->buffers[i].type].name);
        put(entry, "bytes", json_integer(plan->buffers[i].bytes));
        put(entry, "added_bytes", json_integer(plan->buffers[i].added_bytes));
        json_object_array_add(entries, entry);
    }
    return entries;
}

static json_object *fold_entry(const struct fit *fit)
{
    const struct mapping *mapping = fit->setup.mapping;
    json_object *grid = json_object_new_array();
    json_object *folds = json_object_new_array();
    for (int axis = 0; axis < mapping->processor_rank; axis++) {
        char *name = write_fold(mapping->folds[axis]);
        json_object_array_add(grid, json_object_new_int64(mapping->folds[axis].processors));
        json_object_array_add(folds, json_object_new_string(name));
        free(name);
    }
    json_object *entry = json_object_new_object();
    put(entry, "grid", grid);
    put(entry, "fold", folds);
    put_integer(entry, "candidates", fit->folds.listed);
    put_integer(entry, "compared", fit->folds.compared);
    put_integer(entry, "given_up", fit->folds.given_up);
    return entry;
}

static json_object *wire_entry(const struct wire_use *use, const struct target *target)
{
    static const char *const routes[ROUTE_COUNT] = {"inputs", "values", "results"};
    json_object *entry = json_object_new_object();
    put_truth(entry, "exact", use->is_exact);
    put_taken(entry, "bytes", wire_bytes(use));
    put_whole(entry, "frames", wire_frames(&use->totals));
    for (int route = 0; route < ROUTE_COUNT; route++) {
        json_object *part = json_object_new_object();
        put(part, "bytes", json_integer(use->bytes[route]));
        put_whole(part, "frames", use->totals.frames[route]);
        put(entry, routes[route], part);
    }
    put_whole(entry, "roll_call_frames", use->totals.roll_call_frames);
    put_whole(entry, "bus_bits", use->totals.bus_bits);
    if (target->bus.bit_rate > 0)
        put_real(entry, "bus_seconds", use->totals.bus_seconds);
    else
        put(entry, "bus_seconds", NULL);
    return entry;
}

static json_object *traffic_entry(const struct assessment *assessment)
{
    static const char *const keys[DELIVERY_COUNT] = {"broadcast", "point_to_point"};
    json_object *entry = json_object_new_object();
    for (int i = 0; i < DELIVERY_COUNT; i++)
        put(entry, keys[i],
            assessment->has_wire[i]
                ? wire_entry(&assessment->wire[i], assessment->fit->setup.target)
                : NULL);
    return entry;
}

static json_object *time_entry(const struct assessment *assessment)
{
    const struct run_time *time = &assessment->time;
    json_object *entry = json_object_new_object();
    put_real(entry, "seconds", time->total);
    put_real(entry, "computing_seconds", time->computing);
    put_real(entry, "bus_seconds", time->bus);
    put_real(entry, "host_link_seconds", time->host_link);
    put_real(entry, "bus_load", assessment_bus_load(assessment));
    put_truth(entry, "sampled", assessment->computing.is_sampled);
    return entry;
}

static json_object *change_entries(const struct advice *advice, const struct target *target)
{
    json_object *entries = json_object_new_array();
    for (int i = 0; i < advice->count; i++) {
        json_object *entry = json_object_new_object();
        put_text(entry, "change", advice->changes[i].keys);
        put_verdict(entry, &advice->changes[i].verdict, target);
        json_object_array_add(entries, entry);
    }
    return entries;
}

static json_object *largest_entry(const struct largest *largest, const struct model *model)
{
    json_object *entry = json_object_new_object();
    put_text(entry, "parameter", model->parameters[largest->parameter].name);
    put_size(entry, "size", largest->size);
    put_truth(entry, "proven", largest->is_proven);
    put_size(entry, "misses_through", largest->misses_through);
    put_size(entry, "ceiling", largest->ceiling);
    put_integer(entry, "sampled", largest->sampled);
    put_size(entry, "sampled_through", largest->sampled_through);
    put_size(entry, "smaller_miss", largest->smaller_miss);
    put_truth(entry, "finished", largest->outcome == OUTCOME_DONE);
    return entry;
}

static json_object *mapping_entry(const struct assessment *assessment)
{
    const struct fit *fit = assessment->fit;
    const struct target *target = fit->setup.target;
    json_object *entry = json_object_new_object();
    put_text(entry, "name", fit->written->name);
    put_text(entry, "target", target->name);
    put_text(entry, "backend", backend_names[fit->setup.backend]);
    put_verdict(entry, &fit->verdict, target);
    put_integer(entry, "available_processors", setup_processors(&fit->setup));
    put_integer(entry, "available_bytes", target_available(target));
    put(entry, "peak_bytes", assessment->peak_bytes ? json_integer(assessment->peak_bytes) : NULL);
    put(entry, "constant_bytes", json_integer(fit->plan->constant_bytes));
    put(entry, "buffer_bytes", json_integer(fit->plan->buffer_bytes));
    put_taken(entry, "padding_bytes", fit_padding(fit));
    put_integer(entry, "message_bytes", fit->runtime.message_bytes);
    put_integer(entry, "state_bytes", fit->runtime.state_bytes);
    put(entry, "buffers", buffer_entries(fit->plan));
    put(entry, "folded", fit_was_folded(fit) ? fold_entry(fit) : NULL);
    put(entry, "traffic", traffic_entry(assessment));
    put(entry, "time_estimate", assessment->has_time ? time_entry(assessment) : NULL);
    if (assessment->period > 0) {
        put_real(entry, "period_seconds", assessment->period);
        put_truth(entry, "meets_period", assessment->meets_period);
    }
    put(entry, "changes", change_entries(&assessment->advice, target));
    if (assessment->has_largest)
        put(entry, "largest", largest_entry(&assessment->largest, fit->setup.model));
    return entry;
}

json_object *budget_json(const struct model *model, const struct assessments *assessments)
{
    json_object *entries = json_object_new_array();
    for (size_t i = 0; i < assessments->count; i++)
        json_object_array_add(entries, mapping_entry(&assessments->items[i]));
    json_object *report = json_report(model);
    put(report, "mappings", entries);
    return report;
}

json_object *budget_targets_json(struct target *const *targets, size_t count)
{
    json_object *entries = json_object_new_array();
    for (size_t i = 0; i < count; i++) {
        json_object *entry = json_object_new_object();
        put_text(entry, "name", targets[i]->name);
        put_text(entry, "description", targets[i]->description);
        put_text(entry, "kind", target_kind_names[targets[i]->kind]);
        put_integer(entry, "processors", targets[i]->processors);
        put_integer(entry, "memory_bytes", targets[i]->memory);
        put_integer(entry, "reserved_bytes", targets[i]->reserved);
        put_integer(entry, "available_bytes", target_available(targets[i]));
        json_object_array_add(entries, entry);
    }
    json_object *report = json_object_new_object();
    put(report, "targets", entries);
    return report;
}
