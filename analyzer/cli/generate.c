/* pare generate: one mapping as a C program that fits its target. */
#include "base/files.h"
#include "budget/cause.h"
#include "budget/levels.h"
#include "cli/checks.h"
#include "cli/command.h"
#include "emit/c/statements.h"
#include "emit/config.h"
#include "emit/gpu.h"
#include "emit/project.h"
#include "report/budget.h"
#include "report/gpu.h"
#include "report/json.h"
#include "report/omissions.h"
#include "report/text.h"
#include "transform/lccp/setups.h"

#include <stdlib.h>
#include <string.h>

/* Gives false after a message unless the command line leaves exactly one mapping. */
static bool require_one_mapping(struct invocation *call)
{
    const struct model *model = call->model;
    if (!require_mappings(call))
        return false;
    if (model->mapping_count == 1)
        return true;
    const char *names = model->mappings[0].name;
    for (int i = 1; i < model->mapping_count; i++)
        names = arena_format(&call->model->arena, "%s, %s", names, model->mappings[i].name);
    report_error(&call->diagnostics, NOWHERE, "generate writes one mapping, but there are %d",
                 model->mapping_count);
    report_remedy(&call->diagnostics, "choose one with --mapping: %s", names);
    return false;
}

/* Takes the shortfall. */
static void refuse(struct invocation *call, const struct mapping *mapping,
                   const struct target *target, char *shortfall)
{
    report_error(&call->diagnostics, mapping->location, "'%s' does not fit %s: %s", mapping->name,
                 target->name, shortfall);
    report_remedy(&call->diagnostics, "'pare check' says what is to blame, and what would fit");
    call->diagnostics.status = PARE_DOES_NOT_FIT;
    free(shortfall);
}

static bool is_accepted(struct invocation *call, const struct placed_mapping *fit)
{
    return fit->verdict.fits ||
           (option_value(call, "--ignore-bounds", 0) && may_fit_when_built(fit));
}

static void refuse_mapping(struct invocation *call, const struct placed_mapping *fit)
{
    refuse(call, fit->written, fit->setup.target, budget_shortfall(fit));
    if (may_fit_when_built(fit))
        report_remedy(&call->diagnostics,
                      "if 'pare measure' finds that the real image fits, add --ignore-bounds");
}

static void refuse_stagings(struct invocation *call, const struct placed_mapping *fit)
{
    report_error(&call->diagnostics, fit->written->stagings->location,
                 "the back end '%s' writes no program for a mapping with levels of memory",
                 backend_names[fit->setup.backend]);
    report_remedy(
        &call->diagnostics,
        "only 'mcu' does; remove 'levels' from '%s', or take its figures from 'pare check'",
        fit->written->name);
}

static json_object *folder_json(struct invocation *call, const struct setup *setup,
                                const struct mapping *written, const struct folder *folder)
{
    json_object *report = json_report(call->model);
    json_object *files = json_object_new_array();
    for (size_t i = 0; i < folder->count; i++)
        tree_put_text(files, NULL, folder->files[i].name);
    tree_put_text(report, "mapping", written->name);
    tree_put_text(report, "target", setup->target->name);
    tree_put_text(report, "backend", backend_names[setup->backend]);
    tree_put(report, "files", files);
    return report;
}

static void print_json(struct invocation *call, const struct placed_mapping *fit,
                       const struct folder *folder, const struct omissions *omissions)
{
    json_object *report = folder_json(call, &fit->setup, fit->written, folder);
    tree_put_value(report, "processors", fit->verdict.processors);
    tree_put_value(report, "allocated_bytes", fit->verdict.allocated_bytes);
    tree_put_integer(report, "frame_bytes", fit->runtime.frame_bytes);
    tree_put(report, "omissions", omissions_json(omissions));
    json_print(report, call->out);
}

static const char USAGE[] =
    "\nIn that folder, 'make check' tests it and 'make run IN=FILE OUT=FILE' runs it.\n";

static void print_title(struct invocation *call, enum backend backend, const char *path)
{
    char *where = text_printable(path);
    fprintf(call->out, "Wrote the %s program into '%s'.\n\n", backend_names[backend], where);
    free(where);
}

static void print_text(struct invocation *call, const struct placed_mapping *fit, const char *path,
                       const struct omissions *omissions)
{
    print_title(call, fit->setup.backend, path);
    config_print_summary(call->out, fit);
    omissions_print(omissions, 0, call->out);
    fputs(USAGE, call->out);
    if (fit->setup.backend == BACKEND_MCU)
        fputs("All that goes on the board is in firmware/.\n", call->out);
}

/* Gives false after a message. */
static bool read_options(struct invocation *call, const struct setup *setup,
                         struct program_options *options)
{
    *options = (struct program_options){.role = backend_role(setup->backend),
                                        .core = setup->target->core,
                                        .has_shadow = option_value(call, "--shadow", 0),
                                        .last_pass = option_value(call, "--print-after", 0)};
    if (options->has_shadow && setup->backend != BACKEND_C && setup->backend != BACKEND_MCU &&
        setup->backend != BACKEND_TILES) {
        report_error(&call->diagnostics, NOWHERE,
                     "--shadow needs the back end 'c', 'mcu' or 'tiles'");
        report_remedy(&call->diagnostics, "add --backend c, which lays out the same buffers");
        return false;
    }
    const char *names = program_pass_name(0);
    for (int i = 0; options->last_pass && program_pass_name(i); i++) {
        if (strcmp(options->last_pass, program_pass_name(i)) == 0)
            return true;
        names =
            i ? arena_format(&call->model->arena, "%s, %s", names, program_pass_name(i)) : names;
    }
    if (options->last_pass) {
        report_error(&call->diagnostics, NOWHERE, "there is no pass '%s'", options->last_pass);
        report_remedy(&call->diagnostics, "the passes are %s", names);
    }
    return !options->last_pass;
}

static void print_loops(struct invocation *call, const struct placed_mapping *fit,
                        struct program_options options)
{
    struct program *program = program_new(fit->plan, options, &call->diagnostics);
    if (program)
        statements_print(call->out, program);
    program_free(program);
}

static void write_program(struct invocation *call, const struct placed_mapping *fit,
                          struct program_options options)
{
    const char *path = option_value(call, "--output", 0);
    struct folder folder = {0};
    struct omissions omissions = {0};
    add_layout_omission(fit, &call->limits, &omissions);
    if (project_make(fit, options, &folder, &call->diagnostics) &&
        folder_write(&folder, path, "generate", &call->diagnostics)) {
        if (call->json)
            print_json(call, fit, &folder, &omissions);
        else
            print_text(call, fit, path, &omissions);
    }
    omissions_free(&omissions);
    folder_free(&folder);
}

/* `placed` is the mapping on a target that is no GPU, or NULL. */
static void write_kernels(struct invocation *call, const struct gpu_fit *fit,
                          const struct placed_mapping *placed, const struct data *constants)
{
    const char *path = option_value(call, "--output", 0);
    struct folder folder = {0};
    bool is_written = gpu_project_make(fit, constants, &folder, &call->diagnostics) &&
                      folder_write(&folder, path, "generate", &call->diagnostics);
    if (is_written && call->json && placed) {
        print_json(call, placed, &folder, &(struct omissions){0});
    } else if (is_written && call->json) {
        json_object *report = folder_json(call, &fit->setup, gpu_fit_named(fit), &folder);
        gpu_put_figures(report, fit);
        json_print(report, call->out);
    } else if (is_written) {
        print_title(call, fit->setup.backend, path);
        gpu_print_summary(call->out, fit);
        if (placed)
            fputs("Note: kernels run on a GPU or the like, so they are held to the limits of "
                  "'gpu'.\n",
                  call->out);
        gpu_print_notes(fit, "", call->out);
        fputs(USAGE, call->out);
    }
    folder_free(&folder);
}

static void generate_kernels(struct invocation *call, struct setup setup,
                             const struct placed_mapping *placed, struct program_options options)
{
    struct target *generic = placed ? target_load("gpu", &call->diagnostics) : NULL;
    setup.target = placed ? generic : setup.target;
    struct gpu_fit *fit = gpu_fit_new(setup, &call->diagnostics);
    if (fit && options.last_pass)
        gpu_print_loops(call->out, fit);
    else if (fit && !fit->shortfall)
        write_kernels(call, fit, placed, options.constants);
    else if (fit)
        refuse(call, gpu_fit_named(fit), setup.target, format("%s", fit->shortfall));
    gpu_fit_free(fit);
    target_free(generic);
}

static void generate(struct invocation *call, struct setup setup, struct program_options options)
{
    if (runs_on_gpu(setup.target, setup.backend)) {
        generate_kernels(call, setup, NULL, options);
        return;
    }
    struct placed_mapping *fit = placed_mapping_new(setup, &call->limits, &call->diagnostics);
    if (fit && !stagings_have_program(&fit->setup))
        refuse_stagings(call, fit);
    else if (fit && !(options.last_pass ? fit->verdict.has_levels : is_accepted(call, fit)))
        refuse_mapping(call, fit);
    else if (fit && backend_has_kernels(setup.backend))
        generate_kernels(call, setup, fit, options);
    else if (fit && options.last_pass)
        print_loops(call, fit, options);
    else if (fit)
        write_program(call, fit, options);
    placed_mapping_free(fit);
}

static enum pare_status run(struct invocation *call)
{
    struct target *target = target_load(option_value(call, "--target", 0), &call->diagnostics);
    struct setup setup = {call->model, call->model->mappings, target, BACKEND_C};
    struct data *constants = NULL;
    struct program_options options = {0};
    bool has_mapping = call->model->mapping_count > 0;
    if (target &&
        backend_choose(option_value(call, "--backend", 0), target, &setup.backend,
                       &call->diagnostics) &&
        ((!has_mapping && runs_on_gpu(target, setup.backend)) || require_one_mapping(call)) &&
        read_constants(call, &constants) && read_options(call, &setup, &options)) {
        options.constants = constants;
        setup.mapping = has_mapping ? setup.mapping : NULL;
        generate(call, has_mapping ? lccp_setup(call->lccp, setup) : setup, options);
    }
    data_free(constants);
    target_free(target);
    return PARE_OK;
}

static const struct option_spec option_specs[] = {
    {"--target", "TARGET", "a target file, or a name from 'pare targets'", .required = true},
    BACKEND_OPTION,
    CONSTANTS_OPTION,
    {"--output", "DIR", "the folder to write", .alias = "-o", .required = true,
     .unless = "--print-after"},
    LCCP_OPTION,
    {.name = "--ignore-bounds", NULL, "write it even if the bounds on stack and code do not fit"},
    {.name = "--shadow", NULL, "make the program check each read against what its cell holds"},
    {.name = "--print-after",
     "PASS",
     "write nothing, and print the loops as that pass leaves them"},
    {0},
};

const struct command generate_command = {
    .name = "generate",
    .summary = "write a mapping as a C program that fits a target",
    .details =
        "Writes one mapping, at the given sizes, as C with a Makefile and a README. It folds\n"
        "the mapping as 'pare check' does, and refuses one that does not fit (exit status\n"
        "1). It replaces no file that it did not write, or that was changed since.",
    .example = "pare generate models/gauss.yaml --target can --mapping cyclic-2x2 -o gauss\n"
               "  make -C gauss check",
    .reads_model = true,
    .options = option_specs,
    .run = run,
};
