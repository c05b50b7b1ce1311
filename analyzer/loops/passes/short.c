/*
 * Writes out each loop that is hardly longer for it, as its indices and guards become numbers. A
 * compiler would do so with some of them, and no estimate of the code could tell with which.
 */
#include "loops/intrinsics.h"
#include "loops/ir/copy.h"
#include "loops/passes/passes.h"

enum {
    MOST_TURNS = 16,
    MOST_NODES = 200,
    LOOP_SIZE = 3, /* the step, the comparison and the branch */
    FREE_SIZE = 8, /* by which it may grow, beyond half of its own */
};

static bool add_operation(const struct ir_expr *expr, void *size)
{
    bool is_scaled = expr->kind == IR_SUM && expr->factors[0] != 1;
    *(int64_t *)size += expr->kind == IR_SUM ? expr->count - 1 + is_scaled : expr->count > 0;
    return false;
}

/* In instructions, roughly. */
static int64_t size_of(struct ir *ir, const struct ir_statement *list)
{
    int64_t size = 0;
    for (; list; list = list->next) {
        int64_t inside = size_of(ir, list->body) + size_of(ir, list->otherwise);
        size += list->is_unrolled ? ir_turns(ir, list) * inside
                : list->kind == IR_FOR
                    ? LOOP_SIZE + inside
                    : (list->kind == IR_IF || (list->target && list->target->array)) + inside;
        ir_any_own_expr(list, add_operation, &size);
    }
    return size;
}

/* An inner loop whose bounds become numbers may become short too. */
static bool stays_a_loop(const struct ir_statement *inner, void *iterator)
{
    return inner->kind == IR_FOR && !inner->is_unrolled &&
           (ir_has_loop(inner->body) ||
            !(ir_depends_on(inner->value, iterator) || ir_depends_on(inner->last, iterator)));
}

static struct ir_statement *write_out(struct ir_statement *loop, void *context)
{
    struct ir *ir = ((struct pass *)context)->ir;
    int64_t turns = ir_turns(ir, loop);
    if (loop->is_unrolled || turns == 0 || turns > MOST_TURNS || ir_size(loop->body) > MOST_NODES ||
        ir_any_statement(loop->body, stays_a_loop, (void *)loop->target))
        return loop;
    struct ir_statement *list = ir_change_loops(ir_written_out(ir, loop), write_out, context);
    if (size_of(ir, list) > (size_of(ir, loop->body) + LOOP_SIZE) * 3 / 2 + FREE_SIZE)
        return loop;
    if (list && loop->comment)
        list->comment = loop->comment;
    return list;
}

void write_out_short_loops(struct program *program)
{
    change_all_loops(program, write_out);
}

/* The reads of a loop that tell whether its constants are worth having as numbers. */
struct reads {
    const struct ir_expr *iterator;
    int constants; /* that the iterator picks */
    int other_pairs;
};

static bool add_read(const struct ir_expr *expr, void *context)
{
    struct reads *reads = context;
    bool is_pair = is_intrinsic(expr, DSP_LOAD_PAIR);
    const struct ir_expr *cell = is_pair ? expr->operands[0] : expr;
    bool is_picked = (is_pair || cell->kind == IR_LOAD) && cell->array &&
                     cell->array->home == IR_IN_CONSTANT && ir_depends_on(cell, reads->iterator);
    reads->constants += is_picked;
    reads->other_pairs += is_pair && !is_picked;
    return false;
}

static bool is_rolled(const struct ir_statement *statement, void *context)
{
    (void)context;
    return statement->kind == IR_FOR && !statement->is_unrolled;
}

/* GCC counts each step of an index, also where the index is the same as another. */
static bool add_steps(const struct ir_expr *expr, void *size)
{
    for (int i = 0; expr->kind == IR_SUM && i < expr->count; i++)
        *(int64_t *)size += (expr->factors[i] != 1) + (i > 0 || expr->integer != 0);
    *(int64_t *)size +=
        (expr->kind != IR_SUM && expr->count > 0) + (expr->kind == IR_CALL ? expr->integer : 0);
    return false;
}

static struct ir_statement *as_unrolled(struct ir_statement *loop, void *ir)
{
    return ir_written_out(ir, loop);
}

/* Whether GCC may expect the loop to shrink, as so much of each turn becomes numbers. */
static bool may_be_written_out(struct ir *ir, const struct ir_statement *loop)
{
    struct reads reads = {.iterator = loop->target};
    ir_any_expr(loop->body, add_read, &reads);
    if (reads.constants > 0 && (ir_turns(ir, loop) > 2 || 2 * reads.constants > reads.other_pairs))
        return true;
    struct ir_statement whole = *loop;
    whole.body =
        ir_change_loops(ir_copy_list(&(struct ir_copy){.ir = ir}, loop->body), as_unrolled, ir);
    int64_t turn = LOOP_SIZE, all = 0;
    ir_any_expr(whole.body, add_steps, &turn);
    ir_any_expr(ir_written_out(ir, &whole), add_steps, &all);
    return all <= MOST_NODES && all * 4 <= turn * 7;
}

/* GCC 12 cannot be told to keep a loop of two turns. */
static struct ir_statement *settle(struct ir_statement *loop, void *context)
{
    struct ir *ir = ((struct pass *)context)->ir;
    int64_t turns = ir_turns(ir, loop);
    if (!loop->is_unrolled && turns > 0 && turns <= MOST_TURNS && loop->last->kind == IR_INTEGER &&
        !ir_any_statement(loop->body, is_rolled, NULL) && may_be_written_out(ir, loop)) {
        loop->is_unrolled = turns == 2;
        loop->is_kept = turns > 2;
    }
    return loop;
}

/* GCC expects the constants and indices of a short loop to fold away, and may triple its code. */
void settle_short_loops(struct program *program)
{
    change_all_loops(program, settle);
}
