/* Builds a generated program with its core's real tools, and runs it on the emulator. */
#ifndef PARE_EMIT_MEASUREMENT_H
#define PARE_EMIT_MEASUREMENT_H

#include "budget/placed_mapping.h"
#include "simulate/data.h"

/* Each is that of the node which has most. */
enum measured {
    MEASURED_RAM,
    MEASURED_FLASH,
    MEASURED_CODE,
    MEASURED_WORST_STACK, /* from the image's calls */
    MEASURED_STACK,       /* in this run */
    MEASURED_INSTRUCTIONS,
    MEASURED_COUNT,
};

/* As the generated folder prints them. */
extern const char *const measured_names[MEASURED_COUNT];

struct measurement {
    int64_t figures[MEASURED_COUNT];
    /* In bytes; 0 or less if there is room. */
    int64_t memory_shortfall; /* for data and stack, and for the rest if the target has no flash */
    int64_t flash_shortfall;

    /* Of the outputs. Close ones differ only as the board's own exp, log, sin, cos and pow may. */
    bool is_compared;
    int64_t identical;
    int64_t close;
    int64_t different;
    char *first_difference; /* in words, or NULL; the caller frees it */
};

struct measurement_request {
    const struct data *constants; /* NULL if the model has none */
    const char *inputs;           /* the text of a data file */
    const char *outputs;          /* likewise, from `eval`; NULL to compare none */
    const char *flags;            /* for the compiler, after the core's; NULL for the usual */
};

/* The target has a core, and the back end a board. Gives false after a message. */
bool measure(const struct placed_mapping *placed, struct measurement_request request,
             const struct limits *limits, struct measurement *measurement,
             struct diagnostics *diagnostics);

#endif
