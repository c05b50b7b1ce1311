/* Runs the program that was installed with the library. */
#ifndef PARE_LIBRARY_PROGRAM_H
#define PARE_LIBRARY_PROGRAM_H

#include <pare/pare.h>

/* Waits for it. `words` starts with the program's name, and `input` is its standard input. */
struct pare_result *program_run(char *const *words, const char *input);

#endif
