#include "budget/pricing/selection.h"

#include "base/integers.h"

#include <inttypes.h>
#include <math.h>

#define SELECTED(...)                                                                              \
    ((struct selected){COUNT_OF(((enum machine_operation[]){__VA_ARGS__})), {__VA_ARGS__}})

static const struct selected NOTHING = {0};

static bool fits_word(const struct ir_expr *expr)
{
    return interval_type(expr->range) == TYPE_I32 ||
           interval_within(expr->range, interval_of_type(TYPE_U32));
}

/* A compiler finds that the upper words add nothing to a choice, a comparison or a bit operation.
 */
static bool needs_two_words(const struct ir_expr *expr)
{
    struct interval all = ir_is_condition(expr) ? (struct interval){0, 0} : expr->range;
    for (int i = 0; i < expr->count; i++)
        all = interval_hull(all, expr->operands[i]->range);
    return interval_type(all) == TYPE_I64 && !interval_within(all, interval_of_type(TYPE_U32));
}

static struct selected select_cast(const struct ir_expr *expr)
{
    const struct ir_expr *from = expr->operands[0];
    if (ir_is_float(expr))
        return SELECTED(in_floats(expr->type, ir_is_float(from) ? FLOAT_FROM_OTHER
                                              : is_wide(from)   ? FLOAT_FROM_WIDE
                                                                : FLOAT_FROM_INTEGER));
    if (ir_is_float(from))
        return SELECTED(in_floats(from->type, is_wide(expr) ? FLOAT_TO_WIDE : FLOAT_TO_INTEGER));
    bool changes_bits = type_facts[expr->type].bytes < 4 || (is_wide(expr) && !is_wide(from));
    return changes_bits ? SELECTED(OP_EXTEND) : NOTHING;
}

static struct selected select_float(const struct ir_expr *expr)
{
    static const enum float_operation kinds[] = {
        [EXPR_NEGATE] = FLOAT_SIGN,
        [EXPR_ABS] = FLOAT_SIGN,
        [EXPR_ADD] = FLOAT_ADD,
        [EXPR_SUBTRACT] = FLOAT_ADD,
        [EXPR_MULTIPLY] = FLOAT_MULTIPLY,
        [EXPR_DIVIDE] = FLOAT_DIVIDE,
        [EXPR_REMAINDER] = FLOAT_REMAINDER,
        [EXPR_SQRT] = FLOAT_SQRT,
        [EXPR_EXP] = FLOAT_EXP,
        [EXPR_LOG] = FLOAT_LOG,
        [EXPR_SIN] = FLOAT_SINE,
        [EXPR_COS] = FLOAT_COSINE,
        [EXPR_POW] = FLOAT_POW,
        [EXPR_ROUND] = FLOAT_ROUND,
    };
    if (expr->operation == EXPR_SELECT)
        return SELECTED(in_floats(expr->type, FLOAT_CHOOSE));
    if (expr->operation == EXPR_MIN || expr->operation == EXPR_MAX)
        return SELECTED(in_floats(expr->type, FLOAT_COMPARE), in_floats(expr->type, FLOAT_CHOOSE));
    const struct ir_expr *last = expr->operands[expr->count - 1];
    enum float_operation kind = kinds[expr->operation];
    const struct ir_expr *first = expr->operands[0];
    const struct ir_expr *factor = kind == FLOAT_MULTIPLY && first->kind == IR_REAL ? first : last;
    int exponent = 0;
    if (factor->kind == IR_REAL && (kind == FLOAT_MULTIPLY || kind == FLOAT_DIVIDE)) {
        /* A compiler multiplies by the reciprocal where that is exact, and doubles by adding. */
        kind = factor->real == -1                            ? FLOAT_SIGN
               : factor->real == 2 && kind == FLOAT_MULTIPLY ? FLOAT_ADD
               : fabs(frexp(factor->real, &exponent)) == 0.5 ? FLOAT_MULTIPLY
                                                             : kind;
    }
    return SELECTED(in_floats(expr->type, kind));
}

/* The shifted copies that a product with it adds or subtracts. */
static int signed_bits(int64_t size)
{
    return __builtin_popcountll(((uint64_t)size * 3) ^ (uint64_t)size);
}

static enum machine_operation select_scaling(int64_t size)
{
    int bits = signed_bits(size);
    return bits == 2 ? OP_SCALE_BY_2 : bits == 3 ? OP_SCALE_BY_3 : OP_SCALE_BY_MORE;
}

static struct selected select_reciprocal(const struct ir_expr *expr, bool gives_rest)
{
    struct selected selected = SELECTED(select_scaling(ir_reciprocal(expr).factor), OP_SHIFT);
    if (expr->operands[0]->range.low < 0)
        selected.operations[selected.count++] = OP_SCALED_ADD;
    if (gives_rest) {
        selected.operations[selected.count++] = select_scaling(expr->operands[1]->integer);
        selected.operations[selected.count++] = OP_ADD_SCALED;
    }
    return selected;
}

static struct selected select_division(const struct ir_expr *expr)
{
    const struct ir_expr *a = expr->operands[0];
    const struct ir_expr *b = expr->operands[1];
    bool is_long = is_wide(expr);
    bool gives_rest = expr->operation == EXPR_REMAINDER || expr->operation == EXPR_MOD;
    bool rounds_down = expr->operation == EXPR_FLOOR_DIV || expr->operation == EXPR_MOD;
    enum machine_operation shift = is_long ? OP_WIDE_SHIFT : OP_SHIFT;
    if (b->kind == IR_INTEGER && b->integer > 0 && is_power_of_two(b->integer))
        return rounds_down || a->range.low >= 0 ? SELECTED(shift)
               : b->integer == 2 ? SELECTED(shift, is_long ? OP_WIDE_ADD : OP_SCALED_ADD)
                                 : SELECTED(shift, is_long ? OP_WIDE_ABS : OP_ROUND_UP);
    if (ir_reciprocal(expr).factor)
        return select_reciprocal(expr, gives_rest);
    if (ir_divides_in_parts(expr))
        return a->range.low < 0 ? SELECTED(OP_WIDE_ABS, OP_WIDE_DIVIDE_IN_PARTS)
                                : SELECTED(OP_WIDE_DIVIDE_IN_PARTS);
    struct selected selected =
        SELECTED(is_long                                 ? OP_WIDE_DIVIDE
                 : b->kind != IR_INTEGER                 ? OP_DIVIDE
                 : rounds_down || expr->type == TYPE_U32 ? OP_UNSIGNED_BY_CONSTANT
                                                         : OP_DIVIDE_BY_CONSTANT);
    if (gives_rest && !is_long)
        selected.operations[selected.count++] = OP_REST;
    if ((rounds_down && a->range.low < 0) || b->range.low <= 0)
        selected.operations[selected.count++] = is_long ? OP_WIDE_CHOOSE : OP_BRANCH;
    return selected;
}

static enum machine_operation select_product(const struct ir_expr *expr)
{
    if (!is_wide(expr))
        return OP_MULTIPLY;
    if (ir_is_word_product(expr))
        return OP_WORD_PRODUCT;
    return fits_word(expr->operands[0]) && fits_word(expr->operands[1]) ? OP_WIDENING_MULTIPLY
                                                                        : OP_WIDE_MULTIPLY;
}

struct selected select_test(const struct ir_expr *comparison)
{
    const struct ir_expr *a = comparison->operands[0];
    if (ir_is_float(a))
        return SELECTED(in_floats(a->type, FLOAT_COMPARE), OP_FLAG_BRANCH);
    return needs_two_words(comparison) ? SELECTED(OP_WIDE_ADD, OP_FLAG_BRANCH)
                                       : SELECTED(OP_BRANCH);
}

struct selected select_operation(const struct ir_expr *expr)
{
    bool is_long = is_wide(expr);
    if (expr->operation == EXPR_CAST)
        return select_cast(expr);
    if (ir_is_condition(expr) && expr->operation < EXPR_AND) {
        if (ir_is_condition(expr->operands[0]) && ir_is_condition(expr->operands[1]))
            return SELECTED(OP_ADD); /* of two bits */
        struct selected test = select_test(expr);
        test.operations[test.count - 1] = OP_TRUTH;
        return test;
    }
    if (ir_is_float(expr))
        return select_float(expr);
    switch (expr->operation) {
    case EXPR_MULTIPLY:
        return SELECTED(select_product(expr));
    case EXPR_DIVIDE:
    case EXPR_REMAINDER:
    case EXPR_FLOOR_DIV:
    case EXPR_CEIL_DIV:
    case EXPR_MOD:
        return select_division(expr);
    case EXPR_SHIFT_LEFT:
    case EXPR_SHIFT_RIGHT:
        if (!is_long && is_wide(expr->operands[0])) /* see low_word_of */
            return SELECTED(OP_SHIFT, OP_SCALED_ADD);
        return SELECTED(!is_long                                ? OP_SHIFT
                        : expr->operands[1]->kind == IR_INTEGER ? OP_WIDE_SHIFT
                                                                : OP_WIDE_SHIFT_BY_VALUE);
    case EXPR_ABS:
        return SELECTED(is_long ? OP_WIDE_ABS : OP_ABS);
    case EXPR_MIN:
    case EXPR_MAX:
        if (expr->operation == EXPR_MAX && !needs_two_words(expr) && ir_is(expr->operands[1], 0))
            return SELECTED(OP_SCALED_ADD); /* it clears the bits with a shifted copy */
        if (expr->operands[0]->kind == IR_INTEGER || expr->operands[1]->kind == IR_INTEGER)
            return SELECTED(needs_two_words(expr) ? OP_WIDE_LIMIT : OP_LIMIT);
        return SELECTED(needs_two_words(expr) ? OP_WIDE_CHOOSE : OP_CHOOSE);
    case EXPR_SELECT:
        return SELECTED(needs_two_words(expr) ? OP_WIDE_SELECT : OP_SELECT);
    default:
        return SELECTED(needs_two_words(expr) ? OP_WIDE_ADD : OP_ADD);
    }
}

bool is_fused_product(const struct ir_expr *sum, int term)
{
    if (is_wide(sum))
        return sum->factors[term] == 1 && ir_adds_word_product(sum, term);
    return sum->count > 1 && imaxabs(sum->factors[term]) == 1 &&
           ir_is_operation(sum->operands[term], EXPR_MULTIPLY);
}

bool is_half_product(const struct ir_expr *sum, int term)
{
    struct interval halves = interval_of_type(TYPE_I16);
    int64_t factor = sum->factors[term];
    return !is_wide(sum) && interval_within((struct interval){factor, factor}, halves) &&
           !is_power_of_two(imaxabs(factor)) && sum->operands[term]->kind == IR_LOAD &&
           interval_within(sum->operands[term]->range, halves);
}

struct selected select_summand(const struct ir_expr *sum, int term, bool is_first)
{
    int64_t size = sum->factors[term] == INT64_MIN ? 2 : imaxabs(sum->factors[term]);
    if (!is_wide(sum)) {
        if (size == 1 && !is_fused_product(sum, term))
            return is_first ? NOTHING : SELECTED(OP_ADD);
        if (size > 1 && is_power_of_two(size))
            return SELECTED(is_first ? OP_SHIFT : OP_SCALED_ADD);
        if (size > 1)
            return is_first ? SELECTED(select_scaling(size))
                            : SELECTED(select_scaling(size), OP_ADD_SCALED);
        return SELECTED(is_first ? OP_MULTIPLY : OP_MULTIPLY_ADD);
    }
    if (ir_adds_word_product(sum, term))
        return SELECTED(is_first && sum->integer == 0 ? OP_WORD_PRODUCT : OP_ADD_WORD_PRODUCT);
    struct selected selected = is_first ? NOTHING : SELECTED(OP_WIDE_ADD);
    if (size > 1)
        selected.operations[selected.count++] =
            is_power_of_two(size)                                  ? OP_WIDE_SHIFT
            : fits_word(sum->operands[term]) && size <= UINT32_MAX ? OP_WIDENING_MULTIPLY
                                                                   : OP_WIDE_MULTIPLY;
    else if (!is_wide(sum->operands[term]))
        selected.operations[selected.count++] = OP_WIDEN;
    return selected;
}

const struct ir_expr *low_word_of(struct ir *ir, const struct ir_expr *expr)
{
    if (!is_wide(expr) || ir_is_float(expr))
        return expr;
    if (ir_is_operation(expr, EXPR_CAST) && !ir_is_float(expr->operands[0]))
        return low_word_of(ir, expr->operands[0]);
    if (ir_is_operation(expr, EXPR_SHIFT_RIGHT) && expr->operands[1]->kind == IR_INTEGER) {
        struct ir_expr low = *expr;
        low.type = TYPE_I32;
        return ir_node(ir, low);
    }
    if (!ir_passes_low_word(expr))
        return expr;
    struct ir_expr narrow = *expr;
    narrow.type = TYPE_I32;
    narrow.operands = arena_allocate(&ir->arena, (size_t)expr->count, sizeof *narrow.operands);
    for (int i = 0; i < expr->count; i++) {
        const struct ir_expr *operand = expr->operands[i];
        bool is_factor = expr->kind == IR_SUM ? expr->factors[i] < -1 || expr->factors[i] > 1
                                              : expr->operation == EXPR_MULTIPLY && !expr->wraps;
        /* GCC narrows a product, but no sum inside it. One that wraps is printed narrow. */
        narrow.operands[i] =
            is_factor && operand->kind == IR_SUM ? operand : low_word_of(ir, operand);
    }
    return ir_node(ir, narrow);
}

enum machine_operation select_access(enum value_type type, bool is_store)
{
    const struct type_facts *facts = &type_facts[type];
    if (facts->bytes == 8)
        return is_store ? OP_STORE_WIDE : OP_LOAD_WIDE;
    if (is_store)
        return OP_STORE;
    return facts->bytes < 4 && facts->is_signed ? OP_LOAD_SIGNED : OP_LOAD;
}
