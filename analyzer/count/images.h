/* How many points a map gives each point of its domain, for questions about many of them. */
#ifndef PARE_COUNT_IMAGES_H
#define PARE_COUNT_IMAGES_H

#include <isl/map.h>
#include <isl/polynomial.h>

/* The count as a function on the domain of a bounded map without parameters. It calls barvinok. */
__isl_give isl_pw_qpolynomial *count_images(__isl_take isl_map *map);

/* Its value at one point, which is exact below 2^53, or NaN if a library failed. */
double count_at(__isl_keep isl_pw_qpolynomial *count, __isl_keep isl_point *point);

/* The points of a small set, in no set order. Gives NULL if isl fails. */
__isl_give isl_point **points_list(__isl_take isl_set *set, size_t *count);
void points_free(__isl_take isl_point **points, size_t count);

#endif
