/* Finds when and where each temporary is computed. */
#ifndef PARE_TRANSFORM_LCCP_PLACEMENT_H
#define PARE_TRANSFORM_LCCP_PLACEMENT_H

#include "transform/lccp/extension.h"

/*
 * Sets the maps of each temporary's schedule, to the time of its first reader, and of its
 * allocation; the caller frees them. `replicated` gets, by variable, a bit for each processor
 * coordinate that is to be "*" in place of what the map says.
 */
void temporaries_place(const struct extension *extension, struct mapping *mapping,
                       uint64_t *replicated);

#endif
