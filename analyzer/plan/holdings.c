#include "plan/holdings.h"

#include <string.h>

static bool mentions(const struct expr *expr, const char *index)
{
    for (int i = 0; i < expr->operand_count; i++) {
        if (mentions(expr->operands[i], index))
            return true;
    }
    return expr->kind == EXPR_INDEX && strcmp(expr->text, index) == 0;
}

/* Whether each index in a subscript of `a` is also in that subscript of `b`. */
static bool indices_within(const struct dependence *a, const struct dependence *b)
{
    for (int i = 0; i < a->variable->rank; i++) {
        for (int j = 0; j < a->equation->index_count; j++) {
            const char *index = a->equation->indices[j];
            if (mentions(a->reference->operands[i], index) &&
                !mentions(b->reference->operands[i], index))
                return false;
        }
    }
    return true;
}

/*
 * References such as x[i-1] and x[i+1] read much the same copies, and so share them. A[i,k] and
 * A[k,j] start apart: a row and a column make a cross, which no box fits.
 */
static bool are_alike(const struct dependence *a, const struct dependence *b)
{
    return a->variable == b->variable && indices_within(a, b) && indices_within(b, a);
}

static struct holding *add_holding(struct plan *plan, const struct variable *variable, bool is_own)
{
    struct holding *holding = &plan->holdings[plan->holding_count++];
    *holding = (struct holding){
        .variable = variable,
        .is_own = is_own,
        .serves = arena_allocate(&plan->arena, plan->model->dependence_count, sizeof(bool)),
    };
    return holding;
}

static struct holding *holding_for(struct plan *plan, int position)
{
    const struct dependence *dependences = plan->model->dependences;
    for (int i = 0; i < plan->holding_count; i++) {
        for (int j = 0; j < position; j++) {
            if (plan->holdings[i].serves[j] && are_alike(&dependences[j], &dependences[position]))
                return &plan->holdings[i];
        }
    }
    return add_holding(plan, dependences[position].variable, false);
}

void holdings_find(struct plan *plan)
{
    const struct model *model = plan->model;
    plan->holdings = arena_allocate(&plan->arena, model->variable_count + model->dependence_count,
                                    sizeof *plan->holdings);
    for (int i = 0; i < model->variable_count; i++) {
        if (plan->flow->variables[i].processor && plan->computed_in[i] == PHASE_COMPUTE &&
            isl_set_is_empty(plan->flow->variables[i].elements) == isl_bool_false)
            add_holding(plan, &model->variables[i], true);
    }
    for (int i = 0; i < model->dependence_count; i++) {
        if (isl_set_is_empty(plan->flow->dependences[i].remote) == isl_bool_false)
            holding_for(plan, i)->serves[i] = true;
    }
}
