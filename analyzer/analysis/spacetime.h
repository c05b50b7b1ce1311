/* Where and when a mapping computes and reads each value, as isl relations. */
#ifndef PARE_ANALYSIS_SPACETIME_H
#define PARE_ANALYSIS_SPACETIME_H

#include "count/sum.h"
#include "model/model.h"

enum sizes {
    GIVEN_SIZES, /* the relations have no parameters */
    ALL_SIZES,   /* they have the model's */
};

struct spacetime {
    const struct model *model;
    const struct mapping *mapping;
    enum sizes sizes;
    enum counting counting; /* of what its processors hold */
    /*
     * By variable. Like an assignment's map, they are not cut to its elements. An input has no
     * times, and no processors unless some own it.
     */
    isl_map **times;          /* { X[v] -> [t] } */
    isl_map **processors;     /* { X[v] -> [p] }: all that compute or own it, after the fold */
    isl_map **emitters;       /* { X[v] -> [p] }: the first of them */
    isl_set **elements;       /* by variable, inputs too */
    isl_map *fold;            /* { [a] -> [p] }; NULL without a grid */
    bool has_windows;         /* along a block fold, p is the start of a window (see blocks.h) */
    isl_pw_multi_aff *starts; /* { [p] -> [lengths, s] }, if it stands for blocks */
    struct findings *found;
};

/* The maps of a `struct reads` (see reads.h). */
struct read_maps {
    isl_map *visits;
    isl_map *times;
    isl_map *own;
};

/* What has been derived from a spacetime so far, for the figures that need it too. */
struct findings {
    struct spacetime *to_count;
    struct read_maps *reads;     /* by variable: for counting */
    signed char *has_even_terms; /* by stage: 1, -1, or 0 if not yet known */
};

/* The model and the mapping must outlive the result. */
struct spacetime *spacetime_new(const struct model *model, const struct mapping *mapping,
                                enum sizes sizes);
void spacetime_free(struct spacetime *spacetime);

/* Whether it has a block fold, and neither replicas nor pipelines. */
bool may_use_windows(const struct model *model, const struct mapping *mapping);

/* For such a mapping. The peaks of all windows bound those of the blocks, however many. */
struct spacetime *spacetime_of_windows(const struct model *model, const struct mapping *mapping,
                                       enum sizes sizes);

/*
 * One for whose reads `held_count` and `reads_moments` give the same, and at all sizes far sooner.
 * Its relations may be those of windows. It lasts as long as the one given.
 */
const struct spacetime *spacetime_to_count(const struct spacetime *spacetime);

/* One of its relations, with the parameters that `starts` expects: the sizes and then the lengths.
 */
__isl_give isl_map *spacetime_with_lengths(const struct spacetime *spacetime,
                                           __isl_take isl_map *map);

/* As bits, those of a sum over the parameters and p along which there are blocks. */
uint64_t block_coordinates(const struct spacetime *spacetime);

/* { X[v] -> [[p] -> [t]] }: where and when each value of a computed variable is produced. */
__isl_give isl_map *spacetime_productions(const struct spacetime *spacetime,
                                          const struct variable *variable);

/* { X[v] -> [p] }: a variable's `processors`, cut to its elements. */
__isl_give isl_map *spacetime_homes(const struct spacetime *spacetime,
                                    const struct variable *variable);

/* { [p] }: those that compute or own something. */
__isl_give isl_set *spacetime_processors(const struct spacetime *spacetime);

/* { Y[v] -> [[p] -> [t]] }: where and when one dependence reads each value. */
__isl_give isl_map *spacetime_reads(const struct spacetime *spacetime,
                                    const struct dependence *dependence);

/* { Y[v] -> [t] }: when one dependence reads each value. */
__isl_give isl_map *spacetime_read_times(const struct spacetime *spacetime,
                                         const struct dependence *dependence);

/* Whether the formulas that place and time a reduction's partial results fit its last terms. */
bool has_even_terms(const struct spacetime *spacetime, const struct stage *stage);

/* { [[p] -> [t]] }: where and when anything is computed. */
__isl_give isl_set *spacetime_positions(const struct spacetime *spacetime);

/* { [t] }: when anything is computed. */
__isl_give isl_set *spacetime_moments(const struct spacetime *spacetime);

/* That of `spacetime_reads`, for the dependences on a variable. */
__isl_give isl_space *spacetime_read_space(const struct spacetime *spacetime,
                                           const struct variable *variable);

/* `spacetime_reads` for all dependences that read the variable. */
__isl_give isl_map *spacetime_all_reads(const struct spacetime *spacetime,
                                        const struct variable *variable);

#endif
