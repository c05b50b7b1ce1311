/* These are the tests that libgcc and the mathematics of newlib and picolibc start with. */
#include "budget/pricing/routines.h"

#include <float.h>
#include <math.h>

static const double TINY = 0x1p-27;        /* sin x is x, and exp x is 1 + x */
static const double HALF_LOG_2 = 0.34657;  /* up to which exp needs no reduction */
static const double NEAR_TURNS[] = {0x1p7, /* quarter turns, up to which a sine's is short */
                                    0x1p19};
static const double EXP_LIMITS[] = {104, 745}; /* of the arguments that give neither 0 nor inf */

enum {
    SHORT_BITS = 8, /* of a mantissa whose products in software take short cuts */
};

bool has_ways(const struct core *core, enum machine_operation operation)
{
    bool divides = operation == OP_DIVIDE || operation == OP_DIVIDE_BY_CONSTANT ||
                   operation == OP_UNSIGNED_BY_CONSTANT || operation == OP_WIDE_DIVIDE ||
                   operation == OP_WIDE_DIVIDE_IN_PARTS;
    enum float_operation kind = float_operation_of(operation);
    if (operation >= OP_F32 && kind == FLOAT_TO_INTEGER)
        return true; /* in hardware too, as it branches for the limits */
    return core_costs(core)->of[operation].routines &&
           (divides || (operation >= OP_F32 && kind != FLOAT_COMPARE && kind != FLOAT_SIGN));
}

static double real_of_number(struct number number)
{
    return number_convert(number, TYPE_F64).real;
}

/* Whether its mantissa has no more bits than these. */
static bool is_short(double real, int bits)
{
    int exponent = 0;
    double mantissa = ldexp(frexp(real, &exponent), bits);
    return mantissa == trunc(mantissa);
}

static double bits_of(double size)
{
    return size >= 1 ? logb(size) + 1 : 0;
}

static enum float_operation way_of_sum(double a, double b, double sum, int digits)
{
    if (a == 0 || b == 0)
        return FLOAT_ADD_ZERO;
    if (fabs(logb(a) - logb(b)) > digits + 1)
        return FLOAT_ADD_NEGLIGIBLE;
    return fabs(sum) < fmax(fabs(a), fabs(b)) ? FLOAT_ADD_OPPOSITE : FLOAT_ADD;
}

static enum float_operation way_of_sine(enum float_operation kind, double size, bool is_f64)
{
    return size < TINY                           ? FLOAT_SINE_TINY
           : size <= M_PI_4                      ? kind
           : size < 3 * M_PI_4                   ? FLOAT_SINE_SHIFTED
           : size <= NEAR_TURNS[is_f64] * M_PI_2 ? FLOAT_SINE_REDUCED
                                                 : FLOAT_SINE_HUGE;
}

static enum float_operation way_of_power(double base, double exponent)
{
    if (base == 0 || base == 1 || exponent == 0 || fabs(exponent) == 1 || exponent == 2)
        return FLOAT_POW_PLAIN;
    return exponent == 0.5                   ? FLOAT_POW_ROOT
           : !is_short(exponent, SHORT_BITS) ? FLOAT_POW
           : is_short(base, 1)               ? FLOAT_POW_BOTH_SHORT
                                             : FLOAT_POW_SHORT;
}

static enum float_operation way_to_integer(double a, struct number result)
{
    bool is_signed = type_facts[result.type].is_signed;
    if (fabs(a - real_of_number(result)) >= 1 || (!is_signed && a < 0))
        return FLOAT_TO_LIMIT;
    return !is_signed ? FLOAT_TO_UNSIGNED : fabs(a) < 1 ? FLOAT_TO_ZERO : FLOAT_TO_INTEGER;
}

static enum float_operation float_way(enum float_operation kind, bool is_f64, double a, double b,
                                      double result)
{
    int digits = is_f64 ? DBL_MANT_DIG : FLT_MANT_DIG;
    switch (kind) {
    case FLOAT_ADD:
        return way_of_sum(a, b, result, digits);
    case FLOAT_MULTIPLY:
        return result == 0                        ? FLOAT_MULTIPLY_ZERO
               : is_short(a, 1) || is_short(b, 1) ? FLOAT_MULTIPLY_POWER
                                                  : kind;
    case FLOAT_DIVIDE:
        return a == 0 || b == 0               ? FLOAT_DIVIDE_ZERO
               : is_short(b, 1)               ? FLOAT_DIVIDE_POWER
               : is_short(result, digits / 3) ? FLOAT_DIVIDE_EXACT
                                              : kind;
    case FLOAT_FROM_INTEGER:
        return a == 0 ? FLOAT_FROM_ZERO : kind;
    case FLOAT_FROM_WIDE:
        return a == 0                    ? FLOAT_FROM_WIDE_ZERO
               : a < 0 || a > UINT32_MAX ? FLOAT_FROM_WIDE_LARGE
                                         : kind;
    case FLOAT_SQRT:
        return a == 0 ? FLOAT_SQRT_ZERO : is_short(result, digits / 3) ? FLOAT_SQRT_EXACT : kind;
    case FLOAT_EXP:
        return fabs(a) < TINY || fabs(a) > EXP_LIMITS[is_f64] ? FLOAT_EXP_PLAIN
               : fabs(a) < HALF_LOG_2                         ? FLOAT_EXP_SMALL
                                                              : kind;
    case FLOAT_LOG:
        return a == 1 ? FLOAT_LOG_ONE : is_short(a, 1) ? FLOAT_LOG_POWER : kind;
    case FLOAT_SINE:
    case FLOAT_COSINE:
        return way_of_sine(kind, fabs(a), is_f64);
    case FLOAT_POW:
        return way_of_power(a, b);
    default:
        return kind;
    }
}

struct way way_through(enum machine_operation routine, struct number a, struct number b,
                       struct number result)
{
    double first = real_of_number(a);
    double second = real_of_number(b);
    double quotient_bits = second != 0 ? bits_of(fabs(first / second)) : 0;
    if (routine < OP_F32) {
        bool is_wide = routine == OP_WIDE_DIVIDE;
        if (quotient_bits == 0 && routine != OP_WIDE_DIVIDE_IN_PARTS)
            return (struct way){.operation = is_wide ? OP_WIDE_DIVIDE_SMALL : OP_DIVIDE_SMALL};
        return (struct way){routine, is_wide ? OP_WIDE_DIVIDE_STEP : OP_DIVIDE_STEP, quotient_bits};
    }
    enum float_operation kind = float_operation_of(routine);
    enum machine_operation type = routine - kind;
    if (!isfinite(first) || !isfinite(second) || !isfinite(real_of_number(result)))
        return (struct way){.operation =
                                routine}; /* no estimate should rest on the short cuts of these */
    if (kind == FLOAT_TO_INTEGER)
        return (struct way){.operation = type + way_to_integer(first, result)};
    return (struct way){type +
                            float_way(kind, type == OP_F64, first, second, real_of_number(result)),
                        type + FLOAT_REMAINDER_STEP, kind == FLOAT_REMAINDER ? quotient_bits : 0};
}

struct way slowest_way(enum machine_operation routine, const struct ir_expr *expr)
{
    const struct ir_expr *last = expr->operands[expr->count - 1];
    if (routine < OP_F32) {
        struct interval range = expr->operands[0]->range;
        double divisor = last->kind == IR_INTEGER ? fmax(fabs((double)last->integer), 1) : 1;
        return (struct way){routine,
                            routine == OP_WIDE_DIVIDE ? OP_WIDE_DIVIDE_STEP : OP_DIVIDE_STEP,
                            bits_of(fmax(-(double)range.low, (double)range.high) / divisor)};
    }
    enum float_operation kind = float_operation_of(routine);
    enum machine_operation type = routine - kind;
    if (kind == FLOAT_POW && last->kind == IR_REAL)
        return (struct way){.operation = type + way_of_power(M_PI, last->real)};
    bool is_sine = kind == FLOAT_SINE || kind == FLOAT_COSINE;
    return (struct way){.operation = is_sine ? type + FLOAT_SINE_REDUCED : routine};
}
