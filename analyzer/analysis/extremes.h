/* The last of the times that a relation gives each point, found so that strides stay simple. */
#ifndef PARE_ANALYSIS_EXTREMES_H
#define PARE_ANALYSIS_EXTREMES_H

#include <isl/map.h>

/* The same relation as `isl_map_lexmax` gives. The range must be a plain tuple. */
__isl_give isl_map *strided_lexmax(__isl_take isl_map *times);

#endif
