/* The program's side of library/protocol.h. */
#ifndef PARE_CLI_SERVE_H
#define PARE_CLI_SERVE_H

#include "cli/command.h"

enum {
    SERVE_WORDS = 3 /* that the library puts before the command */
};

/* Gives false after a message, unless the words after the program's name come from its library. */
bool serve_begin(struct invocation *call, int count, char **words);

/* Tells the library, if that is who called, that the command has run to its end. */
void serve_end(struct invocation *call, int status);

/* The commands that only the library has. */
extern const struct command load_command;
extern const struct command formula_command;

#endif
