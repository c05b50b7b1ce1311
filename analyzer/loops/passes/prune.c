/* Removes the variables that nothing needs, and those that only give a number another name. */
#include "loops/passes/passes.h"

#include <stdlib.h>

struct pruning {
    struct ir *ir;
    bool *is_needed; /* by the number of a variable: it bears on more than other such variables */
    bool has_changed;
};

static bool mark_needed(const struct ir_expr *expr, void *context)
{
    struct pruning *pruning = context;
    if (expr->kind == IR_VARIABLE && !pruning->is_needed[expr->number])
        pruning->has_changed = pruning->is_needed[expr->number] = true;
    return false;
}

static bool is_needed(const struct pruning *pruning, const struct ir_statement *statement)
{
    return statement->kind > IR_ASSIGN || statement->target->kind != IR_VARIABLE ||
           pruning->is_needed[statement->target->number];
}

/* From the end, so that a chain of variables takes one round. */
static void mark_list(struct pruning *pruning, const struct ir_statement *list)
{
    if (!list)
        return;
    mark_list(pruning, list->next);
    if (list->kind == IR_FOR)
        mark_needed(list->target, pruning);
    mark_list(pruning, list->body);
    mark_list(pruning, list->otherwise);
    if (is_needed(pruning, list))
        ir_any_own_expr(list, mark_needed, pruning);
}

static bool is_same(const struct ir_expr *expr, void *variable)
{
    return expr == variable;
}

/* What only goes back into the variable does not count. */
static bool reads(const struct ir_statement *statement, void *variable)
{
    return statement->target != variable && ir_any_own_expr(statement, is_same, variable);
}

static struct ir_statement *without_assignments(struct ir *ir, struct ir_statement *list,
                                                const struct ir_expr *variable);

/* Gives what is left of a statement that stands alone. */
static struct ir_statement *with_bodies(struct ir *ir, struct ir_statement *statement,
                                        struct ir_statement *body, struct ir_statement *otherwise)
{
    if (statement->kind == IR_IF)
        return ir_if(ir, statement->value, body, otherwise);
    statement->body = body;
    return statement->kind == IR_FOR && !body ? NULL : statement;
}

static struct ir_statement *without_assignments(struct ir *ir, struct ir_statement *list,
                                                const struct ir_expr *variable)
{
    struct ir_list kept = {0};
    for (struct ir_statement *statement = list, *next; statement; statement = next) {
        next = statement->next;
        statement->next = NULL;
        if (statement->target != variable)
            ir_append(&kept,
                      with_bodies(ir, statement, without_assignments(ir, statement->body, variable),
                                  without_assignments(ir, statement->otherwise, variable)));
    }
    return kept.first;
}

/* The end of a list goes first, as what goes there may be all that read an earlier variable. */
static struct ir_statement *pruned(struct pruning *pruning, struct ir_statement *list)
{
    if (!list)
        return NULL;
    struct ir *ir = pruning->ir;
    struct ir_statement *rest = pruned(pruning, list->next);
    const struct ir_expr *variable = list->target;
    if (!is_needed(pruning, list)) {
        pruning->has_changed = true;
        return rest;
    }
    if (list->kind == IR_LET && !ir_any_statement(rest, reads, (void *)variable)) {
        pruning->has_changed |= variable->is_mutable;
        return variable->is_mutable ? without_assignments(ir, rest, variable) : rest;
    }
    if (list->kind == IR_LET && !variable->is_mutable && list->value->kind < IR_VARIABLE) {
        pruning->has_changed = true;
        return ir_substitute(ir, rest, variable, list->value);
    }
    struct ir_list kept = {0};
    list->next = NULL;
    ir_append(&kept,
              with_bodies(ir, list, pruned(pruning, list->body), pruned(pruning, list->otherwise)));
    *(kept.last ? &kept.last->next : &kept.first) = rest;
    return kept.first;
}

/* Gives whether more may go in another round. */
static bool prune_function(struct ir *ir, struct ir_function *function)
{
    struct pruning pruning = {ir, allocate((size_t)ir->variable_count + 1, sizeof(bool)), true};
    while (pruning.has_changed) {
        pruning.has_changed = false;
        mark_list(&pruning, function->body);
    }
    function->body = pruned(&pruning, function->body);
    free(pruning.is_needed);
    return pruning.has_changed;
}

void prune_variables(struct program *program)
{
    for (struct ir_function *function = program->functions; function; function = function->next) {
        for (bool has_changed = !function->result; has_changed;)
            has_changed = prune_function(&program->ir, function);
    }
}
