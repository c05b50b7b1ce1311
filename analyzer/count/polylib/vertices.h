/* The vertices of a polytope as functions of its parameters, from PolyLib. */
#ifndef PARE_COUNT_POLYLIB_VERTICES_H
#define PARE_COUNT_POLYLIB_VERTICES_H

#include <isl/aff.h>
#include <isl/map.h>

/*
 * Visits each vertex of the image of a point of the map's domain, with the part of the domain in
 * which it is one. A vertex may be fractional. Strides are left out.
 */
void vertices_visit(__isl_take isl_basic_map *map,
                    void (*visit)(__isl_keep isl_multi_aff *vertex, __isl_keep isl_set *where,
                                  void *user),
                    void *user);

#endif
