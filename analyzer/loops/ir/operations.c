#include "loops/ir/operations.h"

#include "base/integers.h"
#include "loops/ir/result.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

static const struct interval TRUTHS = {0, 1};

/* The type in which C can do an operation on integers, if its result is in the range. */
static enum value_type working_type(struct interval range, const struct ir_expr *a,
                                    const struct ir_expr *b)
{
    return interval_type(interval_hull(range, interval_hull(a->range, b->range)));
}

/* An operation on numbers is done here, unless C has no literal for its result. */
static const struct ir_expr *folded(struct ir *ir, const struct ir_expr *node)
{
    struct number operands[2];
    for (int i = 0; i < node->count; i++) {
        const struct ir_expr *one = node->operands[i];
        if (one->kind > IR_REAL)
            return node;
        operands[i] = one->kind == IR_REAL ? number_from_real(one->type, one->real)
                                           : number_from_bits(one->type, (uint64_t)one->integer);
    }
    struct number result = ir_result(node, operands);
    if (ir_is_float(node))
        return isfinite(result.real) ? ir_real(ir, node->type, result.real) : node;
    return ir_is_signed(node) ? ir_integer(ir, (int64_t)result.bits) : ir_unsigned(ir, result.bits);
}

static const struct ir_expr *operation_node(struct ir *ir, enum expr_kind operation,
                                            enum value_type type, struct interval range,
                                            const struct ir_expr *a, const struct ir_expr *b)
{
    if (range.low == range.high)
        return ir_integer(ir, range.low);
    const struct ir_expr *operands[] = {a, b};
    return folded(ir,
                  ir_node(ir, (struct ir_expr){IR_OPERATION, operation, type, range,
                                               .wraps = type == TYPE_I64 && interval_is_any(range),
                                               .count = b ? 2 : 1, .operands = operands}));
}

/* What a float or a u64 was converted from, if that kept its value. Otherwise NULL. */
static const struct ir_expr *exact_source(const struct ir_expr *a)
{
    if (!ir_is_operation(a, EXPR_CAST) || ir_is_signed(a))
        return NULL;
    const struct ir_expr *source = a->operands[0];
    if (!ir_is_signed(source))
        return source->type == TYPE_F32 && a->type == TYPE_F64 ? source : NULL;
    int64_t most = INT64_C(1) << (a->type == TYPE_F32 ? FLT_MANT_DIG : DBL_MANT_DIG);
    struct interval kept = {ir_is_float(a) ? -most : 0, ir_is_float(a) ? most : INT64_MAX};
    return interval_within(source->range, kept) ? source : NULL;
}

/* The same for an operand beside one with this source, which may also be a number of its kind. */
static const struct ir_expr *source_like(struct ir *ir, const struct ir_expr *a,
                                         const struct ir_expr *other)
{
    if (a->kind > IR_REAL) {
        const struct ir_expr *source = exact_source(a);
        return source && ir_is_float(source) == ir_is_float(other) ? source : NULL;
    }
    const struct ir_expr *source = ir_cast(ir, ir_is_float(other) ? TYPE_F32 : TYPE_I32, a);
    return ir_equal(ir_cast(ir, a->type, source), a) ? source : NULL;
}

/* As the integer's value would be after a float had held it. */
static const struct ir_expr *saturated(struct ir *ir, enum value_type type, const struct ir_expr *a)
{
    struct interval range =
        type == TYPE_U64 ? (struct interval){0, INT64_MAX} : interval_of_type(type);
    if (a->range.low < range.low)
        a = ir_binary(ir, EXPR_MAX, a, ir_integer(ir, range.low));
    if (a->range.high > range.high)
        a = ir_binary(ir, EXPR_MIN, a, ir_integer(ir, range.high));
    return ir_cast(ir, type, a);
}

const struct ir_expr *ir_cast(struct ir *ir, enum value_type type, const struct ir_expr *a)
{
    bool to_signed = !type_facts[type].is_float && type != TYPE_U64;
    if (ir_is_signed(a) ? to_signed && interval_within(a->range, interval_of_type(type))
                        : a->type == type)
        return a;
    const struct ir_expr *source = exact_source(a);
    if (source)
        return ir_is_float(a) && ir_is_signed(source) && !type_facts[type].is_float
                   ? saturated(ir, type, source)
                   : ir_cast(ir, type, source);
    if (type_facts[type].is_float && ir_is_condition(a))
        return ir_select(ir, a, ir_real(ir, type, 1), ir_real(ir, type, 0));
    if (!type_facts[type].is_float && a->type == TYPE_U64 && ir_is_operation(a, EXPR_CAST) &&
        ir_is_signed(a->operands[0]))
        return ir_cast(ir, type, a->operands[0]);
    /* Few cores convert 64 bits without a routine. */
    enum value_type word = a->range.low < 0 || a->range.high <= INT32_MAX ? TYPE_I32 : TYPE_U32;
    if (type_facts[type].is_float && a->type == TYPE_I64 &&
        interval_within(a->range, interval_of_type(word)))
        a = operation_node(ir, EXPR_CAST, word, a->range, a, NULL);
    return operation_node(ir, EXPR_CAST, type, interval_of_type(type), a, NULL);
}

static const struct ir_expr *negated(struct ir *ir, const struct ir_expr *condition)
{
    static const enum expr_kind opposites[] = {
        [EXPR_EQUAL] = EXPR_NOT_EQUAL,    [EXPR_NOT_EQUAL] = EXPR_EQUAL,
        [EXPR_LESS] = EXPR_GREATER_EQUAL, [EXPR_LESS_EQUAL] = EXPR_GREATER,
        [EXPR_GREATER] = EXPR_LESS_EQUAL, [EXPR_GREATER_EQUAL] = EXPR_LESS,
    };
    if (condition->kind == IR_INTEGER)
        return ir_integer(ir, !condition->integer);
    if (ir_is_operation(condition, EXPR_NOT))
        return condition->operands[0];
    if (ir_is_condition(condition) && condition->operation < EXPR_AND &&
        !ir_is_float(condition->operands[0]))
        return ir_binary(ir, opposites[condition->operation], condition->operands[0],
                         condition->operands[1]);
    return operation_node(ir, EXPR_NOT, TYPE_I32, TRUTHS, condition, NULL);
}

static const struct ir_expr *absolute(struct ir *ir, const struct ir_expr *a)
{
    if (a->type == TYPE_U64 || a->range.low >= 0)
        return a;
    struct interval negative = ir_scale(ir, a, -1)->range;
    struct interval range = interval_apply(EXPR_MAX, a->range, negative);
    if (!interval_is_any(negative) && range.low < 0)
        range.low = 0;
    return operation_node(ir, EXPR_ABS, working_type(range, a, a), range, a, NULL);
}

const struct ir_expr *ir_unary(struct ir *ir, enum expr_kind operation, const struct ir_expr *a)
{
    if (operation == EXPR_NOT)
        return negated(ir, a);
    if (ir_is_float(a))
        return operation_node(ir, operation, a->type, ANY_INTEGER, a, NULL);
    if (operation == EXPR_ABS)
        return absolute(ir, a);
    if (operation != EXPR_NEGATE)
        return a; /* an integer is round already */
    return a->type == TYPE_U64 ? ir_binary(ir, EXPR_SUBTRACT, ir_unsigned(ir, 0), a)
                               : ir_scale(ir, a, -1);
}

/* Holds a - b. Like terms cancel only where neither side may have wrapped. */
static struct interval difference(struct ir *ir, const struct ir_expr *a, const struct ir_expr *b)
{
    if (ir_equal(a, b))
        return (struct interval){0, 0};
    struct interval plain = interval_apply(EXPR_SUBTRACT, a->range, b->range);
    if (interval_is_any(plain))
        return plain;
    struct interval cancelled = ir_subtract(ir, a, b)->range;
    return (struct interval){plain.low > cancelled.low ? plain.low : cancelled.low,
                             plain.high < cancelled.high ? plain.high : cancelled.high};
}

static bool compares(enum expr_kind operation, int sign)
{
    switch (operation) {
    case EXPR_EQUAL:
        return sign == 0;
    case EXPR_NOT_EQUAL:
        return sign != 0;
    case EXPR_LESS:
        return sign < 0;
    case EXPR_LESS_EQUAL:
        return sign <= 0;
    case EXPR_GREATER:
        return sign > 0;
    default:
        return sign >= 0;
    }
}

static const struct ir_expr *comparison(struct ir *ir, enum expr_kind operation,
                                        const struct ir_expr *a, const struct ir_expr *b)
{
    struct interval truths = TRUTHS;
    if (ir_is_signed(a)) {
        struct interval gap = difference(ir, a, b);
        bool has_sign[] = {gap.low < 0, gap.low <= 0 && gap.high >= 0, gap.high > 0};
        bool can_be[2] = {false, false};
        for (int sign = -1; sign <= 1; sign++)
            can_be[compares(operation, sign)] |= has_sign[sign + 1];
        truths = (struct interval){!can_be[false], can_be[true]};
        /* An inequality can become the bound of a loop. */
        if (operation == EXPR_NOT_EQUAL && has_sign[0] != has_sign[2])
            operation = has_sign[0] ? EXPR_LESS : EXPR_GREATER;
    }
    return operation_node(ir, operation, TYPE_I32, truths, a, b);
}

static bool has_part(const struct ir_expr *whole, enum expr_kind joint, const struct ir_expr *part)
{
    return ir_equal(whole, part) ||
           (ir_is_operation(whole, joint) && (has_part(whole->operands[0], joint, part) ||
                                              has_part(whole->operands[1], joint, part)));
}

static const struct ir_expr *joined(struct ir *ir, enum expr_kind operation,
                                    const struct ir_expr *a, const struct ir_expr *b)
{
    int neutral = operation == EXPR_AND;
    if (ir_is(a, neutral) || ir_is(b, !neutral))
        return b;
    if (ir_is(b, neutral) || ir_is(a, !neutral) || has_part(a, operation, b))
        return a;
    return operation_node(ir, operation, TYPE_I32, TRUTHS, a, b);
}

/* NULL unless a simpler expression is the same. */
static const struct ir_expr *simpler(struct ir *ir, enum expr_kind operation,
                                     const struct ir_expr *a, const struct ir_expr *b)
{
    bool by_constant = b->kind == IR_INTEGER && ir_is_signed(b);
    switch (operation) {
    case EXPR_ADD:
        return ir_add(ir, a, b);
    case EXPR_SUBTRACT:
        return ir_subtract(ir, a, b);
    case EXPR_MULTIPLY:
        return by_constant             ? ir_scale(ir, a, b->integer)
               : a->kind == IR_INTEGER ? ir_scale(ir, b, a->integer)
                                       : NULL;
    case EXPR_FLOOR_DIV:
        return ir_floor_divide(ir, a, b->integer);
    case EXPR_CEIL_DIV:
        return ir_scale(ir, ir_floor_divide(ir, ir_scale(ir, a, -1), b->integer), -1);
    case EXPR_MOD:
        return ir_mod(ir, a, b->integer);
    case EXPR_DIVIDE:
        if (by_constant && a->kind == IR_SUM && a->count == 1 && a->integer == 0 && !a->wraps &&
            a->factors[0] == b->integer)
            return a->operands[0];
        return ir_is(b, 1) ? a : NULL;
    case EXPR_SHIFT_LEFT:
        return by_constant && b->integer >= 0 && b->integer < 63
                   ? ir_scale(ir, a, INT64_C(1) << b->integer)
                   : NULL;
    case EXPR_SHIFT_RIGHT:
        return ir_is(b, 0) ? a : NULL;
    case EXPR_BIT_AND:
        return ir_is(b, -1) ? a : NULL;
    case EXPR_MIN:
    case EXPR_MAX: {
        struct interval gap = operation == EXPR_MIN ? difference(ir, a, b) : difference(ir, b, a);
        return gap.high <= 0 ? a : gap.low >= 0 ? b : NULL;
    }
    default:
        return NULL;
    }
}

/* Whether C takes it as a u32, which it does not if it is a large literal. */
static bool is_unsigned_word(const struct ir_expr *a)
{
    return a->range.low >= 0 && a->range.high <= (a->kind == IR_INTEGER ? INT32_MAX : UINT32_MAX);
}

static bool divides(enum expr_kind operation)
{
    return operation == EXPR_DIVIDE || operation == EXPR_REMAINDER;
}

static const struct ir_expr *integer_operation(struct ir *ir, enum expr_kind operation,
                                               const struct ir_expr *a, const struct ir_expr *b)
{
    const struct ir_expr *same = simpler(ir, operation, a, b);
    if (same)
        return same;
    struct interval range = interval_apply(operation, a->range, b->range);
    bool is_shift = operation == EXPR_SHIFT_LEFT || operation == EXPR_SHIFT_RIGHT;
    bool needs_64_bits = is_shift && !interval_within(b->range, (struct interval){0, 31});
    enum value_type type = needs_64_bits ? TYPE_I64 : working_type(range, a, b);
    if (divides(operation) && is_unsigned_word(a) && is_unsigned_word(b))
        type = type == TYPE_I64 ? TYPE_U32 : type;
    return operation_node(ir, operation, type, range, a, b);
}

/* The whole number that an integer compares with as it does with this operand, if it is a number.
 */
static const struct ir_expr *whole_bound(struct ir *ir, const struct ir_expr *a, bool rounds_up)
{
    return a->kind == IR_REAL ? ir_real(ir, a->type, rounds_up ? ceil(a->real) : floor(a->real))
                              : a;
}

static bool has_fraction(const struct ir_expr *a)
{
    return a->kind == IR_REAL && a->real != floor(a->real);
}

/* The operation on what both operands were converted from, or NULL if that may give another. */
static const struct ir_expr *before_conversion(struct ir *ir, enum expr_kind operation,
                                               const struct ir_expr *a, const struct ir_expr *b)
{
    bool is_test = operation >= EXPR_EQUAL && operation < EXPR_AND;
    const struct ir_expr *source = exact_source(a) ? exact_source(a) : exact_source(b);
    if (!source || !(is_test || operation == EXPR_MIN || operation == EXPR_MAX ||
                     (divides(operation) && a->type == TYPE_U64)))
        return NULL;
    if (is_test && ir_is_signed(source) && (has_fraction(a) || has_fraction(b))) {
        if (operation == EXPR_EQUAL || operation == EXPR_NOT_EQUAL)
            return ir_integer(ir, operation == EXPR_NOT_EQUAL);
        bool is_below = operation == EXPR_LESS || operation == EXPR_GREATER_EQUAL;
        return ir_binary(ir, operation, whole_bound(ir, a, !is_below),
                         whole_bound(ir, b, is_below));
    }
    const struct ir_expr *first = source_like(ir, a, source), *second = source_like(ir, b, source);
    if (!first || !second || (a->type == TYPE_U64 && (first->range.low | second->range.low) < 0))
        return NULL;
    const struct ir_expr *result = ir_binary(ir, operation, first, second);
    return is_test ? result : ir_cast(ir, a->type, result);
}

const struct ir_expr *ir_binary(struct ir *ir, enum expr_kind operation, const struct ir_expr *a,
                                const struct ir_expr *b)
{
    if (operation == EXPR_AND || operation == EXPR_OR)
        return joined(ir, operation, a, b);
    const struct ir_expr *narrower = before_conversion(ir, operation, a, b);
    if (narrower)
        return narrower;
    if (operation >= EXPR_EQUAL && operation < EXPR_AND)
        return comparison(ir, operation, a, b);
    if (ir_is_signed(a))
        return integer_operation(ir, operation, a, b);
    if (b->kind == IR_REAL && b->real == 1 &&
        (operation == EXPR_MULTIPLY || operation == EXPR_DIVIDE))
        return a;
    return operation_node(ir, operation, a->type, ANY_INTEGER, a, b);
}

const struct ir_expr *ir_truth(struct ir *ir, const struct ir_expr *a)
{
    if (ir_is_condition(a))
        return a;
    for (int i = 0; i < 2 && ir_is_operation(a, EXPR_BIT_OR); i++) {
        if (a->operands[i]->kind == IR_INTEGER && a->operands[i]->integer != 0)
            return ir_integer(ir, 1);
    }
    const struct ir_expr *zero = ir_integer(ir, 0);
    return comparison(ir, EXPR_NOT_EQUAL, a, ir_is_signed(a) ? zero : ir_cast(ir, a->type, zero));
}

static const struct ir_expr *choice(struct ir *ir, enum ir_kind kind,
                                    const struct ir_expr *condition, const struct ir_expr *a,
                                    const struct ir_expr *b)
{
    if (condition->kind == IR_INTEGER || ir_equal(a, b))
        return ir_is(condition, 0) ? b : a;
    struct interval range = interval_hull(a->range, b->range);
    const struct ir_expr *operands[] = {condition, a, b};
    return ir_node(ir, (struct ir_expr){kind, EXPR_SELECT,
                                        ir_is_signed(a) ? interval_type(range) : a->type, range,
                                        .count = 3, .operands = operands});
}

const struct ir_expr *ir_select(struct ir *ir, const struct ir_expr *condition,
                                const struct ir_expr *a, const struct ir_expr *b)
{
    return choice(ir, IR_OPERATION, condition, a, b);
}

const struct ir_expr *ir_conditional(struct ir *ir, const struct ir_expr *condition,
                                     const struct ir_expr *a, const struct ir_expr *b)
{
    return choice(ir, IR_CONDITIONAL, condition, a, b);
}

const struct ir_expr *ir_slack(struct ir *ir, const struct ir_expr *condition)
{
    enum expr_kind operation = condition->operation;
    if (!ir_is_condition(condition) || operation < EXPR_LESS || operation > EXPR_GREATER_EQUAL)
        return NULL;
    const struct ir_expr *a = condition->operands[0], *b = condition->operands[1];
    if (!ir_is_signed(a) || interval_is_any(interval_apply(EXPR_SUBTRACT, a->range, b->range)))
        return NULL;
    const struct ir_expr *gap =
        operation < EXPR_GREATER ? ir_subtract(ir, b, a) : ir_subtract(ir, a, b);
    return ir_offset(ir, gap, operation == EXPR_LESS || operation == EXPR_GREATER ? -1 : 0);
}

bool ir_divides_in_parts(const struct ir_expr *expr)
{
    if (expr->kind != IR_OPERATION || !divides(expr->operation) ||
        (expr->type != TYPE_I64 && expr->type != TYPE_U64))
        return false;
    const struct ir_expr *b = expr->operands[1];
    return b->kind == IR_INTEGER && b->integer > 0 && b->integer <= UINT16_MAX &&
           !is_power_of_two((uint64_t)b->integer);
}

static bool divides_word_by_constant(const struct ir_expr *expr)
{
    if (expr->kind != IR_OPERATION || expr->type != TYPE_I32 || expr->count != 2)
        return false;
    const struct ir_expr *a = expr->operands[0], *b = expr->operands[1];
    bool rounds_down = expr->operation == EXPR_FLOOR_DIV || expr->operation == EXPR_MOD;
    return (divides(expr->operation) || (rounds_down && a->range.low >= 0)) &&
           interval_type(a->range) == TYPE_I32 && b->kind == IR_INTEGER && b->integer > 0 &&
           b->integer <= INT32_MAX && !is_power_of_two((uint64_t)b->integer);
}

struct reciprocal ir_reciprocal(const struct ir_expr *expr)
{
    if (!divides_word_by_constant(expr))
        return (struct reciprocal){0};
    struct interval range = expr->operands[0]->range;
    int64_t divisor = expr->operands[1]->integer, most = MAX(-range.low, range.high);
    for (int bits = 1; bits < 32; bits++) {
        int64_t unit = INT64_C(1) << bits, factor = unit / divisor + 1;
        if (most * factor > (range.low < 0 ? INT32_MAX : UINT32_MAX))
            break;
        /* What the factor is too large by must not add up to a whole step. */
        if (most * (factor * divisor - unit) < unit)
            return (struct reciprocal){factor, bits};
    }
    return (struct reciprocal){0};
}

static bool is_signed_word(const struct ir_expr *expr)
{
    return ir_is_signed(expr) && interval_type(expr->range) == TYPE_I32;
}

bool ir_is_word_product(const struct ir_expr *expr)
{
    return ir_is_operation(expr, EXPR_MULTIPLY) && expr->type == TYPE_I64 &&
           is_signed_word(expr->operands[0]) && is_signed_word(expr->operands[1]);
}

bool ir_adds_word_product(const struct ir_expr *sum, int term)
{
    int64_t factor = sum->factors[term];
    if (sum->type != TYPE_I64 || factor < -INT32_MAX || factor > INT32_MAX)
        return false;
    return factor == 1
               ? ir_is_word_product(sum->operands[term])
               : is_signed_word(sum->operands[term]) && !is_power_of_two((uint64_t)imaxabs(factor));
}

bool ir_is_truncation(const struct ir_expr *expr)
{
    return ir_is_operation(expr, EXPR_CAST) && !ir_is_float(expr) &&
           type_facts[expr->type].bytes <= 4 && !ir_is_float(expr->operands[0]);
}

bool ir_passes_low_word(const struct ir_expr *expr)
{
    if (expr->kind != IR_OPERATION || ir_is_float(expr))
        return expr->kind == IR_SUM;
    enum expr_kind operation = expr->operation;
    if (operation == EXPR_CAST)
        return !ir_is_float(expr->operands[0]);
    if (operation == EXPR_SHIFT_LEFT)
        return interval_within(expr->operands[1]->range, (struct interval){0, 31});
    return operation == EXPR_MULTIPLY || operation == EXPR_NEGATE ||
           (operation >= EXPR_BIT_AND && operation <= EXPR_BIT_XOR);
}

const struct ir_expr *ir_rebuild(struct ir *ir, const struct ir_expr *expr,
                                 const struct ir_expr **operands)
{
    if (expr->kind == IR_SUM)
        return ir_sum(ir, expr->integer, expr->count, operands, expr->factors);
    if (expr->kind != IR_OPERATION && expr->kind != IR_CONDITIONAL) {
        struct ir_expr node = *expr;
        node.operands = operands;
        return ir_node(ir, node);
    }
    if (expr->count == 3)
        return choice(ir, expr->kind, operands[0], operands[1], operands[2]);
    if (expr->count == 2)
        return ir_binary(ir, expr->operation, operands[0], operands[1]);
    return expr->operation == EXPR_CAST ? ir_cast(ir, expr->type, operands[0])
                                        : ir_unary(ir, expr->operation, operands[0]);
}
