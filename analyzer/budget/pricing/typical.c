/*
 * A short program is run as it is. In a long one each loop gets a few weighted turns, and a load
 * gives one of the latest values that went into its array, as its own cell may have been skipped.
 */
#include "budget/pricing/typical.h"

#include "base/hash.h"
#include "budget/pricing/routines.h"
#include "budget/pricing/seeded.h"
#include "budget/pricing/selection.h"
#include "loops/ir/result.h"
#include "loops/ir/walk.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    SHORT_RUN = 30000,              /* evaluations of a node */
    SHORT_RUN_OF_ROUTINES = 300000, /* where the data matter more */
    SAMPLES = 256,                  /* that the loops of a nest share */
    LATEST = 16,
};

struct cell {
    uint64_t key;
    struct number value;
};

struct latest_stores {
    uint64_t key;
    uint64_t count;
    struct number values[LATEST];
};

struct typical_run {
    const struct program *program;
    const struct core *core;
    bool is_short;
    void *tallies, *stores; /* trees, by the number that each entry starts with */
    struct number *variables;
    int64_t turns; /* that are left, in case the frequencies have missed a long loop */
    uint64_t draws;
    double weight, samples; /* of the present statement */
};

static int by_key(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void *entry_of(void **tree, uint64_t key, size_t size)
{
    void **found = tfind(&key, tree, by_key);
    if (found)
        return *found;
    uint64_t *fresh = allocate(1, size);
    *fresh = key;
    return *(void **)checked(tsearch(fresh, tree, by_key));
}

const struct expr_tally *tally_of(const struct typical_run *run, const struct ir_expr *expr)
{
    void **found = tfind(&(uint64_t){expr->hash + expr->type}, &run->tallies, by_key);
    return found ? *found : NULL;
}

static void tally_way(struct expr_tally *tally, enum machine_operation operation, double runs)
{
    int at = 0;
    while (at < tally->way_count && tally->ways[at].operation != operation)
        at++;
    if (runs == 0 || at == MOST_WAYS)
        return;
    tally->way_count = MAX(tally->way_count, at + 1);
    tally->ways[at].operation = operation;
    tally->ways[at].runs += runs;
}

static double fraction(uint64_t seed)
{
    return (double)(hash_number(seed) >> 11) * 0x1p-53;
}

static struct number value_of(struct typical_run *run, const struct ir_expr *expr);

static int64_t integer_of(struct typical_run *run, const struct ir_expr *expr)
{
    return (int64_t)number_convert(value_of(run, expr), TYPE_I64).bits;
}

/* A value can pass from one array of the arena to another without a copy. */
static uint64_t key_of(const struct typical_run *run, const struct ir_array *array, int64_t index)
{
    if (run->is_short && array->home == IR_IN_ARENA)
        return (uint64_t)(array->offset + index * type_facts[array->type].bytes) * TYPE_COUNT +
               array->type;
    return hash_number(hash_text(HASH_START, array->name) + (uint64_t)index);
}

struct number constant_in(const struct ir_array *array, int64_t index)
{
    if (!type_facts[array->type].is_float)
        return number_from_bits(array->type, (uint64_t)ir_array_integer(array, index));
    return number_from_real(array->type, array->type == TYPE_F32
                                             ? ((const float *)array->cells)[index]
                                             : ((const double *)array->cells)[index]);
}

static struct number load(struct typical_run *run, const struct ir_expr *cell)
{
    const struct ir_array *array = cell->array;
    int64_t index = integer_of(run, cell->operands[0]);
    if (array->cells && index >= 0 && index < array->length)
        return constant_in(array, index);
    uint64_t key = key_of(run, array, index);
    if (run->is_short) {
        struct cell **stored = tfind(&key, &run->stores, by_key);
        return stored ? (*stored)->value : seeded_cell(run->program, array, index);
    }
    struct latest_stores *latest = entry_of(&run->stores, key_of(run, array, 0), sizeof *latest);
    return latest->count > 0 ? latest->values[key % MIN(latest->count, LATEST)]
                             : seeded_cell(run->program, array, index);
}

static void assign(struct typical_run *run, const struct ir_expr *target, struct number value)
{
    if (type_facts[value.type].is_float && !isfinite(value.real))
        value = seeded_number(value.type, run->draws++);
    value = number_convert(value, target->type);
    if (target->kind == IR_VARIABLE) {
        run->variables[target->number] = value;
        return;
    }
    uint64_t key = key_of(run, target->array, integer_of(run, target->operands[0]));
    if (run->is_short) {
        ((struct cell *)entry_of(&run->stores, key, sizeof(struct cell)))->value = value;
        return;
    }
    struct latest_stores *latest =
        entry_of(&run->stores, key_of(run, target->array, 0), sizeof *latest);
    latest->values[latest->count++ % LATEST] = value;
}

/* OP_COUNT if it calls none whose length depends on data. */
static enum machine_operation routine_of(const struct core *core, const struct ir_expr *expr)
{
    struct selected selected =
        expr->kind == IR_OPERATION ? select_operation(expr) : (struct selected){0};
    while (selected.count-- > 0) {
        if (has_ways(core, selected.operations[selected.count]))
            return selected.operations[selected.count];
    }
    return OP_COUNT;
}

static struct number operate(struct typical_run *run, const struct ir_expr *expr)
{
    struct number operands[3] = {0};
    for (int i = 0; i < expr->count; i++) {
        bool is_decided = i == 1 && ir_is_condition(expr) && expr->operation >= EXPR_AND &&
                          (operands[0].bits != 0) == (expr->operation == EXPR_OR);
        operands[i] = is_decided ? operands[0] : value_of(run, expr->operands[i]);
    }
    struct number result = ir_result(expr, operands);
    enum machine_operation routine = routine_of(run->core, expr);
    if (routine == OP_COUNT && !ir_is_condition(expr))
        return result;
    struct expr_tally *tally = entry_of(&run->tallies, expr->hash + expr->type, sizeof *tally);
    tally->runs += run->weight;
    tally->holds += result.bits ? run->weight : 0;
    tally->routine = routine;
    if (routine != OP_COUNT) {
        struct way way = way_through(routine, operands[0], operands[expr->count - 1], result);
        tally_way(tally, way.operation, run->weight);
        tally_way(tally, way.step, run->weight * way.steps);
    }
    return result;
}

static void run_list(struct typical_run *run, const struct ir_statement *list);

/* What is outside the loop form gives typical data, also to the variables that it gets. */
static struct number call(struct typical_run *run, const struct ir_expr *expr)
{
    const struct ir_function *function = expr->function;
    for (int i = 0; i < expr->count; i++) {
        const struct ir_expr *operand = expr->operands[i];
        struct number value = value_of(run, operand);
        if (function)
            assign(run, function->parameters[i], value);
        else if (operand->is_mutable && ir_is_float(operand))
            assign(run, operand, seeded_number(operand->type, run->draws++));
    }
    if (function)
        run_list(run, function->body);
    return function && function->result ? value_of(run, function->result)
                                        : seeded_number(expr->type, run->draws++);
}

static struct number value_of(struct typical_run *run, const struct ir_expr *expr)
{
    uint64_t sum = (uint64_t)expr->integer;
    switch (expr->kind) {
    case IR_REAL:
        return number_from_real(expr->type, expr->real);
    case IR_VARIABLE:
        return (struct number){expr->type, .word = run->variables[expr->number].word};
    case IR_OPERATION:
        return operate(run, expr);
    case IR_CONDITIONAL:
        return value_of(run, expr->operands[integer_of(run, expr->operands[0]) ? 1 : 2]);
    case IR_LOAD:
        return load(run, expr);
    case IR_CALL:
        return call(run, expr);
    case IR_SUM:
        for (int i = 0; i < expr->count; i++)
            sum += (uint64_t)integer_of(run, expr->operands[i]) * (uint64_t)expr->factors[i];
        break;
    case IR_ADDRESS:
        value_of(run, expr->operands[0]);
        break;
    default:
        break;
    }
    return (struct number){expr->type, .bits = sum};
}

/* The first turn is often unlike the others, which get a sample from each of their equal parts. */
static void run_turns(struct typical_run *run, const struct ir_statement *loop, double most)
{
    int64_t first = integer_of(run, loop->value);
    int64_t last = integer_of(run, loop->last);
    double turns = floor(((double)last - (double)first) / (double)MAX(loop->step, 1)) + 1;
    double taken = fmin(turns, most);
    double weight = run->weight;
    uint64_t next = (uint64_t)first;
    for (int64_t part = 0; (double)part < taken && (int64_t)next <= last && run->turns-- > 0;
         part++) {
        double each = part > 0 && loop->step ? (turns - 1) / (taken - 1) : 1;
        double turn = 1 + floor(((double)part - 1 + fraction(run->draws++)) * each);
        if (loop->step)
            next = (uint64_t)first + (uint64_t)turn * (uint64_t)loop->step;
        run->weight = weight * each;
        assign(run, loop->target, number_from_bits(TYPE_I64, next));
        run_list(run, loop->body);
        next = run->variables[loop->target->number].bits;
    }
    run->weight = weight;
}

static bool bears_on_tallies(const struct ir_expr *expr, void *context)
{
    const struct typical_run *run = context;
    return ir_is_float(expr) || expr->kind == IR_CONDITIONAL ||
           routine_of(run->core, expr) != OP_COUNT ||
           (expr->function && ir_any_expr(expr->function->body, bears_on_tallies, context));
}

static void run_loop(struct typical_run *run, const struct ir_statement *loop)
{
    if (run->is_short) {
        run_turns(run, loop, INFINITY);
        return;
    }
    double samples = run->samples;
    double most = fmax(ceil(sqrt(samples)), 2);
    run->samples = samples / most;
    if (ir_any_expr(loop->body, bears_on_tallies, run))
        run_turns(run, loop, most);
    run->samples = samples;
}

static void run_list(struct typical_run *run, const struct ir_statement *list)
{
    for (const struct ir_statement *one = list; one; one = one->next) {
        if (one->kind == IR_FOR)
            run_loop(run, one);
        else if (one->kind == IR_IF)
            run_list(run, integer_of(run, one->value) ? one->body : one->otherwise);
        else if (one->kind == IR_EFFECT)
            value_of(run, one->value);
        else
            assign(run, one->target, value_of(run, one->value));
    }
}

struct work {
    const struct frequencies *frequencies;
    const struct core *core;
    double runs; /* of the present statement */
    double evaluations;
    bool has_routines;
};

static bool add_evaluations(const struct ir_expr *expr, void *context)
{
    struct work *work = context;
    work->evaluations += work->runs;
    work->has_routines |= routine_of(work->core, expr) != OP_COUNT;
    return false;
}

static bool add_work(const struct ir_statement *statement, void *context)
{
    struct work *work = context;
    work->runs = frequency_of(work->frequencies, statement);
    return ir_any_own_expr(statement, add_evaluations, work);
}

struct typical_run *typical_run_new(const struct program *program, const struct core *core,
                                    const struct frequencies *frequencies, int64_t processor)
{
    struct work work = {frequencies, .core = core};
    for (const struct ir_function *one = program->functions; one; one = one->next)
        ir_any_statement(one->body, add_work, &work);
    bool is_short = work.evaluations <= (work.has_routines ? SHORT_RUN_OF_ROUTINES : SHORT_RUN);
    struct typical_run *run = allocate(1, sizeof *run);
    *run = (struct typical_run){program,     core,
                                is_short,    .turns = is_short ? SHORT_RUN_OF_ROUTINES : INT64_MAX,
                                .weight = 1, .samples = SAMPLES};
    run->variables = allocate((size_t)program->ir.variable_count + 1, sizeof *run->variables);
    const struct ir_expr *number = program_processor(program);
    if (number)
        assign(run, number, number_from_bits(TYPE_I64, (uint64_t)processor));
    run_list(run, program->entry->body);
    return run;
}

void typical_run_free(struct typical_run *run)
{
    tdestroy(run->tallies, free);
    tdestroy(run->stores, free);
    free(run->variables);
    free(run);
}
