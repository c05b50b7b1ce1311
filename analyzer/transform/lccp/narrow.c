/* Interval arithmetic in doubles, which are exact below 2^53. Anything larger counts as unknown. */
#include "transform/lccp/narrow.h"

#include <isl/ilp.h>
#include <isl/val.h>
#include <math.h>

#define MOST_EXACT 0x1p52

struct interval {
    double low;
    double high;
};

static const struct interval unknown = {-INFINITY, INFINITY};

static bool is_known(struct interval range)
{
    return range.low >= -MOST_EXACT && range.high <= MOST_EXACT;
}

static struct interval range_of_type(enum value_type type)
{
    const struct type_facts *facts = &type_facts[type];
    if (facts->is_float || facts->bytes == 8)
        return unknown;
    double end = ldexp(1, 8 * facts->bytes - facts->is_signed);
    return (struct interval){facts->is_signed ? -end : 0, end - 1};
}

static struct interval range_of_integers(const struct term *term)
{
    isl_set *values = isl_set_project_out_all_params(isl_set_apply(
        isl_set_copy(term->statement->instances), isl_map_copy(term->views->members)));
    isl_val *low = isl_set_dim_min_val(isl_set_copy(values), 0);
    isl_val *high = isl_set_dim_max_val(values, 0);
    struct interval range = unknown;
    if (isl_val_is_int(low) && isl_val_is_int(high))
        range = (struct interval){isl_val_get_d(low), isl_val_get_d(high)};
    isl_val_free(low);
    isl_val_free(high);
    return range;
}

static struct interval product(struct interval a, struct interval b)
{
    double corners[] = {a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high};
    return (struct interval){fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                             fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3]))};
}

/* `a` and `b` are the first and the last operand, or the arms of a select. */
static struct interval range_of_operation(enum expr_kind kind, struct interval a, struct interval b)
{
    double magnitude = fmax(-a.low, a.high);
    switch (kind) {
    case EXPR_NEGATE:
        return (struct interval){-a.high, -a.low};
    case EXPR_ADD:
        return (struct interval){a.low + b.low, a.high + b.high};
    case EXPR_SUBTRACT:
        return (struct interval){a.low - b.high, a.high - b.low};
    case EXPR_MULTIPLY:
        return is_known(a) && is_known(b) ? product(a, b) : unknown;
    case EXPR_DIVIDE:
    case EXPR_REMAINDER:
        return (struct interval){-magnitude, magnitude};
    case EXPR_FLOOR_DIV:
    case EXPR_CEIL_DIV:
    case EXPR_SHIFT_RIGHT:
        return (struct interval){fmin(a.low, 0), fmax(a.high, 0)};
    case EXPR_MOD:
        return (struct interval){0, b.high - 1};
    case EXPR_ABS: /* that of the least i64 is negative */
        return is_known(a) ? (struct interval){0, magnitude} : unknown;
    case EXPR_MIN:
        return (struct interval){fmin(a.low, b.low), fmin(a.high, b.high)};
    case EXPR_MAX:
        return (struct interval){fmax(a.low, b.low), fmax(a.high, b.high)};
    case EXPR_SELECT:
        return (struct interval){fmin(a.low, b.low), fmax(a.high, b.high)};
    default:
        return kind >= EXPR_EQUAL && kind <= EXPR_NOT ? (struct interval){0, 1} : unknown;
    }
}

static struct interval range_of(const struct term *term)
{
    const struct family *family = term->views->family;
    if (family->role == EXPR_IS_READ)
        return range_of_type(family->variable->type);
    if (family->role == EXPR_IS_INDEX_VALUE)
        return range_of_integers(term);
    enum expr_kind kind = family->expr->kind;
    if (family->role == EXPR_IS_LITERAL || family->expr->type != TYPE_I64)
        return range_of_type(family->expr->type);
    struct interval a = range_of(term->operands[kind == EXPR_SELECT]);
    struct interval b =
        term->operand_count > 1 ? range_of(term->operands[term->operand_count - 1]) : a;
    struct interval range = range_of_operation(kind, a, b);
    /* One bound alone, as that of max(x, 0), is of use only to a min or max: a sum could wrap. */
    bool only_chooses = kind == EXPR_MIN || kind == EXPR_MAX;
    return only_chooses || is_known(range) ? range : unknown;
}

enum value_type narrowest_type(const struct term *term)
{
    if (term->expr->type != TYPE_I64)
        return term->expr->type;
    struct interval range = range_of(term);
    for (enum value_type type = TYPE_I8; type < TYPE_I64; type++) {
        struct interval room = range_of_type(type);
        if (room.low <= range.low && range.high <= room.high)
            return type;
    }
    return TYPE_I64;
}
