/* What a command declares, and what it is given when it runs. */
#ifndef PARE_CLI_COMMAND_H
#define PARE_CLI_COMMAND_H

#include "base/workers.h"
#include "language/load.h"

#include <json-c/json_types.h>

struct option_spec {
    const char *name;  /* "--target" */
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
    const char *alias; /* "-o", or NULL */
    bool repeats;
    bool required;
    const char *unless; /* an option with which it is not, or NULL */
};

/* A command with this among its options is given the model after LCCP. */
#define LCCP_OPTION                                                                                \
    {                                                                                              \
        .name = "--lccp", .help = "first remove recomputation, as 'pare lccp' does"                \
    }

#define BACKEND_OPTION                                                                             \
    {                                                                                              \
        .name = "--backend", "NAME",                                                               \
        "mcu, c, bus, mpi, tiles, opencl or cuda (default: the target's)"                          \
    }

struct invocation;
struct lccp_setups;

struct command {
    const char *name;
    const char *summary; /* one line */
    const char *details; /* the help's paragraphs */
    const char *example;
    /* A command that reads a model takes its path, --set and --mapping. */
    bool reads_model;
    bool loads_model_itself; /* and so is given only the path */
    const char *operand;     /* what the help calls the one file of a command that reads no model */
    const char *default_operand;       /* NULL if it must be given */
    const char *second_operand;        /* the same for another file; may be NULL */
    int default_seconds;               /* of --timeout; 0 for the usual */
    bool catches_interrupts;           /* see base/workers.h */
    const struct option_spec *options; /* ended by one without a name; may be NULL */
    /* Runs under the limits. After an error the diagnostics' status counts, not the result. */
    enum pare_status (*run)(struct invocation *call);
};

struct invocation {
    const struct command *command;
    struct diagnostics diagnostics;
    struct limits limits;
    isl_ctx *ctx;
    const char *model_path; /* or the operand */
    const char *second_path;
    const char *model_name;       /* what messages call that path; NULL unless the library called */
    FILE *fields;                 /* see library/protocol.h; likewise */
    struct model_choices choices; /* from --set and --mapping */
    struct model *model;          /* checked, with the sizes and mappings asked for */
    struct lccp_setups *lccp;     /* gives each mapping what --lccp runs on a target */
    bool json;
    FILE *out; /* for results, which reach standard output only if the command runs to its end */

    size_t given_count;
    struct given_option *given;
};

/* The value of an option's `nth` use, "" for a flag, or NULL if it was not used that often. */
const char *option_value(const struct invocation *call, const char *name, int nth);

/* All values of a repeatable option. The caller frees the array. */
const char **option_values(const struct invocation *call, const char *name, int *count);

/* Prints the result as JSON and frees it. The library gets its values too. */
void answer_json(struct invocation *call, json_object *answer);

extern const struct command init_command;
extern const struct command analyze_command;
extern const struct command simulate_command;
extern const struct command eval_command;
extern const struct command check_command;
extern const struct command targets_command;
extern const struct command generate_command;
extern const struct command measure_command;
extern const struct command lccp_command;
extern const struct command schedules_command;
extern const struct command explore_command;
extern const struct command import_command;
extern const struct command calibrate_command;
extern const struct command report_command;
extern const struct command diff_command;

#endif
