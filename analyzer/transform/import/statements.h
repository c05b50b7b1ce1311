/* Reads the region: its blocks, declarations, loops and conditions. */
#ifndef PARE_TRANSFORM_IMPORT_STATEMENTS_H
#define PARE_TRANSFORM_IMPORT_STATEMENTS_H

#include "transform/import/nest.h"

/* Adds the nest's loops and statements, in the order written. Gives false after a message. */
bool read_region(struct nest *nest);

#endif
