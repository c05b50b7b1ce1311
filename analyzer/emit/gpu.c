/* Both back ends get the same kernels and launches. Their runtimes define the words that differ. */
#include "emit/gpu.h"

#include "base/embedded.h"
#include "emit/arrays.h"
#include "emit/c/statements.h"
#include "emit/config.h"
#include "emit/constants.h"
#include "emit/functions.h"
#include "emit/runtime.h"
#include "loops/names.h"

#include <inttypes.h>
#include <sys/param.h>

/* What a user's program sees of a back end. */
struct dialect {
    const char *file; /* of the kernels */
    const char *includes;
    const char *status, *queue_type, *queue;
    const char *buffer; /* NULL if it is a pointer to the cells */
};

static const struct dialect OPENCL = {
    "kernels.cl",
    "#ifndef CL_TARGET_OPENCL_VERSION\n#define CL_TARGET_OPENCL_VERSION 120\n#endif\n"
    "#include <CL/cl.h>\n",
    "cl_int",
    "cl_command_queue",
    "queue",
    "cl_mem ",
};

static const struct dialect CUDA = {
    "kernels.cu", "#include <cuda_runtime_api.h>\n", "cudaError_t", "cudaStream_t", "stream", NULL,
};

struct printer {
    const struct gpu_fit *fit;
    const struct program *program;
    const struct dialect *dialect;
    const struct data *constants;
};

typedef void file_printer(FILE *out, const struct printer *printer);

static const char *text_of(struct arena *arena, file_printer *print, const struct printer *printer)
{
    struct string_buffer buffer;
    print(string_buffer_open(&buffer), printer);
    return arena_take(arena, string_buffer_close(&buffer));
}

static void print_functions(FILE *out, const struct printer *printer)
{
    const struct model *model = printer->fit->setup.model;
    arithmetic_print_choices(out, model);
    fprintf(out, "%s\n", embedded_text("targets/runtime/pare_arithmetic.h"));
    user_functions_print(out, model);
}

static void print_kernels(FILE *out, const struct printer *printer)
{
    const struct gpu_program *code = printer->fit->code;
    const struct model *model = printer->fit->setup.model;
    for (int i = 0; i < model->variable_count; i++) {
        if (code->is_in_constant_memory[i])
            constant_print_whole(out, printer->constants, &model->variables[i]);
    }
    fputs(code->constant_bytes ? "\n" : "", out);
    statements_print(out, printer->program);
    if (printer->dialect != &CUDA)
        return;
    fprintf(out, "#ifndef __CUDACC_RTC__\nextern \"C\" const void *const %s_gpu_kernels[] = {\n",
            printer->program->name);
    for (int i = 0; i < code->gpu->kernel_count; i++)
        fprintf(out, "    (const void *)%s,\n", code->kernels[i].function->name);
    fputs("    0,\n};\n#endif\n", out);
}

static void print_run_signature(FILE *out, const struct printer *printer)
{
    const struct dialect *dialect = printer->dialect;
    const struct host_arrays *arrays = &printer->program->host_arrays;
    const char *name = printer->program->name;
    fprintf(out, "%s %s_gpu_run(%s_gpu *gpu, %s %s, ", dialect->status, name, name,
            dialect->queue_type, dialect->queue);
    if (!dialect->buffer)
        host_arrays_print_parameters(out, arrays);
    for (int i = 0; dialect->buffer && i < arrays->count; i++)
        fprintf(out, "%s%s%s", i ? ", " : "", dialect->buffer, arrays->items[i].name);
    fprintf(out, "%s%sscratch)", arrays->count ? ", " : "",
            dialect->buffer ? dialect->buffer : "void *");
}

static void print_open_signature(FILE *out, const struct printer *printer)
{
    const struct dialect *dialect = printer->dialect;
    const char *name = printer->program->name;
    fprintf(out, "%s %s_gpu_open(%s_gpu **gpu, %s %s)", dialect->status, name, name,
            dialect->queue_type, dialect->queue);
}

static void print_run_comment(FILE *out, const struct printer *printer)
{
    const struct host_arrays *arrays = &printer->program->host_arrays;
    fprintf(
        out,
        "/*\n"
        " * Puts the launches of one call into the %s, and does not wait for them. Each array\n"
        " * is the box around a variable's elements, in row-major order, in the device's memory.\n"
        " * Inputs are left as they are. No output may overlap another array.\n *\n",
        printer->dialect->queue);
    for (int i = 0; i < arrays->count; i++) {
        const struct host_array *array = &arrays->items[i];
        fprintf(out, " *   %s (%s): ", array->name, type_facts[array->variable->type].c_name);
        host_array_print_box(out, array);
        if (array->variable->state && !array->is_output)
            fprintf(out, "; the last call's out_%s", array->variable->state->name);
        fputc('\n', out);
    }
    fputs(" *\n * `scratch` may hold anything, and serves one call at a time. One thread at a time "
          "may\n"
          " * use `gpu`.\n",
          out);
    if (printer->fit->code->may_fail)
        fputs(" *\n * After the call, the first int32_t in `scratch` is 0, or the number of an "
              "equation\n"
              " * that divided an integer by zero.\n",
              out);
    fputs(" */\n", out);
}

static void print_header(FILE *out, const struct printer *printer)
{
    const char *name = printer->program->name;
    program_print_title(out, printer->program);
    fprintf(out,
            "#ifndef PARE_%s_GPU_H\n#define PARE_%s_GPU_H\n\n%s#include <stdint.h>\n\n"
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
            "#define %s_gpu_scratch_bytes ((size_t)%" PRId64 ")\n\n"
            "typedef struct pare_program %s_gpu;\n\n"
            "/* Loads the kernels and the constants on the %s's device. 0 means success. */\n",
            name, name, printer->dialect->includes, name, printer->fit->gpu->scratch_bytes, name,
            printer->dialect->queue);
    print_open_signature(out, printer);
    fputs(";\n\n", out);
    print_run_comment(out, printer);
    print_run_signature(out, printer);
    fprintf(out,
            ";\n\nvoid %s_gpu_close(%s_gpu *gpu);\n\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
            name, name);
}

static void print_tables(FILE *out, const struct printer *printer)
{
    const struct gpu_program *code = printer->fit->code;
    const struct model *model = printer->fit->setup.model;
    fputs("static const struct pare_kernel pare_kernels[PARE_KERNELS + 1] = {\n", out);
    for (int i = 0; i < code->gpu->kernel_count; i++) {
        const struct kernel_code *kernel = &code->kernels[i];
        fprintf(out, "    {\"%s\", {%" PRId64 ", %" PRId64 "}, %d, %d, {", kernel->function->name,
                kernel->row_threads, shape_threads(code->gpu, &kernel->shape) / kernel->row_threads,
                kernel->coordinate_count, kernel->array_count);
        for (int j = 0; j < kernel->array_count; j++)
            fprintf(out, "%s%d", j ? ", " : "", kernel->arrays[j]->position);
        fprintf(out, "%s}},\n", kernel->array_count ? "" : "0");
    }
    fputs("    {0},\n};\n\nstatic const struct pare_constant pare_constants[PARE_VARIABLES + 1] = "
          "{\n",
          out);
    for (int i = 0; i < model->variable_count; i++) {
        const char *name = model->variables[i].name;
        if (model->variables[i].is_constant && !code->is_in_constant_memory[i])
            fprintf(out, "    {constant_%s, sizeof constant_%s, %d},\n", name, name, i);
    }
    fputs("    {0},\n};\n\n", out);
}

static void print_launches(FILE *out, const struct gpu_program *code)
{
    struct program host = *code->program;
    host.functions = code->host;
    statements_print(out, &host);
}

static void print_source(FILE *out, const struct printer *printer)
{
    const char *name = printer->program->name, *queue = printer->dialect->queue;
    const struct host_arrays *arrays = &printer->program->host_arrays;
    program_print_title(out, printer->program);
    fprintf(out, "#include \"%s_gpu.h\"\n\n#include \"launcher.h\"\n\n%s", name,
            printer->constants ? "#include \"constants.h\"\n\n" : "");
    print_tables(out, printer);
    print_launches(out, printer->fit->code);
    print_open_signature(out, printer);
    fprintf(out, "\n{\n    return pare_open(gpu, %s);\n}\n\n", queue);
    print_run_signature(out, printer);
    fprintf(out,
            "\n{\n    struct pare_call call = {.program = gpu, .queue = %s, .scratch = scratch};\n",
            queue);
    for (int i = 0; i < arrays->count; i++)
        fprintf(out, "    call.arrays[%d] = (pare_buffer)%s;\n",
                arrays->items[i].variable->position, arrays->items[i].name);
    fprintf(out,
            "    pare_begin(&call);\n    pare_launches(&call);\n    return call.status;\n}\n\n"
            "void %s_gpu_close(%s_gpu *gpu)\n{\n    pare_close(gpu);\n}\n",
            name, name);
}

static void print_config(FILE *out, const struct printer *printer)
{
    const struct gpu_program *code = printer->fit->code;
    const struct host_arrays *arrays = &printer->program->host_arrays;
    const char *name = printer->program->name;
    int64_t shared = 0;
    int arguments = 1;
    for (int i = 0; i < code->gpu->kernel_count; i++) {
        shared = MAX(shared, code->kernels[i].shared_bytes);
        arguments = MAX(arguments, code->kernels[i].function->parameter_count);
    }
    config_print_opening(out, printer->fit->setup.model);
    fprintf(out,
            "#define PARE_KERNELS %d\n#define PARE_MOST_ARGUMENTS %d\n#define PARE_MAY_FAIL %d\n"
            "#define PARE_SCRATCH_BYTES %" PRId64 "\n#define PARE_SHARED_BYTES %" PRId64 "\n"
            "#define PARE_CONSTANT_BYTES %" PRId64 "\n\n",
            code->gpu->kernel_count, arguments, code->may_fail, code->gpu->scratch_bytes, shared,
            code->constant_bytes);
    fprintf(out,
            "#define PARE_RUN_HEADER \"%s_gpu.h\"\n#define PARE_PROGRAM %s_gpu\n"
            "#define PARE_OPEN %s_gpu_open\n#define PARE_RUN %s_gpu_run\n#define PARE_CLOSE "
            "%s_gpu_close\n"
            "#define PARE_ENTRIES %s_gpu_kernels\n#define PARE_GPU_ARRAYS(arrays)",
            name, name, name, name, name, name);
    fputs(arrays->count ? " PARE_ARRAYS(arrays),\n\n#endif\n" : "\n\n#endif\n", out);
}

void gpu_print_summary(FILE *out, const struct gpu_fit *fit)
{
    const struct setup *setup = &fit->setup;
    struct arena arena = {0};
    config_print_names(out, setup->model, gpu_fit_named(fit)->name);
    fprintf(out,
            "    target:           %s\n    kernels:          %d, in %.0f launch%s\n"
            "    allocated_bytes:  %" PRId64 " of %" PRId64 ", with %" PRId64 " of scratch\n",
            comment_text(&arena, setup->target->name), fit->gpu->kernel_count,
            fit->roofline.launches, fit->roofline.launches == 1 ? "" : "es", fit->allocated_bytes,
            target_available(setup->target), fit->gpu->scratch_bytes);
    arena_free(&arena);
}

static void print_summary(FILE *out, const struct printer *printer)
{
    gpu_print_summary(out, printer->fit);
}

void gpu_print_loops(FILE *out, const struct gpu_fit *fit)
{
    statements_print(out, fit->code->program);
    print_launches(out, fit->code);
}

bool gpu_project_make(const struct gpu_fit *fit, const struct data *constants,
                      struct folder *folder, struct diagnostics *diagnostics)
{
    struct arena *arena = &folder->arena;
    const struct printer *printer = &(struct printer){
        fit, fit->code->program, fit->setup.backend == BACKEND_CUDA ? &CUDA : &OPENCL, constants};
    const char *name = printer->program->name;
    runtime_add(folder, fit->setup.backend, name, text_of(arena, print_summary, printer));
    if (!model_files_add(folder, fit->gpu->plan, constants, diagnostics))
        return false;
    /* Drivers cache kernels by their own text, and may miss a change in a file that it includes. */
    const char *kernels = folder_get(folder, printer->dialect->file);
    kernels = replaced(arena, kernels, "#include \"kernels.h\"\n",
                       text_of(arena, print_kernels, printer));
    kernels = replaced(arena, kernels, "#include \"functions.h\"\n",
                       text_of(arena, print_functions, printer));
    folder_put(folder, printer->dialect->file, kernels);
    folder_put(folder, arena_format(arena, "%s_gpu.h", name),
               text_of(arena, print_header, printer));
    folder_put(folder, arena_format(arena, "%s_gpu.c", name),
               text_of(arena, print_source, printer));
    folder_put(folder, "config.h", text_of(arena, print_config, printer));
    folder_put(folder, "config.mk", arena_format(arena, "NAME = %s\n", name));
    return true;
}
