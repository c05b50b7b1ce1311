#include "budget/pricing/image.h"

#include "budget/pricing/folding.h"
#include "budget/pricing/linking.h"
#include "budget/pricing/typical.h"
#include "simulate/data_file.h"

#include <math.h>
#include <sys/param.h>

enum {
    PRICED_NODES = 8,           /* at even distances, the first and the last among them */
    SPILLED_WORD_BYTES = 5,     /* a compiler spills more than a count of live values shows */
    MOST_DRAWN_BYTES = 1 << 16, /* of constants whose values are not known */
    SPARE_STACK_BYTES = 48,
    SPARE_CODE_BYTES = 256, /* or as much again, for a program that has less */
};

bool has_image(const struct target *target, enum backend backend)
{
    return target->core && (backend == BACKEND_MCU || backend == BACKEND_BUS);
}

static double code_bytes(const struct core *core, const struct operation_counts *counts)
{
    double own = 0;
    for (int i = 0; i < OP_COUNT; i++)
        own += counts->written[i] * core_costs(core)->of[i].bytes;
    return ceil(own + fmin(own, SPARE_CODE_BYTES));
}

static double stack_bytes(const struct core *core, const struct operation_counts *counts)
{
    return counts->call_depth * core_saved_bytes(core) + counts->local_bytes +
           counts->stack_words * SPILLED_WORD_BYTES + SPARE_STACK_BYTES;
}

static enum machine_operation runtime_of(const struct program *program)
{
    return has_messages(program->options.role) ? OP_BUS_RUNTIME : OP_MCU_RUNTIME;
}

/* One with floats of both sizes stands in for a core that pare does not know. */
static const struct core *priced_core(const struct target *target)
{
    return target->core ? target->core : &cores[CORE_CORTEX_M7];
}

static struct operation_counts count_on(struct program *program, const struct core *core,
                                        int64_t processor, const struct count_watcher *watcher)
{
    struct frequencies *frequencies = frequencies_find(program, processor);
    struct typical_run *typical = typical_run_new(program, core, frequencies, processor);
    struct operation_counts counts = operations_count(program, core, frequencies, typical, watcher);
    typical_run_free(typical);
    frequencies_free(frequencies);
    counts.run[runtime_of(program)] = counts.written[runtime_of(program)] = 1;
    return counts;
}

double counted_cycles(const struct core *core, const struct operation_counts *counts)
{
    double cycles = counts->user_cycles;
    for (int i = 0; i < OP_COUNT; i++)
        cycles += counts->run[i] * machine_cycles(core, i);
    return cycles;
}

/* What the `cycles` of a target without a core add to those of its stand-in. */
static double stated_excess(const struct target *target, const struct operation_counts *counts)
{
    double cycles = 0;
    for (int i = 0; !target->core && i < OP_COUNT; i++)
        cycles +=
            counts->run[i] *
            fmax(stated_cycles(&target->costs, i) - machine_cycles(priced_core(target), i), 0);
    return cycles;
}

/* Raises `image` to what the program takes on those of the priced nodes that it is for. */
static void add_estimate(struct image_estimate *image, struct program *program,
                         const struct target *target, struct operation_counts *slowest)
{
    const struct core *core = priced_core(target);
    const struct node_class *nodes = program->options.nodes;
    int64_t processors =
        program_processor(program) ? isl_val_get_num_si(program->plan->processor_count) : 1;
    int64_t priced = nodes ? processors : MAX(MIN(processors, PRICED_NODES), 1);
    struct linker linker = {0};
    linker.has[runtime_of(program)] = true;
    linker_add(&linker, program);
    fold_as_compiled(program);
    linker_add(&linker, program);
    struct linked linked = linked_routines(&linker, core);
    /* The bus's state has room for what the library writes to. */
    if (linked.has_mathematics && runtime_of(program) == OP_MCU_RUNTIME)
        image->library_bytes = core->library_bytes + errno_bytes(program->plan->model, target);
    for (int64_t i = 0; i < priced; i++) {
        if (nodes && !(nodes->numbers >> i & 1))
            continue;
        struct operation_counts counts =
            count_on(program, core, i * (processors - 1) / MAX(priced - 1, 1), NULL);
        double instructions = counts.user_cycles;
        double cycles = counted_cycles(core, &counts) + stated_excess(target, &counts);
        for (int j = 0; j < OP_COUNT; j++)
            instructions += counts.run[j] * core_costs(core)->of[j].instructions;
        if (instructions >= image->instructions)
            *slowest = counts;
        image->instructions = fmax(image->instructions, instructions);
        image->cycles = fmax(image->cycles, cycles);
        image->slower_cycles = fmax(image->slower_cycles, counts.slower_cycles);
        image->mean_cycles += cycles / (double)priced;
        image->stack_bytes =
            fmax(image->stack_bytes, stack_bytes(core, &counts) + linked.stack_bytes);
        double code = code_bytes(core, &counts) + linked.code_bytes;
        image->code_bytes = fmax(image->code_bytes, code);
        image->table_bytes = fmax(image->table_bytes, counts.table_bytes);
        if (nodes)
            image->fullest_bytes =
                fmax(image->fullest_bytes, code + fmax(counts.table_bytes, nodes->constant_bytes));
        for (int level = 0; level < MOST_MEMORY_LEVELS; level++)
            image->copies[level] = fmax(image->copies[level], counts.copies[level]);
    }
}

/* Where no node has all the constants, each is in a class, whose own program counts. */
static const struct node_classes *priced_classes(const struct plan *plan, struct arena *arena)
{
    isl_val *most = most_constant_bytes(plan);
    bool are_spread = isl_val_lt(most, plan->constant_bytes) == isl_bool_true;
    isl_val_free(most);
    return are_spread ? node_classes_find(plan, arena) : NULL;
}

/* Their values shape the code, so they are read wherever `generate` will find them by itself. */
static struct data *known_constants(const struct model *model)
{
    struct diagnostics quiet = {0};
    bool are_known = model->constants_file || model->given_constants;
    struct data *data = are_known ? data_new_constants(model, &quiet) : NULL;
    if (!data || data_read_constants(data, NULL, &quiet))
        return data;
    data_free(data);
    return NULL;
}

/* Known integers narrow the sums that they enter, which may then get other and longer code. */
static void allow_for_constants(struct image_estimate *image, const struct plan *plan,
                                struct program_options options, const struct target *target)
{
    bool has_integers = false;
    for (int i = 0; i < plan->model->variable_count; i++) {
        const struct variable *one = &plan->model->variables[i];
        has_integers |= one->is_constant && !type_facts[one->type].is_float;
    }
    struct diagnostics quiet = {0};
    struct data *examples =
        has_integers && isl_val_cmp_si(plan->constant_bytes, MOST_DRAWN_BYTES) <= 0
            ? data_new_constants(plan->model, &quiet)
            : NULL;
    if (!examples)
        return;
    data_seed(examples, 1);
    options.constants = examples;
    struct program *program = program_new(plan, options, &quiet);
    struct image_estimate other = {0};
    if (program)
        add_estimate(&other, program, target, &(struct operation_counts){0});
    image->code_bytes = fmax(image->code_bytes, other.code_bytes);
    image->stack_bytes = fmax(image->stack_bytes, other.stack_bytes);
    program_free(program);
    data_free(examples);
}

struct image_estimate image_estimate(const struct plan *plan, const struct target *target,
                                     enum backend backend, struct operation_counts *slowest,
                                     struct diagnostics *diagnostics)
{
    struct data *constants = known_constants(plan->model);
    struct program_options options = {backend_role(backend), target->core, .constants = constants};
    struct bus_windows windows = plan_runtime_size(plan, target).windows;
    options.windows = &windows;
    struct arena arena = {0};
    const struct node_classes *classes =
        has_own_constants(target, backend) ? priced_classes(plan, &arena) : NULL;
    struct operation_counts counts = {0};
    struct image_estimate image = {.is_known = true};
    for (int i = 0; i < (classes ? classes->count : 1) && image.is_known; i++) {
        options.nodes = classes ? &classes->items[i] : NULL;
        struct program *program = program_new(plan, options, diagnostics);
        if (program)
            add_estimate(&image, program, target, slowest ? slowest : &counts);
        else
            image = (struct image_estimate){0};
        program_free(program);
    }
    if (image.is_known && !constants && target->core && backend == BACKEND_MCU)
        allow_for_constants(&image, plan, options, target);
    arena_free(&arena);
    data_free(constants);
    return image;
}

bool image_watch(const struct plan *plan, const struct target *target, enum backend backend,
                 const struct count_watcher *watcher)
{
    struct data *constants = known_constants(plan->model);
    struct program_options options = {backend_role(backend), target->core, .constants = constants};
    struct program *program = program_new(plan, options, &(struct diagnostics){0});
    bool has_program = program != NULL;
    if (has_program) {
        fold_as_compiled(program);
        count_on(program, priced_core(target), 0, watcher);
    }
    program_free(program);
    data_free(constants);
    return has_program;
}
