/* Data files, as `pare eval` reads and writes them: a variable, its subscripts, and a number. */
#ifndef PARE_DATA_H
#define PARE_DATA_H

#include "elements.h"

/* These give false after a message. The output file is replaced whole or not at all. */
bool pare_read_inputs(const char *path, void *const *values);
bool pare_write_outputs(const char *path, void *const *values);

void pare_print_number(FILE *out, const struct pare_variable *variable, union pare_number number);

#endif
