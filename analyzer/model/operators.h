/* How operators and functions are spelt and how tightly they bind, for reading and writing. */
#ifndef PARE_MODEL_OPERATORS_H
#define PARE_MODEL_OPERATORS_H

#include "model/expr.h"

/* C's, with the word `not` just above `and`. */
enum precedence {
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_ORDER,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY,
    PRECEDENCE_ATOM,
};

struct function {
    const char *name;
    enum expr_kind kind;
    int operand_count; /* min and max take more, too */
};

/* Ends with a NULL name. Casts are not among them. */
extern const struct function functions[];

const struct function *function_find(const char *name);

/* How a reduction takes in a term. */
struct reducer {
    const char *symbol; /* before the `=` */
    const char *suffix; /* of the name of its partial results */
    enum expr_kind kind;
};

/* Gives NULL unless `symbol` and `=` make a reduction. */
const struct reducer *reducer_find(const char *symbol);

/* Finds the binary operator that is written as `symbol`. */
bool operator_find(const char *symbol, enum expr_kind *kind);

/* The symbol of a binary operator, or the name of a function. */
const char *operator_text(enum expr_kind kind);

enum precedence operator_precedence(enum expr_kind kind);

bool is_comparison(enum expr_kind kind);

#endif
