#include "report/review/review.h"

#include "budget/points.h"
#include "budget/sizes.h"
#include "language/snippet.h"
#include "report/budget.h"
#include "report/json.h"
#include "report/omissions.h"
#include "report/pages/pages.h"
#include "report/review/growth.h"
#include "report/review/profile.h"
#include "report/targets.h"
#include "search/evaluate/point.h"
#include "transform/lccp/setups.h"

#include <math.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>

enum {
    UNASKED_ROUNDS = 3, /* of the search for the largest size, unless --largest asks for it */
};

void review_start(struct review *review)
{
    review->tree = checked(json_object_new_object());
    tree_put_text(review->tree, "format", REPORT_FORMAT);
    tree_put_integer(review->tree, "format_version", REPORT_FORMAT_VERSION);
    tree_put_text(review->tree, "pare_version", PARE_VERSION);
    tree_list(review->tree, "inputs");
    tree_list(review->tree, "models");
}

void review_add_input(struct review *review, const char *role, const struct source *source)
{
    char hash[SHA256_DIGEST_STRING_LENGTH];
    SHA256Data((const uint8_t *)source->text, source->length, hash);
    json_object *inputs = tree_at(review->tree, "inputs");
    if (item_with(inputs, "sha256", hash))
        return;
    json_object *entry = tree_object(inputs, NULL);
    tree_put_text(entry, "role", role);
    tree_put_text(entry, "file", basename(source->path)); /* the folder differs between machines */
    tree_put_text(entry, "sha256", hash);
}

/* What is not known counts as worst. */
static struct scores scores_of(const struct check_result *one)
{
    enum delivery delivery = used_delivery(&one->placed->setup);
    return (struct scores){{
        [OBJECTIVE_MEMORY] = isl_val_get_d(one->placed->verdict.allocated_bytes),
        [OBJECTIVE_TIME] = one->has_time ? one->time.total : INFINITY,
        [OBJECTIVE_TRAFFIC] = one->has_wire[delivery]
                                  ? real_of(traffic_bytes(&one->wire[delivery], &one->computing))
                                  : INFINITY,
        [OBJECTIVE_ENERGY] = one->has_energy ? as_reported(one->energy.total)
                             : one->placed->setup.target->energy.is_known ? INFINITY
                                                                          : 0,
    }};
}

/* Those that fit come first, the fastest and then the smallest; then the nearest misses. */
static int compare_merits(const void *left, const void *right)
{
    const struct check_result *pair[] = {left, right};
    double keys[2][5];
    for (int i = 0; i < 2; i++) {
        const struct verdict *verdict = &pair[i]->placed->verdict;
        struct scores scores = scores_of(pair[i]);
        double own[] = {!verdict->has_processors, !verdict->fits,
                        verdict->fits ? scores.of[OBJECTIVE_TIME] : 0, scores.of[OBJECTIVE_MEMORY],
                        scores.of[OBJECTIVE_TRAFFIC]};
        memcpy(keys[i], own, sizeof own);
    }
    for (size_t i = 0; i < COUNT_OF(keys[0]); i++) {
        if (keys[0][i] != keys[1][i])
            return keys[0][i] < keys[1][i] ? -1 : 1;
    }
    return (int)(pair[0]->placed->written - pair[1]->placed->written);
}

static bool is_on_front(const struct check_results *all, const struct check_result *one)
{
    static const struct search_options every_objective = {0};
    struct scores own = scores_of(one);
    for (const struct check_result *other = all->items; other < all->items + all->count; other++) {
        struct scores theirs = scores_of(other);
        if (other->placed->verdict.fits && scores_cover(&every_objective, &theirs, &own) &&
            !scores_cover(&every_objective, &own, &theirs))
            return false;
    }
    return one->placed->verdict.fits;
}

/* Gives -1 if there is none. */
static int greatest_parameter(const struct model *model)
{
    int found = -1;
    for (int i = 0; i < model->parameter_count; i++) {
        if (found < 0 || model->parameters[i].value > model->parameters[found].value)
            found = i;
    }
    return found;
}

void review_add_budget(json_object *list, struct need need)
{
    json_object *entry = tree_object(list, NULL);
    tree_put_text(entry, "name", need.memory);
    tree_put_integer(entry, "available_bytes", need.available);
    tree_put_value(entry, "needed_bytes", need.all);
    tree_take_value(entry, "headroom_bytes",
                    isl_val_add_ui(isl_val_neg(need.all), (unsigned long)need.available));
    tree_put_value(entry, "data_bytes", need.data);
    tree_put_whole(entry, "stack_bytes", need.stack);
    tree_put_whole(entry, "code_bytes", need.code);
}

/* Each memory of the target, with what the verdict holds against it. */
static json_object *budget_entries(const struct placed_mapping *fit, json_object *levels)
{
    const struct verdict *verdict = &fit->verdict;
    const struct target *target = fit->setup.target;
    json_object *list = json_object_new_array();
    isl_val *data = isl_val_add_ui(isl_val_copy(verdict->allocated_bytes),
                                   (unsigned long)verdict->image.library_bytes);
    review_add_budget(list, (struct need){"RAM", target_available(target),
                                          verdict_ram_bytes(verdict, target), data,
                                          verdict->image.stack_bytes,
                                          target->flash ? 0 : verdict->image.code_bytes});
    isl_val_free(data);
    if (target->flash)
        review_add_budget(
            list, (struct need){"flash", target->flash, verdict_flash_bytes(verdict, target),
                                verdict->flash_bytes, .code = verdict->image.code_bytes});
    EACH (level, levels) {
        isl_val *bytes = integer_at(level.it, "allocated_bytes", fit->setup.model->ctx);
        review_add_budget(list,
                          (struct need){text_at(level.it, "name"),
                                        json_object_get_int64(tree_at(level.it, "available_bytes")),
                                        isl_val_copy(bytes), .data = bytes});
        isl_val_free(bytes);
    }
    return list;
}

/* What `check` without --lccp says of the mapping of the same name. */
static json_object *before_lccp(const struct review *review, const struct placed_mapping *fit)
{
    struct setup setup = fit->setup;
    setup.model = review->lccp->original;
    setup.mapping = setup.model->mappings;
    while (strcmp(setup.mapping->name, fit->written->name) != 0)
        setup.mapping++;
    struct check_results all = check_results_find(&setup, 1, (struct check_options){.largest = -1},
                                                  review->limits, review->diagnostics);
    json_object *entry = all.count ? json_object_new_object() : NULL;
    if (entry) {
        tree_put_truth(entry, "fits", all.items->placed->verdict.fits);
        tree_put_value(entry, "allocated_bytes", all.items->placed->verdict.allocated_bytes);
        tree_put_value(entry, "peak_bytes", all.items->peak_bytes);
        if (all.items->has_time)
            tree_put_real(entry, "seconds", all.items->time.total);
    }
    check_results_free(&all);
    return entry;
}

void review_put_yaml(json_object *entry, const struct model *model, const struct mapping *mapping)
{
    char *keys = mapping_yaml(model, mapping);
    struct string_buffer buffer;
    print_named_mapping(text_at(entry, "name"), keys, string_buffer_open(&buffer));
    char *yaml = string_buffer_close(&buffer);
    tree_put_text(entry, "yaml", yaml);
    free(yaml);
    free(keys);
}

static void complete_entry(const struct review *review, json_object *entry,
                           const struct check_results *all, size_t rank)
{
    const struct check_result *one = &all->items[rank];
    const struct placed_mapping *fit = one->placed;
    tree_put(entry, "budgets", budget_entries(fit, tree_at(entry, "levels")));
    if (review->lccp && review->lccp->original)
        tree_put(entry, "before_lccp", before_lccp(review, fit));
    enum delivery delivery = used_delivery(&fit->setup);
    tree_take_value(entry, "traffic_bytes",
                    one->has_wire[delivery] ? traffic_bytes(&one->wire[delivery], &one->computing)
                                            : NULL);
    tree_put_truth(entry, "on_front", is_on_front(all, one));
    review_put_yaml(entry, fit->setup.model, fit->setup.mapping);
    tree_put_truth(entry, "detailed", rank < (size_t)review->details);
    struct omissions omissions = {0};
    if (rank < (size_t)review->details)
        profile_add(entry, fit, rank == 0, review->limits, &omissions);
    if (one->has_largest)
        tree_put(entry, "growth", growth_find(fit, &one->largest, review->limits, &omissions));
    if (one->has_largest && one->largest.outcome != OUTCOME_DONE)
        omissions_add_job(&omissions, "the rest of the search for the largest size",
                          one->largest.outcome, review->limits, "run 'pare check --largest'");
    json_object *own = omissions_json(&omissions);
    json_object *list = tree_at(entry, "omissions");
    EACH (omission, own)
        tree_put(list, NULL, json_object_get(omission.it));
    json_object_put(own);
    omissions_free(&omissions);
}

static struct check_results assess(const struct review *review, struct setup setup)
{
    size_t count = (size_t)setup.model->mapping_count;
    struct setup *setups = allocate(count, sizeof *setups);
    for (size_t i = 0; i < count; i++) {
        setups[i] = setup;
        setups[i].mapping = &setup.model->mappings[i];
        if (review->lccp)
            setups[i] = lccp_setup(review->lccp, setups[i]);
    }
    struct check_results all = check_results_find(
        setups, count, (struct check_options){.largest = -1}, review->limits, review->diagnostics);
    free(setups);
    qsort(all.items, all.count, sizeof *all.items, compare_merits);
    int parameter = review->largest ? parameter_position(setup.model, review->largest)
                                    : greatest_parameter(setup.model);
    for (size_t i = 0; parameter >= 0 && i < all.count && i < (size_t)review->details; i++) {
        all.items[i].has_largest = i == 0 || review->largest;
        if (all.items[i].has_largest)
            all.items[i].largest =
                largest_find(all.items[i].placed, parameter, review->largest ? 0 : UNASKED_ROUNDS,
                             review->limits);
    }
    return all;
}

static json_object *mapping_entries(const struct review *review, struct setup setup,
                                    struct detailed *detailed)
{
    struct check_results all = assess(review, setup);
    json_object *checks = budget_json(setup.model, &all);
    json_object *list = json_object_get(tree_at(checks, "mappings"));
    bool has_pick = all.count > 0 && all.items[0].placed->verdict.fits;
    EACH (mapping, list) {
        complete_entry(review, mapping.it, &all, mapping.at);
        const struct placed_mapping *placed = all.items[mapping.at].placed;
        /* The dependences are those of the report's model, which LCCP may have passed over. */
        if (placed->setup.model == setup.model)
            detailed->is_written[placed->written - setup.model->mappings] |=
                truth_at(mapping.it, "detailed");
    }
    if (has_pick && all.items[0].placed->setup.model == setup.model)
        detailed_add_placed(detailed, all.items[0].placed);
    json_object_put(checks);
    check_results_free(&all);
    return list;
}

static json_object *target_entry(const struct review *review, struct setup setup,
                                 struct detailed *detailed)
{
    json_object *list = runs_on_gpu(setup.target, setup.backend)
                            ? review_gpu_mappings(review, setup)
                            : mapping_entries(review, setup, detailed);
    json_object *best = item_of(list, 0);
    json_object *entry = target_json(setup.target);
    tree_put_text(entry, "backend", backend_names[setup.backend]);
    tree_put_text(entry, "pick", truth_at(best, "fits") ? text_at(best, "name") : NULL);
    tree_put(entry, "mappings", list);
    return entry;
}

json_object *review_add_model(struct review *review, const struct setup *setups, size_t count)
{
    const struct model *model = setups->model;
    json_object *entry = json_report(model);
    tree_put(tree_at(review->tree, "models"), NULL, entry);
    tree_put_truth(entry, "after_lccp", false);
    if (review->largest && varied_parameter(model, review->largest, review->diagnostics) < 0)
        return entry;
    struct detailed detailed = {0};
    detailed.is_written =
        arena_allocate(&detailed.arena, (size_t)model->mapping_count, sizeof(bool));
    json_object *targets = tree_list(entry, "targets");
    for (size_t i = 0; i < count && !review->diagnostics->errors; i++)
        tree_put(targets, NULL, target_entry(review, setups[i], &detailed));
    if (!review->diagnostics->errors)
        review_add_dependences(entry, model, &detailed, review->limits);
    free(detailed.folded);
    arena_free(&detailed.arena);
    return entry;
}
