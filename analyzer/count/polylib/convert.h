/*
 * Between isl and PolyLib. barvinok's other headers rename PolyLib's types, so no file may
 * include both them and this.
 */
#ifndef PARE_COUNT_POLYLIB_CONVERT_H
#define PARE_COUNT_POLYLIB_CONVERT_H

#include <barvinok/polylib.h>
#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

enum {
    MOST_RAYS = 4096 /* PolyLib's working space */
};

/* Its variables are the image's dimensions and the floors; its parameters, the map's and the
 * domain. */
Polyhedron *polyhedron_of(__isl_keep isl_basic_map *map);

/* From rows of PolyLib's constraints on the parameters and dimensions of a space. */
__isl_give isl_basic_set *set_of_constraints(Value **rows, unsigned count,
                                             __isl_take isl_space *space);

/* From a coefficient for each parameter and dimension of the space, and then a constant. */
__isl_give isl_aff *aff_of_row(Value *row, __isl_take isl_space *space);

#endif
