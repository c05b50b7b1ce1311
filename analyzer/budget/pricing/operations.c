#include "budget/pricing/operations.h"

#include "budget/pricing/counter.h"
#include "budget/pricing/linking.h"
#include "loops/ir/walk.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    REGISTER_BYTES = 4,
    FLOAT_REGISTERS = 32,
    ARGUMENT_REGISTERS = 4,
    TEMPORARIES = 2,      /* registers for the operands of one operation */
    LONGEST_IN_LINE = 64, /* bytes of a block that a compiler copies or fills by itself */
};

static void count_let(struct counter *counter, const struct ir_statement *let)
{
    struct origin origin = origin_of(counter, let->value);
    bool may_be_fused = registers_of(counter, let->value).bank == BANK_FLOATS &&
                        ir_is_operation(let->value, EXPR_MULTIPLY) && !origin.is_opaque &&
                        let->next && let->next->kind <= IR_ASSIGN &&
                        ir_depends_on(let->next->value, let->target);
    bool is_name = !let->target->is_mutable &&
                   (may_be_fused || (!origin.reads_memory && !origin.reads_variable));
    int depth = let->target->is_mutable ? counter->scope->depth : origin.depth;
    if (!is_name) {
        compute(counter, let->value, depth);
        use_value(
            counter,
            (struct value){let->target->hash, depth, .size = registers_of(counter, let->target)},
            depth);
    }
    if (let->target->is_mutable && let->value->kind < IR_VARIABLE)
        charge(counter, OP_ADD, depth);
    counter->variables[let->target->number] = (struct variable_state){
        depth, is_name ? let->value : NULL, is_name && !origin.is_unknown, let->value};
}

/* A delay line that a turn shifts several times comes back to its registers without a move. */
static bool is_renamed(const struct ir_statement *loop, const struct ir_statement *move)
{
    for (const struct ir_statement *one = loop ? loop->body : NULL; one; one = one->next) {
        if (one != move && one->kind == IR_ASSIGN && one->target == move->target)
            return true;
    }
    return !loop;
}

/* What was computed from a variable, to be assigned to it, is computed in its register. */
static bool is_update(const struct counter *counter, const struct ir_statement *move)
{
    const struct ir_expr *value =
        move->value->kind == IR_VARIABLE ? counter->variables[move->value->number].value : NULL;
    return value && !move->value->is_mutable && ir_depends_on(value, move->target);
}

/* Whether it is the second assignment in a turn, to a variable from outside the loop. */
static bool is_carried_again(const struct counter *counter, const struct ir_statement *assignment)
{
    const struct scope *scope = counter->scope;
    if (counter->variables[assignment->target->number].depth == scope->depth)
        return false;
    int earlier = 0;
    const struct ir_statement *one = scope->loop->body;
    for (; one && one != assignment && earlier < 2; one = one->next)
        earlier += one->target == assignment->target;
    return one == assignment && earlier == 1;
}

static bool follows(const struct counter *counter, const struct ir_expr *cell)
{
    const struct ir_expr *last = counter->scope->stored;
    return last && last->array == cell->array && !is_wide(cell) &&
           ir_is(ir_subtract(&counter->program->ir, cell->operands[0], last->operands[0]), 1);
}

static void count_assignment(struct counter *counter, const struct ir_statement *assignment)
{
    int depth = counter->scope->depth;
    const struct ir_expr *target = assignment->target;
    const struct ir_expr *value = assignment->value;
    if (target->kind == IR_VARIABLE) {
        compute(counter, value, depth);
        compute(counter, target, depth);
        if (value->count == 0 && !is_update(counter, assignment) &&
            !is_renamed(counter->scope->loop, assignment))
            charge(counter, OP_MOVE, depth);
        if (is_wide(target) && value->kind == IR_SUM && is_carried_again(counter, assignment))
            charge(counter, OP_WIDE_CARRY, depth);
        counter->assignments++;
        return;
    }
    /* A store drops the upper bits by itself. */
    if (!is_wide(target))
        value = low_word_of(&counter->program->ir,
                            ir_is_truncation(value) ? value->operands[0] : value);
    if (value->kind != IR_INTEGER)
        compute(counter, value, depth);
    else if (use_value(counter, register_value(counter, value), depth))
        count_copies(counter, OP_CONSTANT, runs_at(counter, 0), is_wide(target) ? 2 : 1);
    compute_cell(counter, target, depth);
    charge(counter,
           follows(counter, target) ? OP_STORE_NEXT : select_access(target->array->type, true),
           depth);
    counter->scope->stored = target;
}

static void count_list(struct counter *counter, const struct ir_statement *list);

static int registers_in(const struct counter *counter, enum bank bank)
{
    return bank == BANK_INTEGERS ? core_registers(counter->core) : FLOAT_REGISTERS;
}

/* Those that a call leaves alone. */
static int lasting_in(const struct counter *counter, enum bank bank)
{
    return registers_in(counter, bank) * (bank == BANK_INTEGERS ? 6 : 5) / 10;
}

static void spill_waiting(struct counter *counter, const struct scope *scope,
                          const int waiting[BANK_COUNT], int kept)
{
    int floats = waiting[BANK_FLOATS] - scope->inner_waiting[BANK_FLOATS] +
                 TEMPORARIES * (counter->program->has_float_vectors ? VECTOR_WORDS : 1);
    count_copies(counter, OP_FLOAT_SPILL, scope->turns, MAX(floats - FLOAT_REGISTERS, 0));
    int left = (scope->calls ? lasting_in(counter, BANK_INTEGERS)
                             : registers_in(counter, BANK_INTEGERS) - TEMPORARIES) -
               kept;
    int words = waiting[BANK_INTEGERS] - scope->inner_waiting[BANK_INTEGERS];
    count_copies(counter, OP_WAITING_SPILL, scope->turns, MAX(words - MAX(left, 0), 0));
}

/* Spills what a loop has no registers for, and tells the scope around it what it needs. */
static void close_loop(struct counter *counter, struct scope *scope)
{
    struct scope *outer = scope->outer;
    int kept[BANK_COUNT] = {1}; /* the last value of the iterator, or of a pointer */
    int own[BANK_COUNT] = {1};
    for (size_t i = 0; i < scope->kept.count; i++) {
        const struct value *one = &scope->kept.items[i];
        kept[one->size.bank] += one->size.words;
        own[one->size.bank] += one->depth >= outer->depth ? one->size.words : 0;
    }
    int waiting[BANK_COUNT] = {0};
    scope_close(scope, waiting);
    for (enum bank bank = 0; bank < BANK_COUNT; bank++) {
        int inner = MAX(scope->inner_words[bank], TEMPORARIES);
        int lacking = MIN(kept[bank] + inner - registers_in(counter, bank), kept[bank]);
        enum machine_operation spill = scope->inner_words[bank] ? OP_OUTER_SPILL : OP_SPILL;
        count_copies(counter, bank == BANK_INTEGERS ? spill : OP_FLOAT_SPILL, scope->turns,
                     MAX(lacking, 0));
        int exposed = scope->calls ? kept[bank] - lasting_in(counter, bank) : 0;
        count_copies(counter, OP_CALL_SPILL, scope->turns, MAX(exposed - MAX(lacking, 0), 0));
        outer->inner_words[bank] = MAX(outer->inner_words[bank], own[bank] + inner);
        outer->inner_waiting[bank] =
            MAX(outer->inner_waiting[bank],
                waiting[bank] + (bank == BANK_INTEGERS ? scope->shared_words : 0));
    }
    spill_waiting(counter, scope, waiting, kept[BANK_INTEGERS]);
    outer->calls |= scope->calls;
    counter->scope = outer;
}

/* Gives false unless the whole loop becomes one copy or fill. */
static bool count_as_block(struct counter *counter, const struct ir_statement *loop, double turns)
{
    const struct ir_statement *store = loop->body;
    enum machine_operation block = store && !store->next ? block_operation(loop, store) : OP_COUNT;
    if (block == OP_COUNT)
        return false;
    double bytes = type_facts[store->target->array->type].bytes;
    double fixed = (double)ir_turns(&counter->program->ir, loop) * bytes;
    if (fixed > 0 && fixed <= LONGEST_IN_LINE) {
        count_copies(counter, OP_BLOCK_WORD, counter->runs,
                     ceil(fixed / REGISTER_BYTES) * (block == OP_BLOCK_COPY ? 2 : 1));
    } else {
        charge(counter, block, counter->scope->depth);
        counter->counts.run[block == OP_BLOCK_FILL   ? OP_FILLED_BYTE
                            : bytes < REGISTER_BYTES ? OP_COPIED_BYTE
                                                     : OP_COPIED_ALIGNED_BYTE] += turns * bytes;
    }
    struct ir *ir = &counter->program->ir;
    compute_cell(counter, ir_substitute_in(ir, store->target, loop->target, loop->value),
                 counter->scope->depth);
    (block == OP_BLOCK_COPY ? compute_cell : compute)(
        counter, ir_substitute_in(ir, store->value, loop->target, loop->value),
        counter->scope->depth);
    note_store(&counter->stores, store);
    return true;
}

static void count_loop(struct counter *counter, const struct ir_statement *loop)
{
    int depth = counter->scope->depth;
    const struct ir_expr *length = ir_subtract(&counter->program->ir, loop->last, loop->value);
    bool is_counted = length->kind == IR_INTEGER && loop->step > 0;
    double turns = frequency_of(counter->frequencies, loop->body);
    compute(counter, loop->value, depth);
    if (!is_counted) {
        compute(counter, loop->last, depth);
        charge(counter, OP_LOOP_TEST, depth);
    }
    if (count_as_block(counter, loop, turns))
        return;
    struct scope scope = {counter->scope, loop,  depth + 1,
                          counter->runs,  turns, .stores = stores_in(loop->body)};
    counter->variables[loop->target->number] = (struct variable_state){.depth = scope.depth};
    counter->scope = &scope;
    count_list(counter, loop->body);
    bool is_plain = !scope.calls && !ir_has_loop(loop->body);
    count_copies(counter, is_plain ? OP_LOOP_ENTRY : OP_OUTER_ENTRY, scope.entries, 1);
    count_copies(counter, is_plain ? OP_LOOP_TURN : OP_OUTER_TURN, turns, 1);
    if (scope.counts)
        count_copies(counter, is_wide(loop->target) ? OP_WIDE_ADD : OP_ITERATOR, turns, 1);
    close_loop(counter, &scope);
}

/* What a branch computes is not to be had after it. */
static void count_branch(struct counter *counter, const struct ir_statement *list)
{
    size_t before = counter->scope->computed.count;
    count_list(counter, list);
    counter->scope->computed.count = before;
}

static void count_list(struct counter *counter, const struct ir_statement *list)
{
    for (const struct ir_statement *one = list; one; one = one->next) {
        counter->runs = frequency_of(counter->frequencies, one);
        counter->moved = moved_by(counter->frequencies, one);
        switch (one->kind) {
        case IR_LET:
            count_let(counter, one);
            break;
        case IR_ASSIGN:
            count_assignment(counter, one);
            break;
        case IR_EFFECT:
            if (!is_left_out(one->value))
                compute_call(counter, one->value, counter->scope->depth);
            break;
        case IR_IF:
            compute_test(counter, one->value, counter->scope->depth);
            count_branch(counter, one->body);
            count_branch(counter, one->otherwise);
            break;
        case IR_FOR:
            count_loop(counter, one);
            break;
        }
        note_store(&counter->stores, one);
        if (one->kind == IR_ASSIGN && one->target->array) /* a later load takes the register */
            use_value(counter,
                      (struct value){register_value(counter, one->target).key,
                                     counter->scope->depth,
                                     .size = registers_of(counter, one->target)},
                      counter->scope->depth);
        if (counter->watcher)
            counter->watcher->after(one, &counter->counts, counter->watcher->context);
    }
}

/*
 * GCC sets a wide integer word by word, and so takes it to be live from the function's start. Each
 * that it spills then has a slot to itself. With the registers of Thumb-1, that can be any.
 */
static double wide_slots(const struct counter *counter)
{
    static const struct {
        enum machine_operation operation;
        double on_thumb_1, on_others;
    } slots[] = {
        {OP_WIDEN, 0.75, 0},
        {OP_WIDE_ADD, 0.5, 0},
        {OP_WIDE_SHIFT, 1, 0},
        {OP_WIDE_CHOOSE, 1.5, 0},
        {OP_WIDE_MULTIPLY, 2, 1},
        {OP_WIDE_ABS, 1.5, 0},
        {OP_WIDE_SELECT, 1, 0},
        {OP_WIDE_SHIFT_BY_VALUE, 2, 0},
        {OP_WIDE_DIVIDE_IN_PARTS, 2, 0},
        {OP_WIDENING_MULTIPLY, 1, 0},
    };
    bool is_thumb_1 = counter->core->id == CORE_CORTEX_M0PLUS;
    double count = 0;
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        count += counter->counts.written[slots[i].operation] *
                 (is_thumb_1 ? slots[i].on_thumb_1 : slots[i].on_others);
    return count;
}

static void count_function(struct counter *counter, const struct ir_function *function)
{
    struct scope scope = {.turns = frequency_of(counter->frequencies, function->body)};
    counter->scope = &scope;
    counter->callees = (struct function_use){0};
    for (int i = 0; i < function->parameter_count; i++)
        counter->variables[function->parameters[i]->number] = (struct variable_state){0};
    counter->counts.written[OP_FUNCTION]++;
    counter->local_bytes = 0;
    for (int i = 0; i < function->local_count; i++) {
        const struct ir_array *local = function->locals[i];
        int bytes = local->pointer_type ? REGISTER_BYTES : type_facts[local->type].bytes;
        counter->local_bytes += (int)roundup(local->length * bytes, (int64_t)WORD_BYTES);
    }
    double slots_before = wide_slots(counter);
    count_list(counter, function->body);
    counter->local_bytes += (int)fmax(wide_slots(counter) - slots_before, 0) * WORD_BYTES;
    int words[BANK_COUNT] = {0};
    scope_close(&scope, words);
    spill_waiting(counter, &scope, words, function->parameter_count);
    words[BANK_INTEGERS] +=
        function->parameter_count + scope.inner_words[BANK_INTEGERS] + scope.shared_words;
    words[BANK_FLOATS] += scope.inner_words[BANK_FLOATS];
    if (scope.calls || words[BANK_INTEGERS] > ARGUMENT_REGISTERS)
        count_copies(counter, OP_SAVE, scope.turns, 1);
    if (words[BANK_INTEGERS] > core_registers(counter->core) + TEMPORARIES)
        count_copies(counter, OP_SAVE_MORE, scope.turns, 1);
    /* A call takes the half of those for floats that need not be saved. */
    int floats = MAX(words[BANK_FLOATS] - (scope.calls ? 0 : FLOAT_REGISTERS / 2), 0);
    counter->functions =
        grow(counter->functions, counter->function_count, sizeof *counter->functions);
    counter->functions[counter->function_count++] =
        (struct function_use){function, counter->callees.call_depth + 1,
                              counter->callees.stack_words + words[BANK_INTEGERS] + floats,
                              counter->callees.local_bytes + counter->local_bytes};
    counter->scope = NULL;
}

struct operation_counts operations_count(struct program *program, const struct core *core,
                                         const struct frequencies *frequencies,
                                         const struct typical_run *typical,
                                         const struct count_watcher *watcher)
{
    struct counter counter = {program, core, frequencies, typical, .watcher = watcher};
    counter.variables = allocate((size_t)program->ir.variable_count + 1, sizeof *counter.variables);
    const struct model *model = program->plan->model;
    for (int i = 0; i < model->variable_count; i++) {
        const struct variable *variable = &model->variables[i];
        counter.counts.written[OP_ACCESSOR] +=
            (variable->is_input && !variable->is_constant) || variable->is_output;
    }
    for (const struct ir_function *one = program->functions; one; one = one->next) {
        count_function(&counter, one);
        const struct function_use *last = &counter.functions[counter.function_count - 1];
        counter.counts.call_depth = last->call_depth;
        counter.counts.stack_words = last->stack_words;
        counter.counts.local_bytes = last->local_bytes;
    }
    free(counter.variables);
    free(counter.functions);
    free(counter.tables);
    free(counter.stores.items);
    return counter.counts;
}
