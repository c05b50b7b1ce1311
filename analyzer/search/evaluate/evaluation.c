#include "search/evaluate/evaluation.h"

#include "base/effort.h"
#include "base/hash.h"
#include "language/snippet.h"
#include "model/mapping.h"

#include <math.h>
#include <stdlib.h>

/* The most work for one mapping of a short program. */
static const double MAPPING_WORK = 4400000;
static const double PATIENT_FACTOR = 6;

static const double LEAST_LIMIT = 1e-30; /* in place of 0, so that it can divide */

static void evaluate(void *context, int item, FILE *answer)
{
    (void)item;
    const struct evaluation *evaluation = context;
    const struct search *search = evaluation->search;
    effort_drop_spares(search->request->setup.model->ctx);
    uint64_t allowance = effort_left();
    struct mapping *built =
        evaluation->build ? evaluation->build(search, evaluation->source) : NULL;
    if (evaluation->build && !built)
        job_fail();
    point_answer(search->request, built ? built : evaluation->source, search->busiest_definition,
                 allowance, search->limits, answer);
    mapping_free(built);
}

static uint64_t allowed_work(const struct search_request *request, enum evaluation_effort effort)
{
    double factor = fmin(fmax(sqrt(request->options->effort), 1), PATIENT_FACTOR);
    return work_for(
        request->setup.model,
        (uint64_t)(MAPPING_WORK * factor * (effort == EVALUATION_PATIENT ? PATIENT_FACTOR : 1)));
}

struct evaluation *evaluation_start(struct search *search, struct evaluation like,
                                    enum evaluation_effort effort)
{
    struct evaluation *evaluation = arena_allocate(&search->arena, 1, sizeof *evaluation);
    *evaluation = like;
    evaluation->search = search;
    struct job job = {evaluate, evaluation, .work = allowed_work(search->request, effort)};
    evaluation->task = search_start(search, job, like.key);
    return evaluation;
}

/* Takes the point. Of two that are equally good, the first stays. */
static void offer_to_front(struct exploration *result, struct point point)
{
    const struct search_options *options = result->request.options;
    size_t kept = 0;
    for (size_t i = 0; i < result->front_count; i++) {
        if (scores_cover(options, &result->front[i].scores, &point.scores)) {
            point_free(&point);
            return;
        }
        if (scores_cover(options, &point.scores, &result->front[i].scores))
            point_free(&result->front[i]);
        else
            result->front[kept++] = result->front[i];
    }
    result->front = resize(result->front, kept + 1, sizeof point);
    result->front[kept] = point;
    result->front_count = kept + 1;
}

/* Takes the point. */
static void admit(struct exploration *result, struct point point)
{
    struct excess excess = point_excess(&result->request, &point);
    if (point.fits && excess.needed <= excess.allowed) {
        offer_to_front(result, point);
        return;
    }
    struct excess least =
        result->has_nearest ? point_excess(&result->request, &result->nearest) : excess;
    if (result->has_nearest && least.needed / fmax(least.allowed, LEAST_LIMIT) <=
                                   excess.needed / fmax(excess.allowed, LEAST_LIMIT)) {
        point_free(&point);
        return;
    }
    point_free(&result->nearest);
    result->nearest = point;
    result->has_nearest = true;
}

static char *name_of(const struct evaluation *evaluation)
{
    const struct mapping *own = evaluation->source;
    return evaluation->build ? NULL : format("%s", own->name);
}

static char *failure_yaml(const struct evaluation *evaluation)
{
    const struct model *model = evaluation->search->request->setup.model;
    if (!evaluation->build)
        return mapping_yaml(model, evaluation->source);
    struct mapping *built = evaluation->build(evaluation->search, evaluation->source);
    char *yaml = built ? mapping_yaml(model, built) : format("%s", "");
    mapping_free(built);
    return yaml;
}

static bool record_failure(struct search *search, const struct evaluation *evaluation)
{
    struct exploration *result = search->result;
    if (!search_wait_for_all(search))
        return false;
    result->coverage.failed++;
    result->failures = grow(result->failures, result->failure_count, sizeof *result->failures);
    result->failures[result->failure_count++] = (struct failure){
        name_of(evaluation), failure_yaml(evaluation), evaluation->task->job.outcome};
    return true;
}

bool evaluation_finish(struct search *search, const struct evaluation *evaluation,
                       struct evaluated *found)
{
    const struct job *job = &evaluation->task->job;
    if (!search_wait(search, evaluation->task))
        return false;
    if (job->outcome != OUTCOME_DONE) {
        *found = (struct evaluated){.work = (double)job->work};
        return record_failure(search, evaluation);
    }
    struct point point = point_read(job, search->request->setup.model->ctx);
    if (request_has_objective(search->request, OBJECTIVE_PERIOD))
        point.scores.of[OBJECTIVE_PERIOD] =
            point.period > 0 ? point.period : point.scores.of[OBJECTIVE_TIME];
    point.name = name_of(evaluation);
    point.is_own = point.name != NULL;
    *found = (struct evaluated){true, point.scores, arena_format(&search->arena, "%s", point.yaml),
                                point.work};
    search->result->coverage.evaluated++;
    if (search->request->setup.target->level_count > 0 && point.level_bytes == 0) {
        search->unstaged = grow(search->unstaged, search->unstaged_count, sizeof *search->unstaged);
        search->unstaged[search->unstaged_count++] =
            (struct unstaged_point){found->yaml, point.scores, point.flash_bytes};
    }
    admit(search->result, point);
    return true;
}

static struct mapping *build_draft(const struct search *search, const void *draft)
{
    return mapping_new(search->request->setup.model, draft);
}

static uint64_t hash_assignment(uint64_t hash, const struct assignment *assignment)
{
    char *text = assignment->map ? checked(isl_map_to_str(assignment->map)) : NULL;
    hash = hash_text(hash_number(hash + assignment->replicated), text ? text : "");
    free(text);
    return hash;
}

static uint64_t draft_key(const struct model *model, const struct mapping *draft)
{
    uint64_t key = hash_number(draft->keeps_results);
    if (draft->folds)
        key = hash_bytes(key, draft->folds, (size_t)draft->processor_rank * sizeof *draft->folds);
    for (int i = 0; i < model->variable_count; i++) {
        struct scheme scheme = draft->schemes ? draft->schemes[i] : (struct scheme){0};
        int64_t numbers[] = {scheme.is_lazy, scheme.period_rank, scheme.is_pipeline, scheme.axes};
        key = hash_assignment(hash_bytes(key, numbers, sizeof numbers), &draft->schedules[i]);
        if (draft->processor_rank > 0)
            key = hash_assignment(key, &draft->allocations[i]);
        if (scheme.is_double)
            key = hash_number(key);
    }
    for (int i = 0; i < draft->staging_count; i++) {
        const struct staging *staging = &draft->stagings[i];
        key = hash_number(key + 2 * (uint64_t)staging->depth + staging->is_double);
        key = hash_text(hash_text(key, staging->level), staging->variable);
    }
    return key;
}

static struct evaluation evaluation_of(const struct search *search, const struct mapping *mapping)
{
    if (mapping->name)
        return (struct evaluation){NULL, mapping, .key = hash_text(HASH_START, mapping->name)};
    return (struct evaluation){build_draft, mapping,
                               .key = draft_key(search->request->setup.model, mapping)};
}

bool evaluate_mappings(struct search *search, const struct mapping *mappings, size_t count,
                       struct evaluated *found)
{
    size_t first = (size_t)search->shard.index - 1;
    size_t stride = (size_t)search->shard.count;
    struct evaluation **started = arena_allocate(&search->arena, count, sizeof *started);
    search->result->coverage.candidates += (double)count;
    for (size_t i = first; i < count; i += stride)
        started[i] =
            evaluation_start(search, evaluation_of(search, &mappings[i]), EVALUATION_PATIENT);
    for (size_t i = 0; i < count; i++) {
        struct evaluated one = {0};
        if (started[i] && !evaluation_finish(search, started[i], &one))
            return false;
        if (found)
            found[i] = one;
    }
    return true;
}
