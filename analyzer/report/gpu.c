#include "report/gpu.h"

#include "budget/run_time.h"
#include "language/snippet.h"
#include "language/write.h"
#include "loops/ir/walk.h"
#include "plan/gpu/homes.h"
#include "report/front.h"
#include "report/json.h"
#include "report/text.h"

#include <inttypes.h>
#include <stdlib.h>

static double most_threads(const struct gpu_fit *fit, const struct kernel_code *code)
{
    return shape_blocks(fit->gpu, code->kernel, &code->shape) *
           (double)shape_threads(fit->gpu, &code->shape);
}

/* Whether one thread runs through a recurrence or a sum while all others wait. */
static bool is_serial(const struct gpu_fit *fit, const struct kernel_code *code)
{
    return most_threads(fit, code) == 1 && ir_has_loop(code->function->body);
}

static json_object *notes_of(const struct gpu_fit *fit)
{
    json_object *notes = json_object_new_array();
    const struct mapping *mapping = fit->setup.mapping;
    struct arena arena = {0};
    if (fit->derived)
        tree_put_text(notes, NULL,
                      arena_format(&arena,
                                   "%s, so pare derived one, which 'pare explore -o' writes",
                                   fit->written ? "the mapping has no allocation"
                                                : "the model has no mapping"));
    if (gpu_fit_named(fit)->staging_count > 0)
        tree_put_text(notes, NULL, "shared memory takes the place of the mapping's levels");
    if (mapping->folds)
        tree_put_text(notes, NULL, "blocks take the place of the grid and the fold");
    if (mapping->has_launch_rank && fit->gpu->launch_rank > mapping->launch_rank)
        tree_put_text(notes, NULL,
                      arena_format(&arena,
                                   "'launch' is %d in place of %d, as a block can take at most %d "
                                   "phases and a halo of %d points",
                                   fit->gpu->launch_rank, mapping->launch_rank, MOST_PHASES,
                                   MOST_HALO));
    for (int i = 0; i < fit->gpu->kernel_count; i++) {
        const struct kernel_code *code = &fit->code->kernels[i];
        if (is_serial(fit, code))
            tree_put_text(notes, NULL,
                          arena_format(&arena, "one thread computes all of %s",
                                       kernel_names(fit->gpu, code->kernel, &arena)));
    }
    for (int i = 0; i < mapping->shape_count; i++) {
        const struct block_shape *shape = &mapping->shapes[i];
        bool is_used = false;
        for (int j = 0; j < fit->gpu->kernel_count; j++)
            is_used |= written_shape(fit->gpu, &fit->gpu->kernels[j]) == shape;
        if (!is_used)
            tree_put_text(
                notes, NULL,
                arena_format(&arena,
                             "the blocks of %s are not used, as it has no kernel of its own",
                             shape->variable));
    }
    arena_free(&arena);
    return notes;
}

void gpu_print_notes(const struct gpu_fit *fit, const char *start, FILE *out)
{
    json_object *notes = notes_of(fit);
    EACH (note, notes)
        fprintf(out, "%sNote: %s.\n", start, json_object_get_string(note.it));
    json_object_put(notes);
}

static void put_counts(json_object *entry, const char *key, const int64_t *counts, int rank)
{
    json_object *list = tree_list(entry, key);
    for (int i = 0; i < rank; i++)
        tree_put_integer(list, NULL, counts[i]);
}

static json_object *kernel_json(const struct gpu_fit *fit, int number)
{
    const struct gpu_plan *gpu = fit->gpu;
    const struct kernel_code *code = &fit->code->kernels[number];
    json_object *entry = json_object_new_object();
    tree_put_text(entry, "name", code->function->name);
    json_object *variables = tree_list(entry, "variables");
    for (int i = 0; i < gpu->model->variable_count; i++) {
        if (kernel_computes(code->kernel, &gpu->model->variables[i]))
            tree_put_text(variables, NULL, gpu->model->variables[i].name);
    }
    tree_put_whole(entry, "launches", fit->roofline.kernel_launches[number]);
    tree_put_whole(entry, "blocks", shape_blocks(gpu, code->kernel, &code->shape));
    put_counts(entry, "threads", code->shape.threads, gpu->axis_count);
    put_counts(entry, "points", code->shape.points, gpu->axis_count);
    tree_put_integer(entry, "staged", code->stages ? code->shape.staged : 0);
    tree_put_integer(entry, "phases", code->kernel->phase_count);
    tree_put_integer(entry, "shared_bytes", code->shared_bytes);
    tree_put_integer(entry, "registers_estimate", code->registers);
    return entry;
}

void gpu_put_figures(json_object *entry, const struct gpu_fit *fit)
{
    tree_put_integer(entry, "allocated_bytes", fit->allocated_bytes);
    tree_put_integer(entry, "buffer_bytes", fit->allocated_bytes - SCRATCH_ALIGNMENT);
    tree_put_integer(entry, "scratch_bytes", fit->gpu->scratch_bytes);
    tree_put_integer(entry, "constant_bytes", fit->code->constant_bytes);
    tree_put_whole(entry, "launches", fit->roofline.launches);
    json_object *kernels = tree_list(entry, "kernels");
    for (int i = 0; i < fit->gpu->kernel_count; i++)
        tree_put(kernels, NULL, kernel_json(fit, i));
    tree_put_text(entry, "cause", fit->shortfall);
    tree_put(entry, "notes", notes_of(fit));
}

json_object *gpu_json(const struct gpu_fit *fit, double deadline)
{
    const struct target *target = fit->setup.target;
    json_object *entry = json_object_new_object();
    tree_put_text(entry, "name", gpu_fit_named(fit)->name);
    tree_put_text(entry, "target", target->name);
    tree_put_text(entry, "backend", backend_names[fit->setup.backend]);
    tree_put_truth(entry, "fits", !fit->shortfall);
    tree_put_integer(entry, "available_bytes", target_available(target));
    tree_put_integer(entry, "headroom_bytes", target_available(target) - fit->allocated_bytes);
    tree_put(entry, "peak_bytes", NULL);
    gpu_put_figures(entry, fit);
    if (!timing_lacks(target))
        tree_put_real(tree_object(entry, "time_estimate"), "seconds", fit->roofline.seconds);
    else
        tree_put(entry, "time_estimate", NULL);
    if (deadline > 0) {
        tree_put_real(entry, "period_seconds", deadline);
        tree_put_truth(entry, "meets_period", fit->roofline.seconds <= deadline);
    }
    return entry;
}

static char *bytes_text(const struct setup *setup, int64_t bytes, enum rounding rounding)
{
    isl_val *value = isl_val_int_from_si(setup->model->ctx, bytes);
    char *text = text_bytes(value, rounding);
    isl_val_free(value);
    return text;
}

static char *counts_text(const int64_t *counts, int rank)
{
    struct string_buffer text;
    fputs(rank ? "" : "1", string_buffer_open(&text));
    for (int i = 0; i < rank; i++)
        fprintf(text.out, "%s%" PRId64, i ? " x " : "", counts[i]);
    return string_buffer_close(&text);
}

static void print_kernels(const struct gpu_fit *fit, FILE *out)
{
    const struct gpu_plan *gpu = fit->gpu;
    struct arena arena = {0};
    struct table table = {.alignment = "rrrrrrrl"};
    table_add_row(&table, (const char *[]){"launches", "blocks", "threads", "points", "phases",
                                           "shared", "registers", "computes"});
    for (int i = 0; i < gpu->kernel_count; i++) {
        const struct kernel_code *code = &fit->code->kernels[i];
        table_add(&table, "%.0f", fit->roofline.kernel_launches[i]);
        table_add(&table, "%.0f", shape_blocks(gpu, code->kernel, &code->shape));
        table_take(&table, counts_text(code->shape.threads, gpu->axis_count));
        table_take(&table, counts_text(code->shape.points, gpu->axis_count));
        table_add(&table, "%d", code->kernel->phase_count);
        table_take(&table, bytes_text(&fit->setup, code->shared_bytes, ROUND_UP));
        table_add(&table, "~%" PRId64, code->registers);
        table_add(&table, "%s", kernel_names(gpu, code->kernel, &arena));
    }
    table_print(&table, 2, out);
    arena_free(&arena);
}

void gpu_print(const struct gpu_fit *fit, double deadline, FILE *out)
{
    const struct setup *setup = &fit->setup;
    struct arena arena = {0};
#define BYTES(bytes, rounding) arena_take(&arena, bytes_text(setup, bytes, rounding))
    fprintf(out, "%s on %s (%s): %s%s\n",
            arena_take(&arena, text_printable(gpu_fit_named(fit)->name)),
            arena_take(&arena, text_printable(setup->target->name)), backend_names[setup->backend],
            fit->shortfall ? "DOES NOT FIT: " : "fits",
            fit->shortfall ? fit->shortfall : ", not counting code and the driver's own memory");
    fprintf(out, "  global memory    %s of %s, with %s of scratch\n",
            BYTES(fit->allocated_bytes, ROUND_UP),
            BYTES(target_available(setup->target), ROUND_DOWN),
            BYTES(fit->gpu->scratch_bytes, ROUND_UP));
    if (fit->code->constant_bytes > 0)
        fprintf(out, "  constant memory  %s of %s\n", BYTES(fit->code->constant_bytes, ROUND_UP),
                BYTES(setup->target->gpu.constant_memory, ROUND_DOWN));
#undef BYTES
    if (!timing_lacks(setup->target))
        fprintf(out, "  time             roughly %s%s\n",
                arena_take(&arena, text_seconds(fit->roofline.seconds)),
                deadline <= 0                       ? ""
                : fit->roofline.seconds <= deadline ? ", within the period"
                                                    : ", which MISSES the period");
    fputc('\n', out);
    print_kernels(fit, out);
    gpu_print_notes(fit, "  ", out);
    arena_free(&arena);
}

/* A copy, as `check` will find it in the file. */
static struct gpu_fit as_written(const struct gpu_front *front, size_t nth)
{
    struct gpu_fit fit = *front->fits.items[nth];
    fit.written = &front->mappings[nth];
    fit.derived = NULL;
    return fit;
}

json_object *gpu_front_json(const struct gpu_front *front)
{
    const struct setup *setup = &front->setup;
    json_object *search = json_report(setup->model);
    tree_put_text(search, "target", setup->target->name);
    tree_put_text(search, "backend", backend_names[setup->backend]);
    tree_put_integer(search, "available_bytes", target_available(setup->target));
    tree_put_text(search, "ending", "complete");
    tree_put_integer(tree_object(search, "coverage"), "evaluated", (int64_t)front->evaluated);
    char *equations = model_write(setup->model, NULL, 0);
    tree_put_text(search, "model_yaml", equations);
    free(equations);
    tree_put_text(search, "target_yaml", setup->target->source->text);
    json_object *points = tree_list(search, "front");
    for (size_t i = 0; i < front->count; i++) {
        const struct gpu_fit *fit = front->fits.items[i], written = as_written(front, i);
        json_object *point = tree_object(points, NULL);
        tree_put_text(point, "name", front->mappings[i].name);
        tree_put_truth(point, "own", !fit->derived);
        tree_put_real(point, "time", fit->roofline.seconds);
        tree_put_whole(point, "traffic_bytes", fit->roofline.bytes);
        gpu_put_figures(point, &written);
        char *yaml = mapping_yaml(setup->model, &front->mappings[i]);
        tree_put_text(point, "yaml", yaml);
        free(yaml);
    }
    tree_put_text(search, "cause", front->count ? NULL : front->fits.items[0]->shortfall);
    tree_put_text(search, "output", front->path);
    return search;
}

void gpu_front_print_csv(const struct gpu_front *front, FILE *out)
{
    for (size_t i = 0; i < front->count; i++) {
        const struct gpu_fit *fit = front->fits.items[i];
        print_csv_setup(out, &front->setup);
        fprintf(out, "off,%s,,%" PRId64 ",%" PRId64 ",%.9g,seconds,%.0f,,,,,,\n",
                front->mappings[i].name, fit->allocated_bytes,
                fit->allocated_bytes - SCRATCH_ALIGNMENT, fit->roofline.seconds,
                fit->roofline.bytes);
    }
}

void gpu_front_print(const struct gpu_front *front, FILE *out)
{
    struct arena arena = {0};
    fprintf(out, "%s on %s: %zu mapping%s compared.\n",
            arena_take(&arena, text_printable(front->setup.model->name)),
            arena_take(&arena, text_printable(front->setup.target->name)), front->evaluated,
            front->evaluated == 1 ? "" : "s");
    if (front->count == 0)
        fprintf(out, "Nothing fits. For the smallest, %s.\n", front->fits.items[0]->shortfall);
    for (size_t i = 0; i < front->count; i++) {
        struct gpu_fit named = as_written(front, i);
        fputc('\n', out);
        gpu_print(&named, 0, out);
    }
    if (front->path)
        fprintf(out, "\nWrote the model with %s to '%s'.\n",
                front->count == 1 ? "that mapping" : "those mappings",
                arena_take(&arena, text_printable(front->path)));
    arena_free(&arena);
}
