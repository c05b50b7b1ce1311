#include "emit/measurement.h"

#include "base/files.h"
#include "base/process.h"
#include "emit/config.h"
#include "emit/project.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MESSAGE_BYTES = 1 << 20,
    MOST_OUTPUT_BYTES = 1 << 30,
};

const char *const measured_names[MEASURED_COUNT] = {
    "ram_bytes", "flash_bytes", "code_bytes", "worst_stack_bytes", "stack_bytes", "instructions",
};

static bool write_folder(const struct placed_mapping *placed, struct measurement_request request,
                         const char *path, struct diagnostics *diagnostics)
{
    struct folder folder = {0};
    struct program_options options = {.role = backend_role(placed->setup.backend),
                                      .core = placed->setup.target->core,
                                      .constants = request.constants};
    bool done = project_make(placed, options, &folder, diagnostics);
    folder_put(&folder, "inputs.txt", request.inputs);
    done = done && folder_write(&folder, path, "measure", diagnostics);
    folder_free(&folder);
    return done;
}

/*
 * The limits are lifted, so that an image past them still gives its figures. A firmware's own build
 * may have left its cross compiler and flags in the environment, which the host's part cannot use.
 */
static int run_make(const char *path, const char *flags, int jobs, struct process *make)
{
    struct arena arena = {0};
    /* clang-format off */
    const char *words[] = {
        "env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL",
        "make", "-s", "-C", path, arena_format(&arena, "-j%d", jobs), "images", "run",
        "PORT=qemu", "PWD=.", "IN=inputs.txt", "OUT=outputs.txt",
        "MEMORY_LIMIT=", "FLASH_LIMIT=", "CC=cc", "CFLAGS=-O0", "LDFLAGS=",
        flags ? arena_format(&arena, "CROSS_CFLAGS=$(CORE_FLAGS) %s", flags) : NULL, NULL,
    };
    /* clang-format on */
    *make = (struct process){(char *const *)words, MOST_MESSAGE_BYTES, .takes_errors = true,
                             .is_unlimited = true};
    int failure = process_run(make);
    make->words = NULL;
    arena_free(&arena);
    return failure;
}

/* Takes the greatest of each figure from the lines "NAME: NUMBER". Gives how many it found. */
static int read_figures(const char *text, int64_t *figures)
{
    int found = 0;
    for (int i = 0; i < MEASURED_COUNT; i++) {
        char *start = format("\n%s: ", measured_names[i]);
        figures[i] = 0;
        found += strstr(text, start) != NULL;
        for (const char *line = text; (line = strstr(line, start)); line++) {
            int64_t figure = strtoll(line + strlen(start), NULL, 10);
            figures[i] = figure > figures[i] ? figure : figures[i];
        }
        free(start);
    }
    return found;
}

/* The compiler's warnings and the like. QEMU's about its unused network card says nothing. */
static void pass_on_messages(const char *text, FILE *out)
{
    for (size_t length = 0; out && *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        char *line = format("\n%.*s", (int)length, text);
        int64_t figures[MEASURED_COUNT];
        if (read_figures(line, figures) == 0 && !strstr(line, "has no peer") &&
            strncmp(line, "\nmake: ***", strlen("\nmake: ***")) != 0)
            fprintf(out, "%s\n", line + 1);
        free(line);
    }
}

static void report_failure(const struct placed_mapping *placed, const char *said,
                           struct diagnostics *diagnostics)
{
    const struct core *core = placed->setup.target->core;
    bool has_image = strstr(said, "\nram_bytes: ") != NULL;
    report_error(diagnostics, placed->written->location, "could not %s the image of '%s' for %s",
                 has_image ? "run" : "build", placed->written->name, core->name);
    if (strstr(said, "undefined reference"))
        report_remedy(diagnostics,
                      "name the files with your functions, by their full paths, in the "
                      "variables BOARD_LDLIBS (for the core) and LDLIBS (for this machine)");
    else if (!strstr(said, "apt-get"))
        report_remedy(diagnostics,
                      "if a tool or library is missing, run on Debian or Ubuntu: "
                      "sudo apt-get install make gcc %s",
                      core->packages);
}

/* Both lines are "y 1 2 VALUE". */
static bool are_close(const char *got, const char *wanted, size_t wanted_length, double tolerance)
{
    size_t name_length = (size_t)((const char *)memrchr(wanted, ' ', wanted_length) - wanted);
    double value = strtod(wanted + name_length, NULL);
    return strncmp(got, wanted, name_length + 1) == 0 && isfinite(value) &&
           fabs(strtod(got + name_length, NULL) - value) < tolerance * (1 + fabs(value));
}

/* The two programs write the same text for the same values. */
static void compare_outputs(const char *got, const char *wanted, const struct model *model,
                            struct measurement *measurement)
{
    int bits = library_function_bits(model);
    double tolerance = bits > 0 ? ldexp(1, -bits / 2) : 0;
    while (*wanted) {
        size_t got_length = strcspn(got, "\n");
        size_t length = strcspn(wanted, "\n");
        if (got_length == length && memcmp(got, wanted, length) == 0)
            measurement->identical++;
        else if (are_close(got, wanted, length, tolerance))
            measurement->close++;
        else if (measurement->different++ == 0)
            measurement->first_difference = format("the image gives '%.*s' where eval gives '%.*s'",
                                                   (int)got_length, got, (int)length, wanted);
        got += got_length + (got[got_length] == '\n');
        wanted += length + (wanted[length] == '\n');
    }
}

static void hold_to_limits(const struct target *target, struct measurement *measurement)
{
    const int64_t *figures = measurement->figures;
    int64_t memory = figures[MEASURED_RAM] + figures[MEASURED_WORST_STACK] +
                     (target->flash == 0 ? figures[MEASURED_FLASH] : 0);
    measurement->memory_shortfall = memory - target_available(target);
    measurement->flash_shortfall = target->flash ? figures[MEASURED_FLASH] - target->flash : 0;
}

static bool measure_in(const char *path, const struct placed_mapping *placed,
                       struct measurement_request request, const struct limits *limits,
                       struct measurement *measurement, struct diagnostics *diagnostics)
{
    struct arena arena = {0};
    struct process make;
    int failure = run_make(path, request.flags, limits->jobs, &make);
    const char *said = arena_format(&arena, "\n%s", make.output);
    pass_on_messages(make.output, diagnostics->out);
    free(make.output);
    const struct source *outputs = NULL;
    if (failure || read_figures(said, measurement->figures) < MEASURED_COUNT)
        report_failure(placed, said, diagnostics);
    else
        outputs = file_read_own(arena_format(&arena, "%s/outputs.txt", path), MOST_OUTPUT_BYTES,
                                &arena, diagnostics);
    measurement->is_compared = outputs && request.outputs;
    if (measurement->is_compared)
        compare_outputs(outputs->text, request.outputs, placed->setup.model, measurement);
    hold_to_limits(placed->setup.target, measurement);
    arena_free(&arena);
    return outputs != NULL;
}

bool measure(const struct placed_mapping *placed, struct measurement_request request,
             const struct limits *limits, struct measurement *measurement,
             struct diagnostics *diagnostics)
{
    struct scratch_folder scratch;
    *measurement = (struct measurement){0};
    if (!scratch_folder_open(&scratch, diagnostics))
        return false;
    bool done = write_folder(placed, request, scratch.path, diagnostics) &&
                measure_in(scratch.path, placed, request, limits, measurement, diagnostics);
    scratch_folder_close(&scratch);
    return done;
}
