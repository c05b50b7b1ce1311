#include "simulate/arithmetic.h"

#include <math.h>
#include <stdlib.h>

static bool is_true(struct number a)
{
    return type_facts[a.type].is_float ? a.real != 0 : a.bits != 0;
}

static bool is_equal(struct number a, struct number b)
{
    return type_facts[a.type].is_float ? a.real == b.real : a.bits == b.bits;
}

static bool is_less(struct number a, struct number b)
{
    if (type_facts[a.type].is_float)
        return a.real < b.real;
    if (number_is_negative(a) != number_is_negative(b))
        return number_is_negative(a);
    return a.bits < b.bits;
}

static uint64_t negated_if(bool negate, uint64_t bits)
{
    return negate ? -bits : bits;
}

static uint64_t magnitude(struct number a)
{
    return negated_if(number_is_negative(a), a.bits);
}

static uint64_t shift_right(uint64_t bits, uint64_t count)
{
    return count < 64 ? bits >> count : 0;
}

/* All of it is unsigned, so that nothing overflows. Dividing by 0 gives 0. */
static uint64_t integer_operation(enum expr_kind kind, struct number a, struct number b)
{
    bool negative = number_is_negative(a);
    uint64_t quotient = 0;
    uint64_t remainder = 0;
    if (b.bits != 0) {
        quotient = negated_if(negative != number_is_negative(b), magnitude(a) / magnitude(b));
        remainder = negated_if(negative, magnitude(a) % magnitude(b));
    }
    switch (kind) {
    case EXPR_NEGATE:
        return -a.bits;
    case EXPR_ADD:
        return a.bits + b.bits;
    case EXPR_SUBTRACT:
        return a.bits - b.bits;
    case EXPR_MULTIPLY:
        return a.bits * b.bits;
    case EXPR_DIVIDE:
        return quotient;
    case EXPR_REMAINDER:
        return remainder;
    case EXPR_FLOOR_DIV:
        return quotient - (negative && remainder != 0);
    case EXPR_CEIL_DIV:
        return quotient + (!negative && remainder != 0);
    case EXPR_MOD:
        return negative && remainder != 0 ? remainder + b.bits : remainder;
    case EXPR_SHIFT_LEFT:
        return b.bits < 64 ? a.bits << b.bits : 0;
    case EXPR_SHIFT_RIGHT:
        return negative ? ~shift_right(~a.bits, b.bits) : shift_right(a.bits, b.bits);
    case EXPR_BIT_AND:
        return a.bits & b.bits;
    case EXPR_BIT_OR:
        return a.bits | b.bits;
    case EXPR_BIT_XOR:
        return a.bits ^ b.bits;
    case EXPR_ABS:
        return magnitude(a);
    case EXPR_ROUND:
        return a.bits;
    default:
        abort(); /* a checked model has no other operation on integers */
    }
}

/*
 * The caller rounds the result to its type. For f32 that is the same as working in f32: a double
 * has more than twice the digits, so rounding twice does no harm to + - * / and sqrt, and the
 * others are exact or call the f32 function.
 */
static double float_operation(enum expr_kind kind, bool single, double a, double b)
{
    switch (kind) {
    case EXPR_NEGATE:
        return -a;
    case EXPR_ADD:
        return a + b;
    case EXPR_SUBTRACT:
        return a - b;
    case EXPR_MULTIPLY:
        return a * b;
    case EXPR_DIVIDE:
        return a / b;
    case EXPR_REMAINDER:
        return fmod(a, b);
    case EXPR_ABS:
        return fabs(a);
    case EXPR_ROUND:
        return round(a);
    case EXPR_SQRT:
        return sqrt(a);
    case EXPR_EXP:
        return single ? expf((float)a) : exp(a);
    case EXPR_LOG:
        return single ? logf((float)a) : log(a);
    case EXPR_SIN:
        return single ? sinf((float)a) : sin(a);
    case EXPR_COS:
        return single ? cosf((float)a) : cos(a);
    case EXPR_POW:
        return single ? powf((float)a, (float)b) : pow(a, b);
    default:
        abort(); /* a checked model has no other operation on floats */
    }
}

static struct number truth(bool holds)
{
    return number_from_bits(TYPE_I64, holds);
}

/* The operands have one type. With only one of them, `b` is `a` again. */
static struct number operate(const struct expr *expr, struct number a, struct number b,
                             struct computation *computation)
{
    switch (expr->kind) {
    case EXPR_EQUAL:
        return truth(is_equal(a, b));
    case EXPR_NOT_EQUAL:
        return truth(!is_equal(a, b));
    case EXPR_LESS:
        return truth(is_less(a, b));
    case EXPR_LESS_EQUAL:
        return truth(is_less(a, b) || is_equal(a, b));
    case EXPR_GREATER:
        return truth(is_less(b, a));
    case EXPR_GREATER_EQUAL:
        return truth(is_less(b, a) || is_equal(a, b));
    case EXPR_MIN:
        return is_less(b, a) ? b : a;
    case EXPR_MAX:
        return is_less(a, b) ? b : a;
    default:
        break;
    }
    if (type_facts[a.type].is_float)
        return number_from_real(a.type,
                                float_operation(expr->kind, a.type == TYPE_F32, a.real, b.real));
    bool divides = expr->kind == EXPR_DIVIDE || expr->kind == EXPR_REMAINDER;
    if (divides && b.bits == 0 && !computation->by_zero)
        computation->by_zero = expr;
    return number_from_bits(a.type, integer_operation(expr->kind, a, b));
}

/* A table is a box, so its first and last elements have the least and greatest subscripts. */
static struct number look_up(const struct expr *expr, const struct number *operands,
                             const struct data *data)
{
    const struct tuples *elements = &data->values->elements[expr->position];
    const int64_t *least = tuple_at(elements, 0);
    const int64_t *most = tuple_at(elements, elements->count - 1);
    int64_t subscripts[MOST_OPERANDS];
    for (int i = 0; i < expr->operand_count; i++) {
        int64_t wanted = (int64_t)number_convert(operands[i], TYPE_I64).bits;
        subscripts[i] = wanted < least[i] ? least[i] : wanted > most[i] ? most[i] : wanted;
    }
    uint32_t value = 0;
    values_find(data->values, &data->values->model->variables[expr->position], subscripts, &value);
    return data->numbers[value];
}

static struct number call(const struct user_function *function, struct number *arguments,
                          struct computation *computation)
{
    for (int i = 0; i < function->argument_count; i++)
        arguments[i] = number_convert(arguments[i], function->argument_types[i]);
    struct computation inner = *computation;
    inner.operands = arguments;
    struct number result = arithmetic_evaluate(function->value, &inner);
    computation->by_zero = inner.by_zero;
    return number_convert(result, function->type);
}

static struct number evaluate_operation(const struct expr *expr, struct computation *computation)
{
    struct number operands[MOST_OPERANDS] = {0};
    for (int i = 0; i < expr->operand_count; i++)
        operands[i] = arithmetic_evaluate(expr->operands[i], computation);
    switch (expr->kind) {
    case EXPR_LOOKUP:
        return look_up(expr, operands, computation->data);
    case EXPR_CALL:
        return call(expr->callee, operands, computation);
    case EXPR_CAST:
        return number_convert(operands[0], expr->type);
    case EXPR_SELECT:
        return number_convert(operands[is_true(operands[0]) ? 1 : 2], expr->operand_type);
    case EXPR_AND:
        return truth(is_true(operands[0]) && is_true(operands[1]));
    case EXPR_OR:
        return truth(is_true(operands[0]) || is_true(operands[1]));
    case EXPR_NOT:
        return truth(!is_true(operands[0]));
    default:
        return operate(expr, number_convert(operands[0], expr->operand_type),
                       number_convert(operands[expr->operand_count > 1], expr->operand_type),
                       computation);
    }
}

struct number arithmetic_evaluate(const struct expr *expr, struct computation *computation)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
        return number_from_bits(expr->type == TYPE_U64 ? TYPE_U64 : TYPE_I64,
                                (uint64_t)expr->integer);
    case EXPR_DECIMAL:
        return number_from_real(expr->type, expr->decimal);
    case EXPR_INDEX:
        return number_from_bits(TYPE_I64, (uint64_t)computation->indices[expr->position]);
    case EXPR_PARAMETER:
        return number_from_bits(TYPE_I64,
                                (uint64_t)computation->model->parameters[expr->position].value);
    case EXPR_REFERENCE:
        return computation->operands[expr->position];
    default:
        return evaluate_operation(expr, computation);
    }
}
