/* A program as C, with the user's own functions. Each back end puts its interface around that. */
#ifndef PARE_EMIT_FUNCTIONS_H
#define PARE_EMIT_FUNCTIONS_H

#include "loops/program.h"

/* The static function pare_steps, and all that it needs after pare_arithmetic.h and the macros. */
void program_print(FILE *out, const struct program *program);

void program_print_title(FILE *out, const struct program *program);

/* The start of a source file that stands alone, up to pare_arithmetic.h. */
void program_print_includes(FILE *out, const struct program *program, const char *header_name);

/* The macros that tell pare_arithmetic.h what the model uses. They go before it. */
void arithmetic_print_choices(FILE *out, const struct model *model);

/* The user's functions that are called, and not put in line. */
void user_functions_print(FILE *out, const struct model *model);

#endif
