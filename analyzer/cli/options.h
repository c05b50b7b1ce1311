/* The command line: reading it, and the help that describes it. */
#ifndef PARE_CLI_OPTIONS_H
#define PARE_CLI_OPTIONS_H

#include "cli/command.h"

struct given_option {
    const struct option_spec *spec;
    const char *value;
};

/* Fills in `call` from the words after the command's name. Gives false after a message. */
bool options_read(struct invocation *call, int count, char **words);
void options_free(struct invocation *call);

void options_print_help(const struct command *command, FILE *out);

/* Reads an option that is a whole number in a range, if it was given. False after a message. */
bool option_integer(struct invocation *call, const char *name, long long least, long long most,
                    long long *value);

#endif
