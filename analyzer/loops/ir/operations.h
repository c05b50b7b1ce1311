/* A model's operations and conditions in the loop form. */
#ifndef PARE_LOOPS_IR_OPERATIONS_H
#define PARE_LOOPS_IR_OPERATIONS_H

#include "loops/ir/affine.h"

/* Converts as a store does. An integer that the type holds stays as it is. */
const struct ir_expr *ir_cast(struct ir *ir, enum value_type type, const struct ir_expr *a);

const struct ir_expr *ir_unary(struct ir *ir, enum expr_kind operation, const struct ir_expr *a);

/* The operands of `and`, `or` and `not` are conditions. Dividing an integer by 0 gives 0. */
const struct ir_expr *ir_binary(struct ir *ir, enum expr_kind operation, const struct ir_expr *a,
                                const struct ir_expr *b);

/* The condition that a number is not 0. */
const struct ir_expr *ir_truth(struct ir *ir, const struct ir_expr *a);

/* The first evaluates both arms, and the second only one. */
const struct ir_expr *ir_select(struct ir *ir, const struct ir_expr *condition,
                                const struct ir_expr *a, const struct ir_expr *b);
const struct ir_expr *ir_conditional(struct ir *ir, const struct ir_expr *condition,
                                     const struct ir_expr *a, const struct ir_expr *b);

/* For an inequality of integers: what is at least 0 just where it holds. Otherwise NULL. */
const struct ir_expr *ir_slack(struct ir *ir, const struct ir_expr *condition);

/* Whether it is a quotient or remainder of 64 bits that three divisions of 32 bits give. */
bool ir_divides_in_parts(const struct ir_expr *expr);

/*
 * For a quotient or remainder of a small integer by a constant: `a * factor >> bits` fits a word,
 * and is the quotient, or 1 less where `a` is negative. `factor` is 0 for any other expression.
 */
struct reciprocal {
    int64_t factor;
    int bits;
};

struct reciprocal ir_reciprocal(const struct ir_expr *expr);

/* Whether it is a product in 64 bits of two integers of 32, or has one as this term of its sum. */
bool ir_is_word_product(const struct ir_expr *expr);
bool ir_adds_word_product(const struct ir_expr *sum, int term);

/* Whether it cuts an integer to at most 32 bits. */
bool ir_is_truncation(const struct ir_expr *expr);

/* Whether the low 32 bits of its result follow from those of its operands. */
bool ir_passes_low_word(const struct ir_expr *expr);

/* The same node with other operands. */
const struct ir_expr *ir_rebuild(struct ir *ir, const struct ir_expr *expr,
                                 const struct ir_expr **operands);

#endif
