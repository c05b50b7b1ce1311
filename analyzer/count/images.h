/* The parts of `count_images`, for count/ itself. */
#ifndef PARE_COUNT_IMAGES_H
#define PARE_COUNT_IMAGES_H

#include "count/direct/system.h"
#include "count/sum.h"

/*
 * Calls `visit` on convex pieces of the map that do not overlap. They are flat, their floors are
 * known, and the parameters have become their first inputs. With `starts`, those are the pieces of
 * the map at starts(p), which are cut apart before that is put in. Parameters of the map that
 * `starts` lacks are its first outputs.
 */
isl_stat images_foreach(__isl_take isl_map *map, __isl_keep isl_pw_multi_aff *starts,
                        isl_stat (*visit)(__isl_take isl_basic_map *piece, void *user), void *user);

/* `count_images` by barvinok alone, whose pieces are fewer. */
struct sum *count_by_chambers(struct sum *sum, __isl_take isl_map *map);

/* Adds a system's count to the sum. `as_map` gives the same for barvinok, should that be needed. */
struct sum *count_system(struct sum *sum, const struct system *system, isl_ctx *ctx,
                         isl_basic_map *(*as_map)(const void *context), const void *context);

#endif
