/* Checks that several commands make. Each gives false after a message. */
#ifndef PARE_CLI_CHECKS_H
#define PARE_CLI_CHECKS_H

#include "cli/command.h"
#include "target/target.h"

struct data;

bool require_mappings(struct invocation *call);

/* Results tell targets apart by their names. */
bool check_names_differ(struct invocation *call, const struct target *earlier,
                        const struct target *target);

#define CONSTANTS_OPTION                                                                           \
    {                                                                                              \
        .name = "--constants", "FILE", "a data file with the values of the model's constants"      \
    }

/* Gives false after a message if that option is given for a model without constants. */
bool check_constants_option(struct invocation *call);

/* Reads the values of the model's constants, if it has any. They then enter its estimates too. */
bool read_constants(struct invocation *call, struct data **data);

/* The seconds of --period, or 0 without it or after a message. */
double read_period(struct invocation *call);

#endif
