/* C's own operators are used wherever they are sure to give the model's result. */
#include "emit/c/expressions.h"

#include "base/integers.h"
#include "loops/ir/operations.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(...) arena_format(&printer->arena, __VA_ARGS__)

enum {
    MOST_NESTED_PRODUCTS = 16 /* C99 promises only 63 levels of brackets */
};

/* How tightly a text binds. Compilers want brackets around more than C does. */
enum binding {
    BINDS_LOOSELY,
    BINDS_AS_OR,
    BINDS_AS_AND,
    BINDS_AS_COMPARISON,
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
    BINDS_AS_NAME,
};

struct term {
    const char *text;
    enum binding binding;
};

static const struct {
    const char *symbol;
    const char *function; /* pare_FUNCTION_TYPE */
    enum binding binding;
} operations[] = {
    [EXPR_NEGATE] = {"-"},
    [EXPR_ADD] = {"+", NULL, BINDS_AS_SUM},
    [EXPR_SUBTRACT] = {"-", NULL, BINDS_AS_SUM},
    [EXPR_MULTIPLY] = {"*", "multiply", BINDS_AS_PRODUCT},
    [EXPR_DIVIDE] = {"/", "divide", BINDS_AS_PRODUCT},
    [EXPR_REMAINDER] = {"%", "remainder", BINDS_AS_PRODUCT},
    [EXPR_FLOOR_DIV] = {"/", "floor_divide", BINDS_AS_PRODUCT},
    [EXPR_MOD] = {"%", "mod", BINDS_AS_PRODUCT},
    [EXPR_SHIFT_LEFT] = {"<<", "shift_left"},
    [EXPR_SHIFT_RIGHT] = {">>", "shift_right"},
    [EXPR_BIT_AND] = {"&"},
    [EXPR_BIT_OR] = {"|"},
    [EXPR_BIT_XOR] = {"^"},
    [EXPR_EQUAL] = {"=="},
    [EXPR_NOT_EQUAL] = {"!="},
    [EXPR_LESS] = {"<"},
    [EXPR_LESS_EQUAL] = {"<="},
    [EXPR_GREATER] = {">"},
    [EXPR_GREATER_EQUAL] = {">="},
    [EXPR_AND] = {"&&", NULL, BINDS_AS_AND},
    [EXPR_OR] = {"||", NULL, BINDS_AS_OR},
    [EXPR_NOT] = {"!"},
    [EXPR_SQRT] = {NULL, "sqrt"},
    [EXPR_EXP] = {NULL, "exp"},
    [EXPR_LOG] = {NULL, "log"},
    [EXPR_SIN] = {NULL, "sin"},
    [EXPR_COS] = {NULL, "cos"},
    [EXPR_ABS] = {NULL, "abs"},
    [EXPR_POW] = {NULL, "pow"},
    [EXPR_ROUND] = {NULL, "round"},
    [EXPR_MIN] = {NULL, "min"},
    [EXPR_MAX] = {NULL, "max"},
    [EXPR_SELECT] = {NULL, "select"},
};

static struct term term_of(struct expr_printer *printer, const struct ir_expr *expr);

static struct term name_of(const char *text)
{
    return (struct term){text, BINDS_AS_NAME};
}

static const char *bound(struct expr_printer *printer, struct term term, enum binding least)
{
    return term.binding < least ? TEXT("(%s)", term.text) : term.text;
}

static struct term cast(struct expr_printer *printer, enum value_type type, struct term term)
{
    return name_of(TEXT("(%s)%s", type_facts[type].c_name, bound(printer, term, BINDS_AS_NAME)));
}

/* C computes with narrower integers as with an int. */
static enum value_type promoted(enum value_type type)
{
    return type_facts[type].bytes < 4 ? TYPE_I32 : type;
}

/* An operand of an operation in a type that holds its value. A literal adapts to the others. */
static struct term operand_in(struct expr_printer *printer, const struct ir_expr *expr,
                              enum value_type type)
{
    struct term term = term_of(printer, expr);
    return promoted(expr->type) == type || expr->kind == IR_INTEGER ? term
                                                                    : cast(printer, type, term);
}

static struct term integer_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    if (expr->type == TYPE_U64)
        return name_of(TEXT("%" PRIu64 "u", (uint64_t)expr->integer));
    if (expr->integer == INT64_MIN || expr->integer == INT32_MIN)
        return (struct term){TEXT("%" PRId64 " - 1", expr->integer + 1), BINDS_AS_SUM};
    return (struct term){TEXT("%" PRId64, expr->integer),
                         expr->integer < 0 ? BINDS_AS_SUM : BINDS_AS_NAME};
}

/* The fewest digits that give the number back. */
static struct term real_of(struct expr_printer *printer, double number, enum value_type type)
{
    const char *suffix = type == TYPE_F32 ? "f" : "";
    if (isinf(number))
        return name_of(TEXT("(%s1.0%s / 0.0%s)", number < 0 ? "-" : "", suffix, suffix));
    const char *digits = NULL;
    for (int count = FLT_DIG; count <= DBL_DECIMAL_DIG; count++) {
        digits = TEXT("%.*g", count, number);
        if ((type == TYPE_F32 ? strtof(digits, NULL) : strtod(digits, NULL)) == number)
            break;
    }
    return (struct term){TEXT("%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", suffix),
                         signbit(number) ? BINDS_AS_SUM : BINDS_AS_NAME};
}

/* Whether products of 64 bits go through the functions that keep a core's code short. */
static bool guides_products(const struct expr_printer *printer)
{
    return printer->is_for_core && !printer->wants_low_word;
}

/* Adds a term to a sum's text, which is NULL at first. `operand` is NULL for the constant. */
static const char *with_term(struct expr_printer *printer, const char *sum, int64_t factor,
                             const struct ir_expr *operand, enum value_type type)
{
    uint64_t size = factor < 0 ? -(uint64_t)factor : (uint64_t)factor;
    const char *number = TEXT("%" PRIu64 "%s", size, type == TYPE_U64 ? "u" : "");
    bool is_call = operand && type_facts[type].bytes == 8 && guides_products(printer) &&
                   !is_power_of_two(size);
    struct term term =
        operand ? operand_in(printer, operand, is_call ? TYPE_I64 : type) : name_of(number);
    if (is_call) {
        term = name_of(TEXT("pare_multiply_i64(%s, %" PRIu64 ")", term.text, size));
        term = type == TYPE_I64 ? term : cast(printer, type, term);
        size = 1;
    }
    const char *text =
        operand && size != 1
            ? TEXT("%s * %s", number, bound(printer, term, BINDS_AS_NAME))
            : bound(printer, term, sum || factor > 0 ? BINDS_AS_PRODUCT : BINDS_AS_NAME);
    if (sum)
        return TEXT("%s %c %s", sum, factor < 0 ? '-' : '+', text);
    return factor > 0 ? text : TEXT("%s%s", type == TYPE_U64 ? "0u - " : "-", text);
}

/* "a, b" for the product that a term is. */
static const char *factors_of(struct expr_printer *printer, const struct ir_expr *term,
                              int64_t factor)
{
    if (factor != 1)
        return TEXT("%s, %" PRId64, operand_in(printer, term, TYPE_I32).text, factor);
    const char *first = operand_in(printer, term->operands[0], TYPE_I32).text;
    return TEXT("%s, %s", first, operand_in(printer, term->operands[1], TYPE_I32).text);
}

/* Adds a sum's products of two words to the text of its other terms, which may be NULL. */
static struct term with_products(struct expr_printer *printer, const struct ir_expr *expr,
                                 const char *sum)
{
    const char *earlier = "";
    for (int i = 0, nested = 0; i < expr->count; i++) {
        if (!ir_adds_word_product(expr, i))
            continue;
        if (++nested % MOST_NESTED_PRODUCTS == 0) {
            earlier = TEXT("%s(uint64_t)%s + ", earlier, sum);
            sum = NULL;
        }
        const char *factors = factors_of(printer, expr->operands[i], expr->factors[i]);
        sum = sum ? TEXT("pare_add_product(%s, %s)", sum, factors)
                  : TEXT("pare_product(%s)", factors);
    }
    return name_of(*earlier ? TEXT("(int64_t)(%s(uint64_t)%s)", earlier, sum) : sum);
}

/* One that may wrap is added up without a sign, and so is a part of one. */
static struct term sum_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    int products = 0;
    for (int i = 0; i < expr->count && guides_products(printer); i++)
        products += ir_adds_word_product(expr, i);
    int others = expr->count - products + (expr->integer != 0);
    enum value_type type = expr->wraps || (products && others > 1) ? TYPE_U64 : expr->type;
    const char *text = NULL;
    for (int i = 0; i < expr->count; i++) {
        if (!products || !ir_adds_word_product(expr, i))
            text = with_term(printer, text, expr->factors[i], expr->operands[i], type);
    }
    if (expr->integer != 0)
        text = with_term(printer, text, expr->integer, NULL, type);
    struct term sum = {text, BINDS_AS_SUM};
    sum = text && type == TYPE_U64 ? cast(printer, TYPE_I64, sum) : sum;
    return products ? with_products(printer, expr, sum.text) : sum;
}

static struct term conversion_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    const struct type_facts *from = &type_facts[expr->operands[0]->type],
                            *to = &type_facts[expr->type];
    struct term term = term_of(printer, expr->operands[0]);
    if (from->is_float && !to->is_float)
        term = name_of(TEXT("pare_to_%s_%s(%s, %d)", to->is_signed ? "signed" : "unsigned",
                            from->name, term.text, 8 * to->bytes));
    return cast(printer, expr->type, term);
}

static struct term helper_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    const char *list = "";
    for (int i = 0; i < expr->count; i++) {
        bool is_test = expr->count == 3 && i == 0;
        list = TEXT("%s%s%s", list, i ? ", " : "",
                    operand_in(printer, expr->operands[i], is_test ? TYPE_I32 : expr->type).text);
    }
    return name_of(TEXT("pare_%s_%s(%s)", operations[expr->operation].function,
                        type_facts[expr->type].name, list));
}

/* Compilers warn of comparisons that they can decide by the bits of an operand. */
static bool may_be_decided(const struct ir_expr *operand)
{
    return operand->type == TYPE_U64 || ir_is_condition(operand) ||
           (operand->kind == IR_OPERATION && operand->operation >= EXPR_BIT_AND &&
            operand->operation <= EXPR_BIT_XOR);
}

static struct term comparison_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    const struct ir_expr *a = expr->operands[0], *b = expr->operands[1];
    enum expr_kind kind = expr->operation;
    enum value_type type =
        ir_is_signed(a) ? interval_type(interval_hull(a->range, b->range)) : a->type;
    struct term left = operand_in(printer, a, type), right = operand_in(printer, b, type);
    if (!may_be_decided(a) && !may_be_decided(b))
        return (struct term){TEXT("%s %s %s", bound(printer, left, BINDS_AS_SUM),
                                  operations[kind].symbol, bound(printer, right, BINDS_AS_SUM)),
                             BINDS_AS_COMPARISON};
    bool is_negated =
        kind == EXPR_NOT_EQUAL || kind == EXPR_LESS_EQUAL || kind == EXPR_GREATER_EQUAL;
    bool is_swapped = kind == EXPR_GREATER || kind == EXPR_LESS_EQUAL;
    return name_of(TEXT("%spare_%s_%s(%s, %s)", is_negated ? "!" : "",
                        kind <= EXPR_NOT_EQUAL ? "equal" : "less", type_facts[type].name,
                        (is_swapped ? right : left).text, (is_swapped ? left : right).text));
}

static struct term logic_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    enum binding binding = operations[expr->operation].binding;
    const char *texts[2];
    for (int i = 0; i < 2; i++) {
        struct term term = term_of(printer, expr->operands[i]);
        texts[i] = bound(printer, term, term.binding == binding ? binding : BINDS_AS_COMPARISON);
    }
    return (struct term){TEXT("%s %s %s", texts[0], operations[expr->operation].symbol, texts[1]),
                         binding};
}

static bool has_plain_operator(const struct ir_expr *expr)
{
    const struct ir_expr *a = expr->operands[0], *b = expr->operands[1];
    struct interval second =
        b->kind == IR_INTEGER ? (struct interval){b->integer, b->integer} : b->range;
    switch (expr->operation) {
    case EXPR_MULTIPLY:
        return !expr->wraps;
    case EXPR_DIVIDE:
        return ir_is_float(expr) || second.low > 0;
    case EXPR_REMAINDER:
        return second.low > 0;
    case EXPR_FLOOR_DIV:
    case EXPR_MOD:
        return expr->type == TYPE_I64 && a->range.low >= 0;
    case EXPR_SHIFT_LEFT:
        return expr->type == TYPE_U64 && interval_within(second, (struct interval){0, 63});
    case EXPR_SHIFT_RIGHT:
        return interval_within(second, (struct interval){0, 63});
    default:
        return operations[expr->operation].symbol;
    }
}

static struct term infix_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    const struct ir_expr *a = expr->operands[0], *b = expr->operands[1];
    enum binding binding = operations[expr->operation].binding;
    bool is_shift = expr->operation == EXPR_SHIFT_LEFT || expr->operation == EXPR_SHIFT_RIGHT;
    struct term left = operand_in(printer, a, expr->type);
    struct term right = is_shift ? term_of(printer, b) : operand_in(printer, b, expr->type);
    if (a->kind == IR_INTEGER && (is_shift || b->kind == IR_INTEGER))
        left = cast(printer, expr->type, left);
    enum binding least = binding == BINDS_LOOSELY ? BINDS_AS_PRODUCT : binding;
    return (struct term){TEXT("%s %s %s", bound(printer, left, least),
                              operations[expr->operation].symbol, bound(printer, right, least + 1)),
                         binding};
}

static struct term by_reciprocal(struct expr_printer *printer, const struct ir_expr *expr)
{
    const struct ir_expr *a = expr->operands[0];
    struct reciprocal reciprocal = ir_reciprocal(expr);
    bool gives_rest = expr->operation == EXPR_REMAINDER || expr->operation == EXPR_MOD;
    return name_of(TEXT("pare_%s_%s(%s, %" PRId64 ", %d%s)",
                        a->range.low < 0 ? "signed" : "natural", gives_rest ? "rest" : "quotient",
                        operand_in(printer, a, TYPE_I32).text, reciprocal.factor, reciprocal.bits,
                        gives_rest ? TEXT(", %" PRId64, expr->operands[1]->integer) : ""));
}

/* GCC does not see through the function for a product that wraps that only its low word is used. */
static struct term low_product_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    const char *first = cast(printer, TYPE_U32, term_of(printer, expr->operands[0])).text;
    const char *second = cast(printer, TYPE_U32, term_of(printer, expr->operands[1])).text;
    return cast(printer, TYPE_I64, (struct term){TEXT("%s * %s", first, second), BINDS_AS_PRODUCT});
}

static struct term product_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    if (printer->wants_low_word)
        return expr->wraps ? low_product_of(printer, expr) : infix_of(printer, expr);
    return ir_is_word_product(expr)
               ? name_of(TEXT("pare_product(%s)", factors_of(printer, expr, 1)))
               : helper_of(printer, expr);
}

static struct term operation_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    enum expr_kind kind = expr->operation;
    if (kind == EXPR_CAST)
        return conversion_of(printer, expr);
    if (kind == EXPR_NEGATE || kind == EXPR_NOT)
        return (struct term){
            TEXT("%s%s", operations[kind].symbol,
                 bound(printer, term_of(printer, expr->operands[0]), BINDS_AS_NAME)),
            BINDS_AS_PRODUCT};
    if (ir_is_condition(expr))
        return kind < EXPR_AND ? comparison_of(printer, expr) : logic_of(printer, expr);
    if (printer->is_for_core && ir_divides_in_parts(expr))
        return name_of(TEXT("pare_%s_in_parts_%s(%s, %" PRId64 "u)", operations[kind].function,
                            type_facts[expr->type].name,
                            operand_in(printer, expr->operands[0], expr->type).text,
                            expr->operands[1]->integer));
    if (printer->is_for_core && ir_reciprocal(expr).factor)
        return by_reciprocal(printer, expr);
    if (printer->is_for_core && kind == EXPR_MULTIPLY && expr->type == TYPE_I64)
        return product_of(printer, expr);
    return expr->count == 2 && has_plain_operator(expr) ? infix_of(printer, expr)
                                                        : helper_of(printer, expr);
}

static struct term conditional_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    const char *arms[2];
    for (int i = 0; i < 2; i++) {
        const struct ir_expr *arm = expr->operands[i + 1];
        struct term term = operand_in(printer, arm, expr->type);
        if (arm->kind == IR_INTEGER && type_facts[expr->type].bytes == 8)
            term = cast(printer, expr->type, term);
        arms[i] = bound(printer, term, BINDS_AS_OR);
    }
    return (struct term){TEXT("%s ? %s : %s",
                              bound(printer, term_of(printer, expr->operands[0]), BINDS_AS_OR),
                              arms[0], arms[1]),
                         BINDS_LOOSELY};
}

/* Cells of the arena are members of one union, so that compilers know that they may overlap. */
static const char *cell_text(struct expr_printer *printer, const struct ir_expr *expr)
{
    const struct ir_array *array = expr->array;
    const char *index = expr_text(printer, expr->operands[0]);
    if (array->home == IR_AT_POINTER)
        return TEXT("%s[%s]", expr_text(printer, expr->operands[1]), index);
    if (array->home != IR_IN_ARENA)
        return TEXT("%s[%s]", array->pointer ? expr_text(printer, array->pointer) : array->name,
                    index);
    const char *memory =
        expr->count > 1 ? TEXT("memory[%s].", expr_text(printer, expr->operands[1])) : "memory->";
    return TEXT("%sarena.%s%s[%s]", memory, array->name, array->offset ? ".cells" : "", index);
}

static const char *call_text(struct expr_printer *printer, const struct ir_expr *expr)
{
    const char *list = "";
    for (int i = 0; i < expr->count; i++)
        list = TEXT("%s%s%s", list, i ? ", " : "", expr_text(printer, expr->operands[i]));
    return TEXT("%s(%s)", expr->name, list);
}

static struct term node_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    switch (expr->kind) {
    case IR_INTEGER:
        return integer_of(printer, expr);
    case IR_REAL:
        return real_of(printer, expr->real, expr->type);
    case IR_VARIABLE:
        return name_of(printer->names[expr->number]);
    case IR_SUM:
        return sum_of(printer, expr);
    case IR_OPERATION:
        return operation_of(printer, expr);
    case IR_CONDITIONAL:
        return conditional_of(printer, expr);
    case IR_LOAD:
        return name_of(cell_text(printer, expr));
    case IR_ADDRESS:
        return name_of(TEXT("&%s", cell_text(printer, expr)));
    case IR_CALL:
        return name_of(call_text(printer, expr));
    default:
        return name_of(expr->name);
    }
}

static struct term term_of(struct expr_printer *printer, const struct ir_expr *expr)
{
    bool was_wanted = printer->wants_low_word;
    bool is_mask = ir_is_operation(expr, EXPR_BIT_AND) &&
                   interval_within(expr->range, interval_of_type(TYPE_U32));
    printer->wants_low_word =
        ir_is_truncation(expr) || is_mask || (was_wanted && ir_passes_low_word(expr));
    struct term term = node_of(printer, expr);
    printer->wants_low_word = was_wanted;
    return term;
}

const char *expr_text(struct expr_printer *printer, const struct ir_expr *expr)
{
    return term_of(printer, expr).text;
}

const char *stored_text(struct expr_printer *printer, const struct ir_expr *expr,
                        enum value_type type)
{
    printer->wants_low_word = type_facts[type].bytes <= 4 && !type_facts[type].is_float;
    struct term term = term_of(printer, expr);
    printer->wants_low_word = false;
    bool converts_safely = expr->type == type || expr->kind == IR_INTEGER ||
                           (ir_is_signed(expr) && type_facts[type].is_signed &&
                            type_facts[expr->type].bytes < type_facts[type].bytes);
    return (converts_safely ? term : cast(printer, type, term)).text;
}
