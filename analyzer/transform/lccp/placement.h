/* Finds when and where each temporary is computed. */
#ifndef PARE_TRANSFORM_LCCP_PLACEMENT_H
#define PARE_TRANSFORM_LCCP_PLACEMENT_H

#include "transform/lccp/extension.h"

/* Gives each temporary a schedule and an allocation without rules. The caller frees their maps. */
void temporaries_place(const struct extension *extension, struct mapping *mapping);

#endif
