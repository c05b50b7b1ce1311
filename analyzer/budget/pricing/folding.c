#include "budget/pricing/folding.h"

#include "budget/pricing/selection.h"
#include "budget/pricing/typical.h"
#include "loops/ir/copy.h"
#include "loops/ir/walk.h"

#include <math.h>

static struct ir_statement *written_out(struct ir_statement *loop, void *ir)
{
    return loop->is_unrolled ? ir_written_out(ir, loop) : loop;
}

static const struct ir_expr *known_cell(struct ir *ir, const struct ir_expr *expr)
{
    const struct ir_expr *index = expr->kind == IR_LOAD ? expr->operands[0] : NULL;
    if (!index || index->kind != IR_INTEGER || !expr->array->cells || expr->array->pointer ||
        index->integer < 0 || index->integer >= expr->array->length)
        return NULL;
    struct number number = constant_in(expr->array, index->integer);
    if (ir_is_float(expr))
        return isfinite(number.real) ? ir_real(ir, expr->type, number.real) : NULL;
    return ir_is_signed(expr) ? ir_integer(ir, (int64_t)number.bits) : ir_unsigned(ir, number.bits);
}

/*
 * The loop form would multiply each term of a sum by a number, unless a cast keeps it whole. A
 * product of 64 bits is the same whatever its factors are.
 */
static const struct ir_expr *with_known_cells(const struct ir_expr *expr, void *ir)
{
    if (ir_is_operation(expr, EXPR_MULTIPLY) && expr->type == TYPE_I64)
        return expr;
    for (int i = 0; i < 2 && ir_is_operation(expr, EXPR_MULTIPLY); i++) {
        const struct ir_expr *factor = known_cell(ir, expr->operands[i]);
        const struct ir_expr *sum = expr->operands[1 - i];
        if (!factor || sum->kind != IR_SUM)
            continue;
        sum = ir_rewrite_expr(&(struct ir_rewriter){ir, with_known_cells, ir}, sum);
        struct ir_expr whole = {IR_OPERATION, EXPR_CAST,  sum->type,
                                sum->range,   .count = 1, .operands = &sum};
        return ir_scale(ir, ir_node(ir, whole), factor->integer);
    }
    return known_cell(ir, expr);
}

static bool is_same(const struct ir_expr *expr, void *other)
{
    return expr == other;
}

static bool mentions(const struct ir_statement *statement, void *variable)
{
    return statement->target == variable || ir_any_own_expr(statement, is_same, variable) ||
           ir_any_statement(statement->body, mentions, variable) ||
           ir_any_statement(statement->otherwise, mentions, variable);
}

/* A sum that starts from a number, and takes its first term outside any loop, starts from that. */
static struct ir_statement *with_first_terms(struct ir *ir, struct ir_statement *list)
{
    for (struct ir_statement **link = &list; *link;) {
        struct ir_statement *one = *link;
        bool is_start =
            one->kind == IR_LET && one->target->is_mutable && one->value->kind <= IR_REAL;
        struct ir_statement *first = is_start ? one->next : NULL;
        while (first && !mentions(first, (void *)one->target))
            first = first->next;
        if (first && first->kind == IR_ASSIGN && first->target == one->target &&
            first->value->kind != IR_CALL) {
            first->kind = IR_LET;
            first->value = ir_substitute_in(ir, first->value, one->target, one->value);
            first->value = is_wide(one->target) ? first->value : low_word_of(ir, first->value);
            *link = one->next;
            continue;
        }
        one->body = with_first_terms(ir, one->body);
        one->otherwise = with_first_terms(ir, one->otherwise);
        link = &one->next;
    }
    return list;
}

void fold_as_compiled(struct program *program)
{
    struct ir *ir = &program->ir;
    for (struct ir_function *one = program->functions; one; one = one->next) {
        one->body = ir_change_loops(one->body, written_out, ir);
        if (program->options.role != PROGRAM_FIRMWARE)
            continue;
        if (program->options.constants)
            one->body = ir_rewrite(&(struct ir_rewriter){ir, with_known_cells, ir}, one->body);
        one->body = with_first_terms(ir, one->body);
    }
}
