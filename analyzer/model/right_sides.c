#include "model/right_sides.h"

#include "model/stage.h"

static bool has_part(const struct expr *expr, right_side_test *test, void *context)
{
    for (int i = 0; i < expr->operand_count; i++) {
        if (is_value_operand(expr, i) && has_part(expr->operands[i], test, context))
            return true;
    }
    return test(expr, context) || (expr->kind == EXPR_CALL && expr->callee->value &&
                                   has_part(expr->callee->value, test, context));
}

bool any_right_side_has(const struct model *model, right_side_test *test, void *context)
{
    for (const struct stage *stage = model->stages; stage < model->stages + model->stage_count;
         stage++) {
        if (has_part(stage->reduction ? stage->reduction->update : stage->value, test, context))
            return true;
        for (int i = 0; i < stage->read_count; i++) {
            if (stage->reads[i].outside && has_part(stage->reads[i].outside, test, context))
                return true;
        }
    }
    return false;
}
