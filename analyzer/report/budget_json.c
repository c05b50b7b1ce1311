#include "language/write.h"
#include "report/budget.h"
#include "report/json.h"
#include "report/omissions.h"

#include "plan/blocks.h"
#include "plan/node_classes.h"
#include "report/level_budgets.h"
#include <math.h>
#include <stdlib.h>

static void put_size(json_object *object, const char *key, int64_t size)
{
    tree_put(object, key, size < 0 ? NULL : json_object_new_int64(size));
}

static void put_verdict(json_object *entry, const struct verdict *verdict,
                        const struct target *target)
{
    tree_put_truth(entry, "fits", verdict->fits);
    tree_put_value(entry, "processors", verdict->processors);
    tree_put_value(entry, "allocated_bytes", verdict->allocated_bytes);
    tree_put_value(entry, "flash_bytes", verdict->flash_bytes);
    if (verdict->image.is_known) {
        tree_put_whole(entry, "stack_bytes", verdict->image.stack_bytes);
        tree_put_whole(entry, "library_bytes", verdict->image.library_bytes);
        tree_put_whole(entry, "code_bytes", verdict->image.code_bytes);
    }
    tree_take_value(entry, "headroom_bytes", verdict_headroom(verdict, target));
}

static json_object *buffer_entries(const struct plan *plan)
{
    json_object *entries = json_object_new_array();
    for (int i = 0; i < plan->storage->buffer_count; i++) {
        json_object *entry = tree_object(entries, NULL);
        tree_put_text(entry, "name", plan->storage->buffers[i].name);
        tree_put_text(entry, "type", type_facts[plan->storage->buffers[i].type].name);
        tree_put_value(entry, "bytes", plan->storage->buffers[i].bytes);
        tree_put_value(entry, "offset", plan->storage->buffers[i].offset);
        tree_put_value(entry, "added_bytes", plan->storage->buffers[i].added_bytes);
    }
    return entries;
}

json_object *budget_fold_json(const struct placed_mapping *fit)
{
    const struct mapping *mapping = fit->setup.mapping;
    json_object *grid = json_object_new_array();
    json_object *folds = json_object_new_array();
    for (int axis = 0; axis < mapping->processor_rank; axis++) {
        char *name = write_fold(mapping->folds[axis]);
        tree_put_integer(grid, NULL, mapping->folds[axis].processors);
        tree_put_text(folds, NULL, name);
        free(name);
    }
    json_object *entry = json_object_new_object();
    tree_put(entry, "grid", grid);
    tree_put(entry, "fold", folds);
    tree_put_integer(entry, "candidates", fit->folds.listed);
    tree_put_integer(entry, "compared", fit->folds.compared);
    tree_put_integer(entry, "given_up", fit->folds.given_up);
    return entry;
}

static json_object *wire_entry(const struct wire_use *use, const struct target *target)
{
    static const char *const routes[ROUTE_COUNT] = {"inputs", "values", "results"};
    json_object *entry = json_object_new_object();
    tree_put_truth(entry, "exact", use->is_exact);
    tree_take_value(entry, "bytes", wire_bytes(use));
    tree_put_whole(entry, "frames", wire_frames(&use->totals));
    for (int route = 0; route < ROUTE_COUNT; route++) {
        json_object *part = json_object_new_object();
        tree_put_value(part, "bytes", use->bytes[route]);
        tree_put_whole(part, "frames", use->totals.frames[route]);
        tree_put(entry, routes[route], part);
    }
    tree_put_whole(entry, "roll_call_frames", use->totals.protocol_frames);
    tree_put_whole(entry, "bus_bits", use->totals.bus_bits);
    if (target->bus.bit_rate > 0)
        tree_put_real(entry, "bus_seconds", use->totals.bus_seconds);
    else
        tree_put(entry, "bus_seconds", NULL);
    return entry;
}

static json_object *traffic_entry(const struct check_result *assessment)
{
    static const char *const keys[DELIVERY_COUNT] = {"broadcast", "point_to_point"};
    json_object *entry = json_object_new_object();
    for (int i = 0; i < DELIVERY_COUNT; i++)
        tree_put(entry, keys[i],
                 assessment->has_wire[i]
                     ? wire_entry(&assessment->wire[i], assessment->placed->setup.target)
                     : NULL);
    return entry;
}

static void put_timed(json_object *entry, const char *key, double figure,
                      const struct check_result *assessment)
{
    if (assessment->has_time)
        tree_put_real(entry, key, figure);
    else
        tree_put(entry, key, NULL);
}

static json_object *time_entry(const struct check_result *assessment)
{
    const struct run_time *time = &assessment->time;
    json_object *entry = json_object_new_object();
    if (assessment->placed->verdict.image.is_known)
        tree_put_whole(entry, "instructions", time->instructions);
    tree_put_whole(entry, "cycles", round(time->cycles));
    put_timed(entry, "seconds", time->total, assessment);
    put_timed(entry, "stream_seconds", time->period, assessment);
    put_timed(entry, "computing_seconds", time->computing, assessment);
    put_timed(entry, "bus_seconds", time->bus, assessment);
    put_timed(entry, "host_link_seconds", time->host_link, assessment);
    put_timed(entry, "level_seconds", time->levels, assessment);
    put_timed(entry, "margin_seconds", time->margin, assessment);
    put_timed(entry, "bus_load", check_result_bus_load(assessment), assessment);
    tree_put_truth(entry, "sampled", assessment->computing.is_sampled);
    return entry;
}

static json_object *change_entries(const struct advice *advice, const struct target *target)
{
    json_object *entries = json_object_new_array();
    for (int i = 0; i < advice->count; i++) {
        json_object *entry = tree_object(entries, NULL);
        tree_put_text(entry, "change", advice->changes[i].keys);
        put_verdict(entry, &advice->changes[i].verdict, target);
        tree_put_text(entry, "yaml", advice->changes[i].yaml);
        tree_put_text(entry, "under", advice->changes[i].is_of_model ? "model" : "mapping");
        tree_put_truth(entry, "cheapest", advice->cheapest == &advice->changes[i]);
        if (!isnan(advice->changes[i].seconds))
            tree_put_real(entry, "seconds", advice->changes[i].seconds);
    }
    return entries;
}

static json_object *largest_entry(const struct largest *largest, const struct model *model)
{
    json_object *entry = json_object_new_object();
    tree_put_text(entry, "parameter", model->parameters[largest->parameter].name);
    put_size(entry, "size", largest->size);
    tree_put_truth(entry, "proven", largest->is_proven);
    put_size(entry, "misses_through", largest->misses_through);
    put_size(entry, "ceiling", largest->ceiling);
    tree_put_integer(entry, "sampled", largest->sampled);
    put_size(entry, "sampled_through", largest->sampled_through);
    put_size(entry, "smaller_miss", largest->smaller_miss);
    tree_put_truth(entry, "finished", largest->outcome == OUTCOME_DONE);
    return entry;
}

/* NULL unless some node of a bus needs less than `allocated_bytes`. */
static json_object *node_entries(const struct placed_mapping *fit)
{
    struct arena arena = {0};
    const struct node_classes *classes =
        fit->setup.backend == BACKEND_BUS ? node_classes_find(fit->plan, &arena) : NULL;
    json_object *sizes = classes && classes->count ? json_object_new_array() : NULL;
    for (int i = 0; sizes && isl_val_cmp_si(fit->plan->processor_count, i) > 0; i++)
        tree_take_value(sizes, NULL,
                        isl_val_sub_ui(isl_val_copy(fit->verdict.allocated_bytes),
                                       (unsigned long)node_saving(fit->plan, classes, i)));
    arena_free(&arena);
    return sizes;
}

static json_object *mapping_entry(const struct check_result *assessment)
{
    const struct placed_mapping *fit = assessment->placed;
    const struct target *target = fit->setup.target;
    json_object *entry = json_object_new_object();
    tree_put_text(entry, "name", fit->written->name);
    tree_put_text(entry, "target", target->name);
    tree_put_text(entry, "backend", backend_names[fit->setup.backend]);
    put_verdict(entry, &fit->verdict, target);
    tree_put_integer(entry, "available_processors", setup_processors(&fit->setup));
    tree_put_integer(entry, "available_bytes", target_available(target));
    tree_put_value(entry, "peak_bytes", assessment->peak_bytes);
    tree_put_value(entry, "constant_bytes", fit->plan->constant_bytes);
    tree_put_value(entry, "buffer_bytes", fit->plan->buffer_bytes);
    tree_take_value(entry, "padding_bytes", plan_padding(fit->plan));
    tree_put(entry, "in_blocks", json_object_new_boolean(is_in_blocks(fit->plan)));
    tree_put_integer(entry, "message_bytes", fit->runtime.message_bytes);
    tree_put_integer(entry, "state_bytes", fit->runtime.state_bytes);
    tree_put(entry, "node_bytes", node_entries(fit));
    tree_put(entry, "buffers", buffer_entries(fit->plan));
    tree_put(entry, "folded", placed_mapping_was_folded(fit) ? budget_fold_json(fit) : NULL);
    tree_put(entry, "traffic", traffic_entry(assessment));
    tree_put(entry, "time_estimate", assessment->has_cycles ? time_entry(assessment) : NULL);
    level_budgets_put(entry, assessment);
    if (assessment->deadline > 0) {
        tree_put_real(entry, "period_seconds", assessment->deadline);
        tree_put(entry, "meets_period",
                 assessment->has_time ? json_object_new_boolean(assessment->meets_deadline) : NULL);
    }
    tree_put_text(entry, "cause", assessment->advice.cause);
    tree_put_text(entry, "not_counted", budget_not_counted(fit));
    tree_put(entry, "changes", change_entries(&assessment->advice, target));
    tree_put(entry, "omissions", omissions_json(&assessment->omissions));
    if (assessment->has_largest)
        tree_put(entry, "largest", largest_entry(&assessment->largest, fit->setup.model));
    return entry;
}

json_object *budget_json(const struct model *model, const struct check_results *assessments)
{
    json_object *entries = json_object_new_array();
    for (size_t i = 0; i < assessments->count; i++)
        tree_put(entries, NULL, mapping_entry(&assessments->items[i]));
    json_object *report = json_report(model);
    tree_put(report, "mappings", entries);
    return report;
}
