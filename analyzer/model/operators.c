#include "model/operators.h"

#include <string.h>

const struct function functions[] = {
    {"floor", EXPR_FLOOR_DIV, 1}, {"ceil", EXPR_CEIL_DIV, 1}, {"min", EXPR_MIN, 2},
    {"max", EXPR_MAX, 2},         {"abs", EXPR_ABS, 1},       {"sqrt", EXPR_SQRT, 1},
    {"exp", EXPR_EXP, 1},         {"log", EXPR_LOG, 1},       {"sin", EXPR_SIN, 1},
    {"cos", EXPR_COS, 1},         {"pow", EXPR_POW, 2},       {"round", EXPR_ROUND, 1},
    {"select", EXPR_SELECT, 3},   {NULL, EXPR_INTEGER, 0},
};

/* The first spelling of each is the one that is written. */
static const struct {
    const char *symbol;
    enum expr_kind kind;
    enum precedence precedence;
} operators[] = {
    {"+", EXPR_ADD, PRECEDENCE_SUM},
    {"-", EXPR_SUBTRACT, PRECEDENCE_SUM},
    {"*", EXPR_MULTIPLY, PRECEDENCE_PRODUCT},
    {"/", EXPR_DIVIDE, PRECEDENCE_PRODUCT},
    {"%", EXPR_REMAINDER, PRECEDENCE_PRODUCT},
    {"mod", EXPR_MOD, PRECEDENCE_PRODUCT},
    {"<", EXPR_LESS, PRECEDENCE_ORDER},
    {"<=", EXPR_LESS_EQUAL, PRECEDENCE_ORDER},
    {">", EXPR_GREATER, PRECEDENCE_ORDER},
    {">=", EXPR_GREATER_EQUAL, PRECEDENCE_ORDER},
    {"=", EXPR_EQUAL, PRECEDENCE_EQUALITY},
    {"==", EXPR_EQUAL, PRECEDENCE_EQUALITY},
    {"!=", EXPR_NOT_EQUAL, PRECEDENCE_EQUALITY},
    {"and", EXPR_AND, PRECEDENCE_AND},
    {"&&", EXPR_AND, PRECEDENCE_AND},
    {"or", EXPR_OR, PRECEDENCE_OR},
    {"||", EXPR_OR, PRECEDENCE_OR},
    {"<<", EXPR_SHIFT_LEFT, PRECEDENCE_SHIFT},
    {">>", EXPR_SHIFT_RIGHT, PRECEDENCE_SHIFT},
    {"&", EXPR_BIT_AND, PRECEDENCE_BIT_AND},
    {"|", EXPR_BIT_OR, PRECEDENCE_BIT_OR},
    {"^", EXPR_BIT_XOR, PRECEDENCE_BIT_XOR},
};

const struct function *function_find(const char *name)
{
    for (const struct function *function = functions; function->name; function++)
        if (strcmp(name, function->name) == 0)
            return function;
    return NULL;
}

const struct reducer *reducer_find(const char *symbol)
{
    static const struct reducer reducers[] = {
        {"+", "sum", EXPR_ADD},   {"-", "sum", EXPR_SUBTRACT}, {"*", "product", EXPR_MULTIPLY},
        {"max", "max", EXPR_MAX}, {"min", "min", EXPR_MIN},
    };
    for (size_t i = 0; i < COUNT_OF(reducers); i++)
        if (strcmp(symbol, reducers[i].symbol) == 0)
            return &reducers[i];
    return NULL;
}

bool operator_find(const char *symbol, enum expr_kind *kind)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (strcmp(symbol, operators[i].symbol) == 0) {
            *kind = operators[i].kind;
            return true;
        }
    }
    return false;
}

const char *operator_text(enum expr_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].kind == kind)
            return operators[i].symbol;
    const struct function *function = functions;
    while (function->name && function->kind != kind)
        function++;
    return function->name;
}

enum precedence operator_precedence(enum expr_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].kind == kind)
            return operators[i].precedence;
    return kind == EXPR_NOT      ? PRECEDENCE_NOT
           : kind == EXPR_NEGATE ? PRECEDENCE_UNARY
                                 : PRECEDENCE_ATOM;
}

bool is_comparison(enum expr_kind kind)
{
    return kind >= EXPR_EQUAL && kind <= EXPR_GREATER_EQUAL;
}
