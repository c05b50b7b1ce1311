/*
 * What the files behind operations.h share. They follow what a compiler does at little cost: it
 * computes an expression once, outside the loops that do not change it, turns an index that moves
 * by a constant into a pointer, and spills what a loop has no registers for. A function's body has
 * the depth 0, and each loop one more.
 */
#ifndef PARE_BUDGET_PRICING_COUNTER_H
#define PARE_BUDGET_PRICING_COUNTER_H

#include "budget/pricing/operations.h"
#include "budget/pricing/selection.h"

/* Floats that the hardware has, and vectors, are in registers of their own. */
enum bank {
    BANK_INTEGERS,
    BANK_FLOATS,
    BANK_COUNT,
};

enum {
    VECTOR_WORDS = 4
};

struct registers {
    enum bank bank;
    int words;
};

/* A value in registers. An address also serves those within its reach. */
struct value {
    uint64_t key;
    int depth;
    struct registers size;
    int64_t offset, reach; /* in bytes */
    size_t last_use;       /* among those of its scope */
};

struct values {
    size_t count;
    struct value *items;
};

/* The bytes of the arena that a store may change, or of another array. Without one, any. */
struct store {
    const struct ir_array *array;
    struct interval bytes;
};

struct stores {
    size_t count;
    struct store *items;
};

/* A function's body, or a loop. */
struct scope {
    struct scope *outer;
    const struct ir_statement *loop;
    int depth;
    double entries, turns;
    struct stores stores;         /* of a loop, one for each array */
    const struct ir_expr *stored; /* the latest cell */
    bool calls;                   /* a function or a routine, itself or in an inner loop */
    bool counts;                  /* its iterator is used as a number */
    struct values computed;       /* at its depth, and still to be had */
    struct values kept;           /* through all its turns */
    int shared_words;             /* of the terms of its sums, which may all be held at once */
    size_t use_count;
    int (*rises)[BANK_COUNT];    /* by use: the change in the words that wait for a later one */
    int inner_words[BANK_COUNT]; /* the most that an inner loop needs beside those that are kept */
    int inner_waiting[BANK_COUNT];
};

/* Where a value changes. */
struct origin {
    int depth;
    size_t last_store; /* the latest that may have changed it, from 1 */
    bool reads_memory, reads_variable;
    bool is_unknown; /* to a compiler, which works out the others itself */
    bool is_opaque;  /* and so computed anew each time */
};

struct variable_state {
    int depth;
    const struct ir_expr *definition; /* if it is only another name for that */
    bool is_literal;
    const struct ir_expr *value; /* that it was declared with */
};

struct function_use {
    const struct ir_function *function;
    int call_depth, stack_words, local_bytes;
};

struct counter {
    struct program *program;
    const struct core *core;
    const struct frequencies *frequencies;
    const struct typical_run *typical;
    const struct count_watcher *watcher;
    struct operation_counts counts;
    struct variable_state *variables;
    size_t function_count;
    struct function_use *functions;
    size_t table_count;
    const struct ir_array **tables;

    struct function_use callees; /* the most of those that the present function calls */
    struct scope *scope;
    int local_bytes;      /* of the present function */
    double runs, moved;   /* of the present statement */
    struct stores stores; /* so far */
    uint64_t assignments;
};

/* counter.c */

struct scope *scope_at(const struct counter *counter, int depth);
double runs_at(const struct counter *counter, int depth);
void count_copies(struct counter *counter, enum machine_operation operation, double runs,
                  double copies);

/* These count what is done at a depth, which may be outside the present loop. */
void charge(struct counter *counter, enum machine_operation operation, int depth);
void charge_all(struct counter *counter, const struct ir_expr *expr, struct selected selected,
                int depth);

/* Notes that a value lasts through all turns of a loop. */
void keep_value(struct scope *scope, struct value value);

/* Notes that a value is used at a depth. Gives whether it has yet to be computed. */
bool use_value(struct counter *counter, struct value value, int depth);

/* Adds the most words that wait within the scope and those in it to `words`, and frees it. */
void scope_close(struct scope *scope, int words[BANK_COUNT]);

struct registers registers_of(const struct counter *counter, const struct ir_expr *expr);
struct origin origin_of(const struct counter *counter, const struct ir_expr *expr);
struct value register_value(const struct counter *counter, const struct ir_expr *expr);

/* stores.c, which tells cells apart as a compiler does: by the ranges of their indices */
void note_store(struct stores *stores, const struct ir_statement *statement);
struct stores stores_in(const struct ir_statement *list);
size_t last_store_into(const struct stores *stores, const struct ir_expr *cell);

/* Each of these makes something available at a depth. */

/* expressions.c */
void compute(struct counter *counter, const struct ir_expr *expr, int depth);
void compute_operands(struct counter *counter, const struct ir_expr *expr, int depth);
void compute_shifted(struct counter *counter, const struct ir_expr *expr, int depth);
void compute_test(struct counter *counter, const struct ir_expr *condition, int depth);

/* addresses.c: the address of a load's cell */
void compute_cell(struct counter *counter, const struct ir_expr *cell, int depth);

/* calls.c */
void compute_call(struct counter *counter, const struct ir_expr *call, int depth);

/* Whether a compiler makes no code of it. */
bool is_left_out(const struct ir_expr *call);

#endif
