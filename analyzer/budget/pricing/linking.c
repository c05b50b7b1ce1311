#include "budget/pricing/linking.h"

#include "budget/pricing/selection.h"
#include "loops/ir/walk.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

static bool moves_by_one(const struct ir_expr *cell, const struct ir_statement *loop)
{
    int64_t step = 0;
    return ir_is_affine_in(cell->operands[0], loop->target, &step) && imaxabs(step) == 1;
}

static bool stores_in_a_row(const struct ir_statement *loop, const struct ir_statement *store)
{
    return loop->step == 1 && store->kind == IR_ASSIGN && store->target->kind == IR_LOAD &&
           moves_by_one(store->target, loop);
}

static bool is_copied(const struct ir_expr *value, const struct ir_statement *loop,
                      const struct ir_array *to)
{
    return value->kind == IR_LOAD && ir_is_float(value) == type_facts[to->type].is_float &&
           type_facts[value->array->type].bytes == type_facts[to->type].bytes &&
           moves_by_one(value, loop);
}

enum machine_operation block_operation(const struct ir_statement *loop,
                                       const struct ir_statement *store)
{
    if (!stores_in_a_row(loop, store))
        return OP_COUNT;
    const struct ir_expr *value = store->value;
    if (is_copied(value, loop, store->target->array))
        return OP_BLOCK_COPY;
    bool is_zero = ir_is(value, 0) || (value->kind == IR_REAL && value->real == 0);
    bool is_byte = type_facts[store->target->array->type].bytes == 1 && value->count == 0;
    return is_zero || (is_byte && ir_is_invariant(value, loop)) ? OP_BLOCK_FILL : OP_COUNT;
}

/* What a value is, before the casts and the variables that it passes through on its way to `user`.
 */
static const struct ir_expr *source_of(const struct ir_expr *value, const struct ir_statement *list,
                                       const struct ir_statement *user)
{
    while (ir_is_operation(value, EXPR_CAST) && !ir_is_float(value) &&
           !ir_is_float(value->operands[0]))
        value = value->operands[0];
    const struct ir_statement *setter = NULL;
    for (const struct ir_statement *one = list; one != user; one = one->next)
        setter = one->kind <= IR_ASSIGN && one->target == value ? one : setter;
    return setter ? source_of(setter->value, list, setter) : value;
}

static bool has_effect(const struct ir_expr *expr, void *context)
{
    (void)context;
    return hides_operands(expr);
}

/* A compiler takes no copy out of a loop that uses something `volatile`. */
static void note_block_copy(struct linker *linker, const struct ir_statement *loop,
                            const struct ir_statement *store)
{
    if (!stores_in_a_row(loop, store))
        return;
    const struct ir_expr *source = source_of(store->value, loop->body, store);
    if (!is_copied(source, loop, store->target->array) || ir_any_expr(loop->body, has_effect, NULL))
        return;
    linker->has[OP_BLOCK_COPY] = true;
    linker->has[OP_BLOCK_MOVE] |=
        source->array->home == store->target->array->home || source->array->home == IR_AT_POINTER;
}

static void note_selected(struct linker *linker, struct selected selected)
{
    for (int i = 0; i < selected.count; i++)
        linker->has[selected.operations[i]] = true;
}

static bool is_variable(const struct ir_expr *expr, void *context)
{
    (void)context;
    return expr->kind != IR_INTEGER && expr->kind != IR_REAL &&
           (expr->kind != IR_OPERATION || hides_operands(expr));
}

static void note_floats(struct linker *linker, const struct ir_expr *expr)
{
    linker->negates |=
        expr->kind == IR_REAL ? signbit(expr->real) != 0 : ir_is_operation(expr, EXPR_NEGATE);
    linker->has_unknowns |= expr->kind == IR_LOAD && expr->array->home == IR_IN_CONSTANT &&
                            !expr->array->cells && expr->operands[0]->kind == IR_INTEGER;
}

static bool note_expr(const struct ir_expr *expr, void *context)
{
    struct linker *linker = context;
    if (ir_is_float(expr))
        note_floats(linker, expr);
    if (expr->kind == IR_OPERATION && ir_any_part(expr, is_variable, NULL))
        note_selected(linker, ir_is_operation(expr, EXPR_SUBTRACT) && ir_is_float(expr)
                                  ? (struct selected){1, {in_floats(expr->type, FLOAT_SUBTRACT)}}
                                  : select_operation(expr));
    for (int i = 0; expr->kind == IR_SUM && i < expr->count; i++)
        note_selected(linker, select_summand(expr, i, i == 0));
    return false;
}

static bool note_statement(const struct ir_statement *statement, void *context)
{
    struct linker *linker = context;
    for (const struct ir_statement *one = statement->body; one && statement->kind == IR_FOR;
         one = one->next)
        note_block_copy(linker, statement, one);
    return ir_any_own_expr(statement, note_expr, linker);
}

/* With the right numbers, a quotient becomes a product, and that a sum or a difference. */
static void note_simpler(struct linker *linker, enum value_type type)
{
    bool *has = linker->has + in_floats(type, 0);
    has[FLOAT_MULTIPLY] |= linker->has_unknowns && has[FLOAT_DIVIDE];
    has[FLOAT_ADD] |= linker->has_unknowns && has[FLOAT_MULTIPLY];
    if (linker->negates || linker->has_unknowns)
        has[FLOAT_ADD] = has[FLOAT_SUBTRACT] = has[FLOAT_ADD] || has[FLOAT_SUBTRACT];
}

/* Where both operands were `f32`, a compiler may compare or convert them so, or compute. */
static void note_narrower(struct linker *linker)
{
    static const enum float_operation tests[] = {FLOAT_COMPARE, FLOAT_TO_INTEGER, FLOAT_TO_WIDE};
    static const enum float_operation results[] = {FLOAT_ADD,    FLOAT_SUBTRACT, FLOAT_MULTIPLY,
                                                   FLOAT_DIVIDE, FLOAT_SQRT,     FLOAT_ROUND};
    bool *narrow = linker->has + OP_F32;
    const bool *wide = linker->has + OP_F64;
    for (size_t i = 0; wide[FLOAT_FROM_OTHER] && i < COUNT_OF(tests); i++)
        narrow[tests[i]] |= wide[tests[i]];
    for (size_t i = 0; wide[FLOAT_FROM_OTHER] && i < COUNT_OF(results); i++)
        narrow[results[i]] |= wide[results[i]] && narrow[FLOAT_FROM_OTHER];
    narrow[FLOAT_FROM_INTEGER] |= wide[FLOAT_FROM_INTEGER] && narrow[FLOAT_FROM_OTHER];
}

void linker_add(struct linker *linker, const struct program *program)
{
    for (const struct ir_function *one = program->functions; one; one = one->next) {
        ir_any_statement(one->body, note_statement, linker);
        if (one->result)
            ir_any_part(one->result, note_expr, linker);
    }
    note_narrower(linker);
    note_simpler(linker, TYPE_F32);
    note_simpler(linker, TYPE_F64);
}

struct linked linked_routines(const struct linker *linker, const struct core *core)
{
    const struct core_costs *costs = core_costs(core);
    struct linked linked = {0};
    uint64_t groups = 0;
    for (enum machine_operation i = 0; i < OP_COUNT; i++) {
        if (!linker->has[i])
            continue;
        groups |= costs->of[i].routines;
        linked.stack_bytes = MAX(linked.stack_bytes, costs->of[i].stack_bytes);
        linked.has_mathematics |= i >= OP_F32 && float_operation_of(i) >= FLOAT_SQRT;
    }
    for (int i = 0; i < MOST_ROUTINE_GROUPS; i++)
        linked.code_bytes += groups >> i & 1 ? costs->routine_bytes[i] : 0;
    return linked;
}
