/*
 * The order in which candidates are evaluated: next is the one that promises to add most to the
 * front for its cost. Guesses are corrected by how those of similar candidates turned out.
 */
#ifndef PARE_EXPLORE_QUEUE_H
#define PARE_EXPLORE_QUEUE_H

#include "explore/search.h"

/* It has the candidates of the search's shard. */
struct queue *queue_new(struct search *search);
void queue_free(struct queue *queue);

/*
 * Takes out the next one. It gives NULL if none is left, or if none promises anything and there are
 * more than are `affordable`. `pending` are the scores that are expected
 * of those still being evaluated, and `*expected` becomes this one's.
 */
const struct candidate *queue_take(struct queue *queue, const struct scores *pending, size_t count,
                                   double affordable, struct scores *expected);

/* Notes the work that a candidate took, and its scores unless it failed. */
void queue_learn(struct queue *queue, const struct candidate *candidate, const struct scores *found,
                 double work);

/* Drops, and counts as pruned, all that their bounds prove to add nothing to the front. */
void queue_prune(struct queue *queue);

#endif
