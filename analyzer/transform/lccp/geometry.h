/* Coordinates and pieces that a person would choose for a set or a function. */
#ifndef PARE_TRANSFORM_LCCP_GEOMETRY_H
#define PARE_TRANSFORM_LCCP_GEOMETRY_H

#include "model/model.h"

#include <isl/aff.h>

/* { [x] -> [y] }, one to one on the set: leaves out the coordinates that its equalities fix. */
__isl_give isl_map *free_coordinates(__isl_keep isl_set *set);

/* The same, but it also leaves out quotients and remainders of others, and divides by strides. */
__isl_give isl_map *dense_coordinates(__isl_keep isl_set *set);

/* { [y] -> [x] }: undoes such coordinates; beyond the set too, if that takes no constraints. */
__isl_give isl_map *undo_coordinates(__isl_take isl_map *coordinates, __isl_keep isl_set *set);

/* Coalesces a set unless it has strides or holes, with which that is slow. */
__isl_give isl_set *tidy(__isl_take isl_set *set);

/* The number of coordinates that `free_coordinates` keeps. */
int free_dimensions(__isl_keep isl_set *set);

/* A single-valued map as a function. If it has few pieces, none of them could be done without. */
__isl_give isl_pw_multi_aff *fewest_pieces(__isl_take isl_map *map);

/* One choice of large, unrelated sizes that meets `assume`, or else the model's own sizes. */
__isl_give isl_set *typical_sizes(const struct model *model);

/* The cells of the set's bounding box at these sizes. */
double box_cells(__isl_take isl_set *set, __isl_keep isl_set *sizes);

/* The map to one coordinate of its images. */
__isl_give isl_map *one_coordinate(__isl_keep isl_map *map, int position);

/* Whether coordinate `to` of each image is coordinate `from` of its point. */
bool equates(__isl_keep isl_map *map, int from, int to);

#endif
