#include "emit/config.h"

#include "budget/folds.h"
#include "emit/arrays.h"
#include "emit/firmware.h"
#include "emit/functions.h"
#include "emit/steps.h"
#include "loops/names.h"
#include "model/right_sides.h"
#include "target/frames.h"
#include "target/instructions.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_TICKS_PER_LOOK = 64,
    SLOW_TURN_CYCLES = 1000,
};

/* What the right sides ask of a device's floating point. */
struct float_use {
    bool types[TYPE_COUNT];
    int function_bits; /* of the least precise result of exp, log, sin, cos or pow; else 0 */
};

static bool note_float_use(const struct expr *expr, void *context)
{
    struct float_use *use = context;
    use->types[expr->type] = true;
    for (int i = 0; expr->kind == EXPR_CALL && i < expr->operand_count; i++)
        use->types[expr->callee->argument_types[i]] = true;
    if (expr->operand_count > 0 && expr->kind != EXPR_REFERENCE)
        use->types[expr->operand_type] = true;
    bool is_function = expr->kind == EXPR_EXP || expr->kind == EXPR_LOG || expr->kind == EXPR_SIN ||
                       expr->kind == EXPR_COS || expr->kind == EXPR_POW;
    if (is_function && use->function_bits != FLT_MANT_DIG)
        use->function_bits = expr->type == TYPE_F32 ? FLT_MANT_DIG : DBL_MANT_DIG;
    return false;
}

int library_function_bits(const struct model *model)
{
    struct float_use use = {0};
    any_right_side_has(model, note_float_use, &use);
    return use.function_bits;
}

static void define(FILE *out, const char *name, int64_t value, const char *comment)
{
    fprintf(out, "#define PARE_%s %" PRId64, name, value);
    fprintf(out, comment ? " /* %s */\n" : "\n", comment);
}

static void print_sizes(FILE *out, const struct model *model)
{
    for (int i = 0; model_size(model, i); i++)
        fprintf(out, "%s%s=%" PRId64, i == 0 ? "" : " ", model_size(model, i)->name,
                model_size(model, i)->value);
    fputs(model_size(model, 0) ? "" : "none", out);
}

static void define_variables(FILE *out, const struct model *model)
{
    int most_rank = 2; /* check.c looks for diagonals */
    const char *separator = " ";
    fputs("#define PARE_ARRAYS(values)", out);
    for (int i = 0; i < model->variable_count; i++) {
        const struct variable *variable = &model->variables[i];
        most_rank = MAX(most_rank, variable->rank);
        if (has_host_array(variable)) {
            fprintf(out, "%s(values)[%d]", separator, i);
            separator = ", ";
        }
    }
    fputs("\n#define PARE_SIZES \"", out);
    print_sizes(out, model);
    fputs("\"\n", out);
    define(out, "VARIABLES", model->variable_count, NULL);
    define(out, "MOST_RANK", most_rank, NULL);
    define(out, "EQUATIONS", model->written_count, NULL);
}

static void define_arithmetic(FILE *out, const struct model *model)
{
    struct float_use use = {0};
    for (int i = 0; i < model->variable_count; i++)
        use.types[model->variables[i].type] |= !model->variables[i].is_input;
    any_right_side_has(model, note_float_use, &use);
    define(out, "USES_F32", use.types[TYPE_F32], NULL);
    define(out, "USES_F64", use.types[TYPE_F64], NULL);
    define(out, "FUNCTION_BITS", use.function_bits, "precision of exp, log, sin, cos and pow");
    arithmetic_print_choices(out, model);
}

/* At sizes that leave nothing to compute, there is one idle node. */
static long node_count(const struct placed_mapping *fit)
{
    return MAX(1, isl_val_get_num_si(fit->verdict.processors));
}

/* The first word shows the byte order. */
static void define_identity(FILE *out, uint32_t program_id)
{
    fputs("#ifndef PARE_PROGRAM_ID\n", out);
    define(out, "PROGRAM_ID", program_id, "`cksum` of config.mk's PROGRAM_FILES together");
    fputs("#endif\n"
          "#define PARE_IDENTITY {0x01020304, PARE_PROGRAM_ID, PARE_FRAME_BYTES, PARE_CALLS, "
          "PARE_SENSES}\n"
          "#define PARE_IDENTITY_HELP \\\n"
          "    \"all need the same generated files, CALLS, linked functions and byte order\"\n",
          out);
}

/* One that has only a `value` is all in the steps. */
static bool may_link_functions(const struct model *model)
{
    for (int i = 0; i < model->function_count; i++) {
        if (model->functions[i].code || !model->functions[i].value)
            return true;
    }
    return false;
}

/* A node must look at its port before short frames can fill the queue. */
static int64_t ticks_per_look(const struct setup *setup)
{
    const struct target *target = setup->target;
    double cycles = target->bus.receive_queue * target->clock *
                    frame_cost(&target->bus, BUS_HEADER_BYTES).seconds;
    if (may_link_functions(setup->model))
        return 1;
    int64_t ticks = MOST_TICKS_PER_LOOK; /* a power of two, so that no core has to divide */
    while (ticks > 1 && cycles > 0 && (double)ticks * SLOW_TURN_CYCLES > cycles)
        ticks /= 2;
    return ticks;
}

/* Past the limit, in seconds, no time-out could be kept in 32 bits. */
static int64_t whole_units(double seconds, double each_second)
{
    return (int64_t)ceil(fmin(seconds, 30) * each_second - 1e-6);
}

static void define_frame_times(FILE *out, const struct bus *bus, int frame_bytes)
{
    if (bus->framing == FRAMING_PLAIN) {
        int least = bus->smallest_payload;
        fprintf(out,
                "#define PARE_FRAME_NS(n) (INT64_C(%" PRId64
                ") + ((n) > %d ? (int64_t)(n) - %d : 0) * PARE_BYTE_NS)\n",
                whole_units(frame_cost(bus, least).seconds, 1e9), least, least);
        return;
    }
    fputs("#define PARE_FRAME_NS(n) ((const int64_t[]){", out);
    for (int n = 0; n <= frame_bytes; n++)
        fprintf(out, "%s%" PRId64 ",", n % 8 ? " " : " \\\n    ",
                whole_units(frame_cost(bus, n).seconds, 1e9));
    fputs("}[n])\n", out);
}

static void define_bus(FILE *out, const struct target *target, int frame_bytes)
{
    const struct bus *bus = &target->bus;
    double byte_seconds = bus->bit_rate > 0 ? bus->bits_per_byte / bus->bit_rate : 0;
    fputs("\n/* The target's bus. Times are 0 where it has no rate. */\n", out);
    define(out, "ID_BITS", identifier_bits(bus->framing), "0 unless it is CAN");
    define(out, "CAN_FD", is_can_fd(bus->framing), NULL);
    define(out, "FIRST_ID", bus->framing ? bus->first_identifier : USUAL_IDENTIFIER, NULL);
    define(out, "TAKES_TURNS", bus->takes_turns, NULL);
    define(out, "MAILBOXES", bus->mailboxes, NULL);
    define(out, "RECEIVE_QUEUE", bus->receive_queue, NULL);
    define(out, "FRAME_US", whole_units(frame_cost(bus, frame_bytes).seconds, 1e6), "a full one");
    define(out, "GAP_US", whole_units(bus->frame_gap, 1e6), NULL);
    define(out, "BYTE_US", whole_units(byte_seconds, 1e6), NULL);
    define(out, "BYTE_NS", whole_units(byte_seconds, 1e9), "this and the rest are for PORT=sim");
    fprintf(out, "#define PARE_CYCLE_NS %g\n", target->clock > 0 ? 1e9 / target->clock : 0);
    fprintf(out, "#define PARE_FRAME_CYCLES %g\n#define PARE_BYTE_CYCLES %g\n",
            target->core ? machine_cycles(target->core, OP_BUS_FRAME) : 0,
            target->core ? machine_cycles(target->core, OP_BUS_BYTE) : 0);
    define_frame_times(out, bus, frame_bytes);
    fputc('\n', out);
}

static bool has_state(const struct model *model)
{
    for (int i = 0; i < model->variable_count; i++) {
        if (model->variables[i].state)
            return true;
    }
    return false;
}

static void define_channels(FILE *out, const struct bus_windows *windows)
{
    define(out, "CHANNELS", windows->count, NULL);
    define(out, "CHANNEL_BITS", windows->number_bits, NULL);
    define(out, "NODE_CHANNELS", windows->node_channels, "the most that a node is on");
    define(out, "CELL_BYTES", windows->cell_bytes, NULL);
    define(out, "NODE_CELLS", windows->node_cells, NULL);
    define(out, "ALL_CELLS", windows->all_cells, NULL);
    fputs("#define PARE_CHANNEL_FACTS { /* senders, members, cells, period */", out);
    for (const struct bus_channel *one = windows->channels;
         one < windows->channels + windows->count; one++)
        fprintf(out, " \\\n    {0x%" PRIx32 ", 0x%" PRIx32 ", %d, %d},", one->who.senders,
                one->who.members, one->cells, one->period);
    fputs("}\n", out);
}

static void define_memory(FILE *out, const struct placed_mapping *fit)
{
    struct arena arena = {0};
    const struct node_classes *classes = node_classes_find(fit->plan, &arena);
    for (int i = 0; i < classes->count; i++) {
        steps_print_class_test(out, classes, i);
        define(out, "MEMORY_BYTES", classes->items[i].memory_bytes, NULL);
    }
    fputs(classes->count ? "#else\n" : "", out);
    define(out, "MEMORY_BYTES", isl_val_get_num_si(fit->plan->memory_bytes), "of a node's buffers");
    fputs(classes->count ? "#endif\n" : "", out);
    define(out, "MOST_PLACES", plan_most_places(fit->plan), NULL);
    define(out, "HAS_STATE", has_state(fit->setup.model), NULL);
    arena_free(&arena);
}

static void define_nodes(FILE *out, const struct placed_mapping *fit, uint32_t program_id)
{
    const struct runtime_size *runtime = &fit->runtime;
    define(out, "NODES", node_count(fit), NULL);
    fputs("#define PARE_HOST PARE_NODES\n", out);
    define(out, "ALLOCATED_BYTES", isl_val_get_num_si(fit->verdict.allocated_bytes),
           "as `pare check` has it");
    define(out, "RUNTIME_BYTES", runtime->message_bytes + runtime->state_bytes,
           "of those, for messages and state");
    define(out, "FRAME_BYTES", runtime->frame_bytes, NULL);
    if (fit->setup.backend == BACKEND_BUS) {
        define(out, "LIBRARY_BYTES",
               core_or_stand_in(fit->setup.target->core)->library_bytes +
                   errno_bytes(fit->setup.model, fit->setup.target),
               "of the state: the C library's");
        define_memory(out, fit);
        define_channels(out, &runtime->windows);
        define(out, "TICKS_PER_LOOK", ticks_per_look(&fit->setup),
               "turns of loops between looks at the port");
        define_bus(out, fit->setup.target, (int)runtime->frame_bytes);
    }
    if (fit->setup.backend == BACKEND_TILES)
        define(out, "TILE_BYTES",
               isl_val_get_num_si(fit->plan->memory_bytes) + runtime->message_bytes +
                   runtime->state_bytes,
               "all that a tile writes");
    else
        define_identity(out, program_id);
    fputs("\n#define PARE_ASSERT(claim, holds) typedef char claim[(holds) ? 1 : -1]\n", out);
}

void config_print_opening(FILE *out, const struct model *model)
{
    fputs("/* What the runtime needs to know about this program. */\n"
          "#ifndef PARE_CONFIG_H\n#define PARE_CONFIG_H\n\n",
          out);
    fputs("#ifndef PARE_CALLS\n#define PARE_CALLS 1\n#endif\n"
          "#if PARE_CALLS < 1\n#error CALLS must be a whole number, and at least 1\n#endif\n"
          "#ifndef PARE_SENSORS\n#define PARE_SENSORS 0\n#endif\n"
          "#ifndef PARE_HOSTLESS\n#define PARE_HOSTLESS 0\n#endif\n"
          "#define PARE_SENSES (PARE_HOSTLESS ? 2 : PARE_SENSORS)\n\n",
          out);
    define_variables(out, model);
    define_arithmetic(out, model);
    fputc('\n', out);
}

void config_print_header(FILE *out, const struct placed_mapping *fit, uint32_t program_id)
{
    const struct model *model = fit->setup.model;
    struct arena arena = {0};
    const char *name = identifier_text(&arena, model->name);
    config_print_opening(out, model);
    if (fit->setup.backend == BACKEND_C)
        fprintf(out,
                "#define PARE_RUN_HEADER \"%s_run.h\"\n#define PARE_RUN %s_run\n"
                "#define PARE_TRAFFIC %s_traffic\n",
                name, name, name);
    else if (fit->setup.backend != BACKEND_MCU)
        define_nodes(out, fit, program_id);
    fputs("\n#endif\n", out);
    arena_free(&arena);
}

static void print_tools(FILE *out, const struct target *target)
{
    const struct core *core = core_or_stand_in(target->core);
    fprintf(out, "CROSS = %s\nCORE_FLAGS = %s\nEMULATOR = %s\nMACHINE = %s\nPACKAGES = %s\n",
            core->gcc_prefix, core->gcc_flags, core->emulator, core->machine, core->packages);
    if (target->core)
        fprintf(out, "MEMORY_LIMIT = %" PRId64 "\n", target_available(target));
    if (target->core && target->flash > 0)
        fprintf(out, "FLASH_LIMIT = %" PRId64 "\n", target->flash);
}

/* The data that an image may have beyond `allocated_bytes`. A user's function may set errno. */
static int library_allowance(const struct placed_mapping *fit)
{
    const struct core *core = core_or_stand_in(fit->setup.target->core);
    bool is_alone = fit->setup.backend == BACKEND_MCU;
    return (is_alone ? core->library_bytes : 0) +
           (may_link_functions(fit->setup.model) ? core->errno_bytes
            : is_alone                           ? errno_bytes(fit->setup.model, fit->setup.target)
                                                 : 0);
}

void config_print_make(FILE *out, const struct placed_mapping *fit, const char *program_files)
{
    struct arena arena = {0};
    fprintf(out, "NAME = %s\nNODES = %ld\nALLOCATED_BYTES = %ld\n",
            identifier_text(&arena, fit->setup.model->name), node_count(fit),
            isl_val_get_num_si(fit->verdict.allocated_bytes));
    if (*program_files)
        fprintf(out, "PROGRAM_FILES =%s\nHAS_FUNCTIONS =%s\n", program_files,
                may_link_functions(fit->setup.model) ? " 1" : "");
    if (fit->setup.backend == BACKEND_MCU)
        fprintf(out, "FIRMWARE = firmware/%s.c\n",
                firmware_file_name(&arena, identifier_text(&arena, fit->setup.model->name)));
    if (backend_has_board(fit->setup.backend)) {
        fprintf(out, "LIBRARY_BYTES = %d\n", library_allowance(fit));
        print_tools(out, fit->setup.target);
    }
    arena_free(&arena);
}

void config_print_names(FILE *out, const struct model *model, const char *mapping)
{
    struct arena arena = {0};
    fprintf(out,
            "    model:            %s\n    sizes:            ", comment_text(&arena, model->name));
    print_sizes(out, model);
    fprintf(out, "\n    mapping:          %s\n", comment_text(&arena, mapping));
    arena_free(&arena);
}

void config_print_summary(FILE *out, const struct placed_mapping *fit)
{
    const struct setup *setup = &fit->setup;
    struct arena arena = {0};
    config_print_names(out, setup->model, fit->written->name);
    if (placed_mapping_was_folded(fit)) {
        char *folds = folds_text(setup->mapping);
        fprintf(out, "    folded to fit:    %s\n", folds);
        free(folds);
    }
    fprintf(out, "    target:           %s\n", comment_text(&arena, setup->target->name));
    bool is_alone = setup->backend == BACKEND_MCU;
    if (!is_alone)
        fprintf(out, "    processors:       %ld\n", isl_val_get_num_si(fit->verdict.processors));
    fprintf(out, "    allocated_bytes:  %ld of %" PRId64 "%s\n",
            isl_val_get_num_si(fit->verdict.allocated_bytes), target_available(setup->target),
            is_alone ? "" : " on each");
    arena_free(&arena);
}
