#include "budget/pricing/counter.h"

#include "loops/intrinsics.h"
#include "loops/lower/tiles.h"

#include <string.h>
#include <sys/param.h>

static const struct user_function *user_function_of(const struct model *model, const char *name)
{
    static const char prefix[] = "function_";
    for (int i = 0; i < model->function_count && strncmp(name, prefix, strlen(prefix)) == 0; i++) {
        if (strcmp(name + strlen(prefix), model->functions[i].name) == 0)
            return &model->functions[i];
    }
    return NULL;
}

static void note_callee(struct counter *counter, const struct ir_function *function)
{
    for (size_t i = 0; i < counter->function_count; i++) {
        const struct function_use *callee = &counter->functions[i];
        if (callee->function != function)
            continue;
        counter->callees.call_depth = MAX(counter->callees.call_depth, callee->call_depth);
        counter->callees.stack_words = MAX(counter->callees.stack_words, callee->stack_words);
        counter->callees.local_bytes = MAX(counter->callees.local_bytes, callee->local_bytes);
    }
}

/* An intrinsic knows its instructions, and these take an address as a load does. */
static void compute_intrinsic(struct counter *counter, const struct ir_expr *call, int depth)
{
    bool saturates = is_intrinsic(call, DSP_SATURATE) || is_intrinsic(call, DSP_SATURATE_UNSIGNED);
    for (int i = 0; i < call->count; i++) {
        const struct ir_expr *operand = call->operands[i];
        (operand->kind == IR_ADDRESS ? compute_cell
         : saturates                 ? compute_shifted
                                     : compute)(counter, operand, depth);
        if (operand->kind == IR_ADDRESS)
            count_copies(counter, OP_INTRINSIC_ACCESS, counter->runs, 1);
    }
    count_copies(counter, OP_INTRINSIC, runs_at(counter, depth), (double)call->integer);
}

static bool is_named(const struct ir_expr *call, const char *name)
{
    return strcmp(call->name, name) == 0;
}

bool is_left_out(const struct ir_expr *call)
{
    return call->function ? !call->function->body && !call->function->result
                          : is_named(call, "PARE_COUNT");
}

static void count_function_call(struct counter *counter, const struct ir_expr *call)
{
    const struct user_function *user = user_function_of(counter->program->plan->model, call->name);
    double *run = counter->counts.run;
    count_copies(counter, OP_CALL, counter->runs, 1);
    count_copies(counter, OP_ARGUMENT, counter->runs, call->count);
    note_callee(counter, call->function);
    if (call->function) {
        run[OP_FUNCTION] += counter->runs;
    } else if (user) {
        counter->counts.user_cycles += counter->runs * (double)user->cycles;
    } else if (is_tile_call(call)) { /* it also keeps the number of the box's last copy */
        count_copies(counter, OP_LOAD, counter->runs, 2);
        count_copies(counter, OP_ADD, counter->runs, 3);
        count_copies(counter, OP_STORE, counter->runs, copy_level(call) < 0 ? 0 : 2);
    } else if (moved_count(call)) {
        run[OP_STREAM_CALL] += counter->runs;
        run[OP_STREAM_VALUE] += counter->moved;
    }
}

void compute_call(struct counter *counter, const struct ir_expr *call, int depth)
{
    if (call->integer > 0) {
        compute_intrinsic(counter, call, depth);
        return;
    }
    compute_operands(counter, call, depth);
    counter->scope->calls = true;
    if (copy_level(call) >= 0)
        counter->counts.copies[copy_level(call)] += counter->runs;
    if (is_named(call, "PARE_TICK")) {
        charge(counter, OP_BUS_TICK, depth);
    } else if (is_named(call, "PARE_PAUSE")) {
        charge(counter, OP_BUS_PAUSE, depth);
    } else if (is_named(call, "PARE_MOVE")) {
        charge(counter, OP_BUS_VALUE, depth);
        counter->counts.run[OP_BUS_BYTE] +=
            counter->runs * type_facts[call->operands[call->count - 1]->type].bytes;
    } else if (is_named(call, "PARE_MOVE_BLOCK")) {
        charge(counter, OP_BUS_BLOCK, depth);
        counter->counts.run[OP_BUS_BYTE] +=
            counter->moved * type_facts[call->operands[1]->type].bytes;
    } else {
        count_function_call(counter, call);
    }
}
