/* Sorts the operations of one height into families (see terms.h). */
#ifndef PARE_TRANSFORM_LCCP_FAMILIES_H
#define PARE_TRANSFORM_LCCP_FAMILIES_H

#include "transform/lccp/terms.h"

struct family *family_new(struct terms *terms, enum expr_role role);

void view_add(struct terms *terms, struct term *term, struct family *family,
              __isl_take isl_map *members);

/* Gives these terms their views, from those of their operands. */
void families_form(struct terms *terms, struct level level);

#endif
