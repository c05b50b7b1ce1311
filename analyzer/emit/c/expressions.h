/* The loop form's expressions as C99 that is also OpenCL C, on targets/runtime/pare_arithmetic.h.
 */
#ifndef PARE_EMIT_C_EXPRESSIONS_H
#define PARE_EMIT_C_EXPRESSIONS_H

#include "loops/ir/expr.h"

struct expr_printer {
    struct arena arena;  /* owns the texts */
    const char **names;  /* of the variables that are in scope, by number */
    bool is_for_core;    /* a microcontroller's, which has 32 bits */
    bool wants_low_word; /* alone of the present expression, which a compiler then narrows */
};

/* The expression in whatever type C gives it. */
const char *expr_text(struct expr_printer *printer, const struct ir_expr *expr);

/* The same, to be stored in a type that holds its value. */
const char *stored_text(struct expr_printer *printer, const struct ir_expr *expr,
                        enum value_type type);

#endif
