/*
 * A microcontroller pays for each turn of a loop, and at -O2 compilers unroll none. So the loops
 * that add up terms are unrolled: wholly if they are short, and otherwise some turns at a time. So
 * are those with a delay line, whose values then need not move from one register to the next.
 */
#include "loops/ir/copy.h"
#include "loops/passes/passes.h"

#include <sys/param.h>

enum {
    MOST_INSTRUCTIONS = 144, /* of a loop's unrolled turns, about */
    MOST_WITH_DELAYS = 192,
    LEAST_DELAY_TURNS =
        3, /* which the values of a delay line need to come back to their registers */
    ENOUGH_INSTRUCTIONS = 48, /* for turns that need a loop for their remainder */
    TURNS_FOR_EACH_LEFT = 32, /* to a remainder that is short */
    ROUTINE_INSTRUCTIONS = 40,
};

/* Beside such an operation the turn of a loop costs little, and its copies cost much code. */
static bool takes_routine(const struct core *core, const struct ir_expr *expr)
{
    if (expr->kind != IR_OPERATION || !core)
        return false;
    bool is_in_software =
        expr->type == TYPE_F64 ? !core->has_f64 : expr->type == TYPE_F32 && !core->has_f32;
    return is_in_software || ir_divides_in_parts(expr) ||
           (ir_calls_library(expr) && expr->operation != EXPR_SQRT);
}

static int64_t instructions_of(const struct core *core, const struct ir_expr *expr)
{
    if (expr->kind == IR_LOAD || expr->kind == IR_ADDRESS)
        return (expr->kind == IR_LOAD && expr->operands[0]->kind != IR_INTEGER) +
               (expr->array->home == IR_AT_POINTER);
    int64_t count = expr->kind == IR_CALL  ? (expr->integer ? expr->integer : MOST_INSTRUCTIONS)
                    : expr->kind == IR_SUM ? expr->count - 1 + (expr->integer != 0)
                    : takes_routine(core, expr) ? ROUTINE_INSTRUCTIONS
                                                : expr->count > 1;
    for (int i = 0; i < expr->count; i++)
        count += instructions_of(core, expr->operands[i]);
    return count;
}

static bool is_move(const struct ir_statement *statement, void *context)
{
    (void)context;
    return statement->kind == IR_ASSIGN && statement->target->kind == IR_VARIABLE &&
           statement->value->kind == IR_VARIABLE;
}

/* Past the limit if the list does more than compute variables, and store if it may. */
static int64_t instructions_in(struct ir *ir, const struct core *core,
                               const struct ir_statement *list, bool may_store)
{
    int64_t count = 0;
    for (; list; list = list->next) {
        if (list->is_unrolled)
            count += ir_turns(ir, list) * instructions_in(ir, core, list->body, may_store);
        else if (list->kind <= IR_ASSIGN && (may_store || list->target->kind == IR_VARIABLE))
            count += instructions_of(core, list->value) + instructions_of(core, list->target);
        else
            count += MOST_INSTRUCTIONS;
    }
    return count;
}

/*
 * A divisor of the turns is best, as it leaves no remainder. Delayed values may still move at the
 * end of each block, so for them a long block is worth a short remainder.
 */
static int64_t turns_at_a_time(int64_t turns, int64_t instructions, bool has_delays)
{
    int64_t most = (has_delays ? MOST_WITH_DELAYS : MOST_INSTRUCTIONS) / instructions;
    int64_t enough =
        MIN(MAX(ENOUGH_INSTRUCTIONS / instructions, has_delays ? LEAST_DELAY_TURNS : 0), most);
    for (int64_t count = MIN(most, turns / (has_delays ? 4 : 2)); count >= MAX(enough, 2);
         count--) {
        if (turns % count <= (has_delays ? turns / TURNS_FOR_EACH_LEFT : 0))
            return count;
    }
    return turns ? enough : MIN(enough, 4);
}

static struct ir_statement *in_blocks(struct ir *ir, struct ir_statement *loop, int64_t count)
{
    const struct ir_expr *zero = ir_integer(ir, 0), *last_turn = ir_integer(ir, count - 1);
    const struct ir_expr *turns = ir_offset(ir, ir_subtract(ir, loop->last, loop->value), 1);
    const struct ir_expr *blocks = ir_floor_divide(ir, ir_binary(ir, EXPR_MAX, turns, zero), count);
    const struct ir_expr *last_block = ir_offset(ir, blocks, -1);
    const struct ir_expr *block = ir_iterator(ir, "block", zero, last_block, 1);
    const struct ir_expr *turn = ir_iterator(ir, "turn", zero, last_turn, 1);
    struct ir_copy copy = {.ir = ir};
    ir_bind(&copy, loop->target, ir_add(ir, ir_add_scaled(ir, loop->value, count, block), turn));
    struct ir_statement *inner =
        ir_for(ir, turn, zero, last_turn, 1, ir_copy_list(&copy, loop->body));
    struct ir_list list = {0};
    ir_append(&list, ir_for(ir, block, zero, last_block, 1, ir_unrolled(inner, turn)));
    ir_append(&list, ir_for(ir, loop->target, ir_add_scaled(ir, loop->value, count, blocks),
                            loop->last, 1, loop->body));
    return list.first;
}

static struct ir_statement *unroll(struct ir_statement *loop, void *context)
{
    struct ir *ir = ((struct pass *)context)->ir;
    bool has_delays = !ir_has_loop(loop->body) && ir_any_statement(loop->body, is_move, NULL);
    int64_t instructions = instructions_in(ir, ((struct pass *)context)->program->options.core,
                                           loop->body, has_delays),
            turns = ir_turns(ir, loop);
    if (loop->step != 1 || loop->is_unrolled || instructions == 0)
        return loop;
    if (turns > 0 && turns <= MOST_INSTRUCTIONS / instructions && !has_delays)
        return ir_unrolled(loop, loop->target);
    int64_t count = turns_at_a_time(turns, instructions, has_delays);
    return count > 1 &&
                   ir_most_turns(ir, loop) >= (has_delays || turns == 0 ? 4 : 2) * (double)count
               ? in_blocks(ir, loop, count)
               : loop;
}

void unroll_loops(struct program *program)
{
    change_all_loops(program, unroll);
}
