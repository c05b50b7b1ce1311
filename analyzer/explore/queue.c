#include "explore/queue.h"

#include "base/hash.h"
#include "explore/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    SHORTLIST = 1500, /* only those nearest to the leaders are weighed for each turn */
    NEAR_MISSES = 6,  /* evaluated although they cannot fit, to tell the user the nearest */
    LESSON_WORK = OBJECTIVE_COUNT,
    LESSON_COUNT,
};

static const double REGRET_WEIGHT = 0.4;
static const double EXCESS_WEIGHT = 30;
static const double ODDITY_WEIGHT = 0.01;

/* The logarithms of what was found over what was guessed, and of the work, in a weighted sum. */
struct lessons {
    double sums[LESSON_COUNT];
    double weights[LESSON_COUNT];
};

struct entry {
    const struct candidate *candidate;
    double handicap; /* for its distance from the nearest leader, and for not being plain */
    struct lessons lessons;
};

struct queue {
    struct search *search;
    struct scale scale;
    size_t first; /* those before it are gone */
    size_t count;
    struct entry *entries; /* by handicap */
    struct lessons all;
};

static double oddities(const struct space *space, const struct candidate *candidate)
{
    const struct tuples *rows = &space->schedules[candidate->outline.schedule];
    return (double)rows->count + 2 * rows_extra_pieces(&space->form, rows) +
           2 * space->tilings[candidate->outline.tiling].count +
           space->spreads[candidate->outline.spread].rank;
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    if (a->handicap != b->handicap)
        return a->handicap < b->handicap ? -1 : 1;
    return (a->candidate > b->candidate) - (a->candidate < b->candidate);
}

static bool is_in_shard(const struct search *search, size_t number)
{
    return search->is_divided ||
           (int)(hash_number(number) % (uint64_t)search->shard.count) == search->shard.index - 1;
}

struct queue *queue_new(struct search *search)
{
    struct queue *queue = allocate(1, sizeof *queue);
    *queue = (struct queue){search, scale_of(search),
                            .entries = allocate(search->candidate_count, sizeof(struct entry))};
    struct scores *leaders = allocate(search->leader_count, sizeof *leaders);
    for (size_t i = 0; i < search->leader_count; i++)
        leaders[i] =
            scale_position(&queue->scale, &search->candidates[search->leaders[i]].screened.guess);
    for (size_t i = 0; i < search->candidate_count; i++) {
        const struct candidate *candidate = &search->candidates[i];
        if (!is_in_shard(search, i))
            continue;
        struct scores position = scale_position(&queue->scale, &candidate->screened.guess);
        double regret = INFINITY;
        for (size_t j = 0; j < search->leader_count; j++)
            regret = MIN(regret, position_lag(&position, &leaders[j]));
        queue->entries[queue->count++] = (struct entry){
            candidate,
            .handicap = REGRET_WEIGHT * regret +
                        ODDITY_WEIGHT * oddities(search->space, candidate) +
                        EXCESS_WEIGHT * scale_excess(&queue->scale, &candidate->screened.guess)};
    }
    qsort(queue->entries, queue->count, sizeof *queue->entries, compare_entries);
    free(leaders);
    return queue;
}

void queue_free(struct queue *queue)
{
    free(queue->entries);
    free(queue);
}

static bool is_pointless(const struct queue *queue, const struct scores *bound)
{
    const struct exploration *result = queue->search->result;
    if (queue->scale.wishes->is_exhaustive)
        return false;
    if (scale_excess(&queue->scale, bound) > 0)
        return result->front_count > 0 || queue->all.weights[OBJECTIVE_MEMORY] >= NEAR_MISSES;
    return exploration_covers(result, bound);
}

/* Prunes among the entries before `end`, and closes the gaps from the front. */
static void prune_before(struct queue *queue, size_t end)
{
    size_t kept = end;
    for (size_t i = end; i-- > queue->first;) {
        if (!is_pointless(queue, &queue->entries[i].candidate->screened.bound))
            queue->entries[--kept] = queue->entries[i];
    }
    queue->search->result->coverage.pruned += (double)(kept - queue->first);
    queue->first = kept;
}

void queue_prune(struct queue *queue)
{
    prune_before(queue, queue->count);
}

static size_t shortlist_end(const struct queue *queue)
{
    return MIN(queue->first + SHORTLIST, queue->count);
}

/* What similar candidates taught, drawn towards what all did, and that towards nothing. */
static double lesson(const struct queue *queue, const struct entry *entry, int which)
{
    double doubt = which == LESSON_WORK ? 1e-9 : 3;
    double mean = queue->all.sums[which] / (queue->all.weights[which] + doubt);
    /* A plan is seldom far from the peak, and the few that are say little about the others. */
    mean = which == OBJECTIVE_MEMORY ? fmin(mean, 0.1) : mean;
    return (entry->lessons.sums[which] + mean) / (entry->lessons.weights[which] + 1);
}

static double fixed_part(const struct queue *queue, int objective)
{
    return objective == OBJECTIVE_MEMORY ? queue->search->totals.runtime_bytes - 8 : -1e-30;
}

static struct scores expectation(const struct queue *queue, const struct entry *entry)
{
    const struct screened *screened = &entry->candidate->screened;
    struct scores expected;
    for (int i = 0; i < OBJECTIVE_COUNT; i++) {
        double fixed = fixed_part(queue, i);
        double corrected = fixed + (screened->guess.of[i] - fixed) * exp(lesson(queue, entry, i));
        expected.of[i] = fmax(corrected, screened->bound.of[i]);
    }
    return expected;
}

static double promise(const struct queue *queue, const struct entry *entry,
                      const struct scores *known, size_t count)
{
    struct scores expected = expectation(queue, entry);
    struct scores position = scale_position(&queue->scale, &expected);
    double gain = count ? INFINITY : -0.1 * position_lag(&position, &(struct scores){0});
    for (size_t i = 0; i < count; i++)
        gain = MIN(gain, position_lag(&known[i], &position));
    double usual_work = lesson(queue, &(struct entry){0}, LESSON_WORK);
    gain *= exp(0.5 * (usual_work - lesson(queue, entry, LESSON_WORK)));
    return gain - entry->handicap - EXCESS_WEIGHT / 3 * scale_excess(&queue->scale, &expected);
}

const struct candidate *queue_take(struct queue *queue, const struct scores *pending, size_t count,
                                   struct scores *expected)
{
    for (size_t end = 0;
         end < shortlist_end(queue) && (end == 0 || end - queue->first < SHORTLIST / 2);) {
        end = shortlist_end(queue);
        prune_before(queue, end);
    }
    if (queue->first == queue->count)
        return NULL;
    const struct exploration *result = queue->search->result;
    size_t known_count = result->front_count + count;
    struct scores *known = allocate(known_count, sizeof *known);
    for (size_t i = 0; i < known_count; i++)
        known[i] = scale_position(&queue->scale,
                                  i < count ? &pending[i] : &result->front[i - count].scores);
    size_t best = queue->first;
    double most = -INFINITY;
    for (size_t i = queue->first; i < shortlist_end(queue); i++) {
        double own = promise(queue, &queue->entries[i], known, known_count);
        if (own > most && (i == queue->first ||
                           !is_pointless(queue, &queue->entries[i].candidate->screened.bound))) {
            best = i;
            most = own;
        }
    }
    free(known);
    const struct candidate *taken = queue->entries[best].candidate;
    *expected = expectation(queue, &queue->entries[best]);
    memmove(&queue->entries[queue->first + 1], &queue->entries[queue->first],
            (best - queue->first) * sizeof *queue->entries);
    queue->first++;
    return taken;
}

static double similarity(const struct queue *queue, const struct candidate *a,
                         const struct candidate *b)
{
    const struct space *space = queue->search->space;
    bool same_schedule = a->outline.schedule == b->outline.schedule;
    bool same_tiling = a->outline.tiling == b->outline.tiling;
    bool same_spread = a->outline.spread == b->outline.spread;
    bool same_schemes = a->screened.keeps_results == b->screened.keeps_results &&
                        memcmp(a->screened.schemes, b->screened.schemes,
                               (size_t)space->form.model->variable_count) == 0;
    bool same_guess = scores_cover(queue->scale.wishes, &a->screened.guess, &b->screened.guess) &&
                      scores_cover(queue->scale.wishes, &b->screened.guess, &a->screened.guess);
    double weight = 0.01 * (same_schedule ? 10 : 1) * (same_tiling ? 3 : 1) *
                    (same_spread ? 5 : 1) * (same_schemes ? 3 : 1);
    return weight + same_guess;
}

static void add_lesson(struct lessons *lessons, const double *values, int first, double weight)
{
    for (int i = first; i < LESSON_COUNT; i++) {
        lessons->sums[i] += weight * values[i];
        lessons->weights[i] += weight;
    }
}

void queue_learn(struct queue *queue, const struct candidate *candidate, const struct scores *found,
                 double work)
{
    enum {
        PUPILS = 8 * SHORTLIST,
    };
    double values[LESSON_COUNT] = {[LESSON_WORK] = log(work) + (found ? 0 : 2)};
    for (int i = 0; found && i < OBJECTIVE_COUNT; i++) {
        double fixed = fixed_part(queue, i);
        double guess = candidate->screened.guess.of[i];
        values[i] =
            guess > 0 && found->of[i] > 0 ? log((found->of[i] - fixed) / (guess - fixed)) : 0;
    }
    int first = found ? 0 : LESSON_WORK;
    add_lesson(&queue->all, values, first, 1);
    for (size_t i = queue->first; i < MIN(queue->first + PUPILS, queue->count); i++)
        add_lesson(&queue->entries[i].lessons, values, first,
                   similarity(queue, candidate, queue->entries[i].candidate));
}
