/* The machine operations that one node of an expression becomes, without its operands. */
#ifndef PARE_BUDGET_PRICING_SELECTION_H
#define PARE_BUDGET_PRICING_SELECTION_H

#include "loops/ir/operations.h"
#include "target/instructions.h"

enum {
    MOST_SELECTED = 5,
};

struct selected {
    int count;
    enum machine_operation operations[MOST_SELECTED];
};

static inline bool is_wide(const struct ir_expr *expr)
{
    return type_facts[expr->type].bytes == 8;
}

static inline bool is_saturation(const struct ir_expr *expr)
{
    return ir_is_operation(expr, EXPR_CAST) && !ir_is_float(expr) && ir_is_float(expr->operands[0]);
}

/* The generated code keeps a compiler from knowing the operands of these, and so their result. */
static inline bool hides_operands(const struct ir_expr *expr)
{
    return ir_calls_library(expr) && expr->operation != EXPR_SQRT;
}

static inline enum machine_operation in_floats(enum value_type type, enum float_operation operation)
{
    return (type == TYPE_F64 ? OP_F64 : OP_F32) + operation;
}

/* For an IR_OPERATION. */
struct selected select_operation(const struct ir_expr *expr);

/* For a comparison that only decides a branch. */
struct selected select_test(const struct ir_expr *comparison);

/* For adding one term of an IR_SUM to those before it. */
struct selected select_summand(const struct ir_expr *sum, int term, bool is_first);

/* Whether a term's product is done by the same operation that adds it. */
bool is_fused_product(const struct ir_expr *sum, int term);

/* Whether a term is a product of a number and a cell of 16 bits. */
bool is_half_product(const struct ir_expr *sum, int term);

/* What a compiler computes in place of a wide integer, of which only the low word is wanted. */
const struct ir_expr *low_word_of(struct ir *ir, const struct ir_expr *expr);

enum machine_operation select_access(enum value_type type, bool is_store);

#endif
