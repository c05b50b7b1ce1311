#include "budget/pricing/counter.h"

#include "base/hash.h"
#include "budget/pricing/routines.h"
#include "budget/pricing/typical.h"
#include "loops/intrinsics.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    REMEMBERED = 256, /* of a scope's latest values */
};

struct scope *scope_at(const struct counter *counter, int depth)
{
    struct scope *scope = counter->scope;
    while (scope->depth > depth)
        scope = scope->outer;
    return scope;
}

void count_copies(struct counter *counter, enum machine_operation operation, double runs,
                  double copies)
{
    counter->counts.run[operation] += runs * copies;
    counter->counts.written[operation] += copies;
    if (resumes(counter->program->options.role) && operation < OP_BLOCK_COPY)
        counter->counts.run[OP_BUS_OPERATION] += runs * copies;
}

double runs_at(const struct counter *counter, int depth)
{
    return depth < counter->scope->depth ? scope_at(counter, depth + 1)->entries : counter->runs;
}

void charge(struct counter *counter, enum machine_operation operation, int depth)
{
    count_copies(counter, operation, runs_at(counter, depth), 1);
}

/* A routine runs in the ways that the expression takes on typical data. */
static void charge_ways(struct counter *counter, const struct ir_expr *expr,
                        const struct expr_tally *tally, double runs)
{
    struct way slowest = slowest_way(tally->routine, expr);
    double slower = machine_cycles(counter->core, slowest.operation) +
                    slowest.steps * machine_cycles(counter->core, slowest.step);
    for (int i = 0; i < tally->way_count; i++) {
        double share = tally->ways[i].runs / tally->runs;
        counter->counts.run[tally->ways[i].operation] += runs * share;
        slower -= share * machine_cycles(counter->core, tally->ways[i].operation);
    }
    counter->counts.slower_cycles += runs * fmax(slower, 0);
}

void charge_all(struct counter *counter, const struct ir_expr *expr, struct selected selected,
                int depth)
{
    const struct expr_tally *tally = tally_of(counter->typical, expr);
    double runs = runs_at(counter, depth);
    for (int i = 0; i < selected.count; i++) {
        bool has_ways = tally && tally->routine == selected.operations[i];
        count_copies(counter, selected.operations[i], has_ways ? 0 : runs, 1);
        counter->scope->calls |=
            core_costs(counter->core)->of[selected.operations[i]].routines != 0;
        if (has_ways)
            charge_ways(counter, expr, tally, runs);
    }
}

/* Gives NULL after adding it, unless it is there already. */
static struct value *find_or_add(struct values *values, struct value value)
{
    for (size_t i = values->count; i-- > 0 && i + REMEMBERED >= values->count;) {
        struct value *old = &values->items[i];
        if (old->key == value.key && imaxabs(old->offset - value.offset) <= value.reach)
            return old;
    }
    values->items = resize(values->items, values->count + 1, sizeof value);
    values->items[values->count++] = value;
    return NULL;
}

void keep_value(struct scope *scope, struct value value)
{
    find_or_add(&scope->kept, value);
}

bool use_value(struct counter *counter, struct value value, int depth)
{
    for (struct scope *scope = scope_at(counter, depth); scope->depth > value.depth;
         scope = scope->outer)
        keep_value(scope, value);
    struct scope *home = scope_at(counter, value.depth);
    home->rises = grow(home->rises, home->use_count, sizeof *home->rises);
    memset(home->rises[home->use_count], 0, sizeof *home->rises);
    value.last_use = home->use_count++;
    struct value *old = find_or_add(&home->computed, value);
    if (old && depth == value.depth) {
        home->rises[old->last_use][value.size.bank] += value.size.words;
        home->rises[value.last_use][value.size.bank] -= value.size.words;
    }
    if (old)
        old->last_use = value.last_use;
    return !old;
}

void scope_close(struct scope *scope, int words[BANK_COUNT])
{
    for (int bank = 0; bank < BANK_COUNT; bank++) {
        int waiting = 0;
        int most = 0;
        for (size_t i = 0; i < scope->use_count; i++) {
            waiting += scope->rises[i][bank];
            most = MAX(most, waiting);
        }
        words[bank] += most + scope->inner_waiting[bank];
    }
    free(scope->rises);
    free(scope->stores.items);
    free(scope->kept.items);
    free(scope->computed.items);
}

struct registers registers_of(const struct counter *counter, const struct ir_expr *expr)
{
    int words = is_wide(expr) && expr->kind != IR_ADDRESS ? 2 : 1;
    if (ir_is_float(expr) && core_has_floats(counter->core, expr->type))
        return (struct registers){BANK_FLOATS, words};
    if (expr->pointer_type && strchr(expr->pointer_type, '*'))
        return (struct registers){BANK_INTEGERS, 1};
    if (expr->pointer_type && !strstr(expr->pointer_type, "quad"))
        return (struct registers){BANK_FLOATS, VECTOR_WORDS};
    return (struct registers){BANK_INTEGERS, words};
}

/* Whether it branches on floats. Those may trap, so a compiler leaves it in its loop. */
static bool branches_on_floats(const struct ir_expr *expr)
{
    if (ir_is_operation(expr, EXPR_CAST)) /* to an integer, it saturates */
        return !ir_is_float(expr) && ir_is_float(expr->operands[0]);
    return expr->kind == IR_OPERATION && ir_is_float(expr) && expr->operation >= EXPR_MIN;
}

/* The caller's outputs are `restrict`. */
static bool is_read_only(const struct ir_array *array)
{
    const struct variable *variable = array->variable;
    return array->home == IR_IN_CONSTANT ||
           (array->home == IR_IN_CALLER && variable && variable->is_input && !variable->state);
}

static struct origin own_origin(const struct counter *counter, const struct ir_expr *expr)
{
    const struct scope *scope = counter->scope;
    if (ir_calls_library(expr)) /* even a root in hardware keeps a test and a call, for errno */
        return (struct origin){scope->depth, 0, true, true, true, .is_opaque = true};
    if (is_intrinsic(expr, MVE_ALL) || is_intrinsic(expr, MVE_ALL_F32))
        return (struct origin){.is_unknown = true};
    if (expr->is_mutable || expr->kind == IR_CALL || expr->kind == IR_SYMBOL)
        return (struct origin){scope->depth, .reads_variable = true, .is_unknown = true};
    if (expr->kind == IR_VARIABLE) {
        const struct variable_state *state = &counter->variables[expr->number];
        return (struct origin){state->depth, .is_unknown = !state->is_literal};
    }
    if (expr->kind == IR_LOAD && !is_read_only(expr->array)) {
        while (scope->depth > 0 && !last_store_into(&scope->stores, expr))
            scope = scope->outer;
        return (struct origin){scope->depth, last_store_into(&counter->stores, expr),
                               .reads_memory = true, .is_unknown = true};
    }
    return (struct origin){branches_on_floats(expr) ? scope->depth : 0,
                           .is_unknown = expr->array != NULL};
}

struct origin origin_of(const struct counter *counter, const struct ir_expr *expr)
{
    struct origin origin = own_origin(counter, expr);
    origin.is_unknown &= !ir_is_operation(expr, EXPR_SQRT);
    for (int i = 0; i < expr->count; i++) {
        struct origin own = origin_of(counter, expr->operands[i]);
        origin.depth = MAX(origin.depth, own.depth);
        origin.last_store = MAX(origin.last_store, own.last_store);
        origin.reads_memory |= own.reads_memory;
        origin.reads_variable |= own.reads_variable;
        origin.is_unknown |= own.is_unknown;
        origin.is_opaque |= own.is_opaque;
    }
    return origin.is_unknown ? origin : (struct origin){0};
}

struct value register_value(const struct counter *counter, const struct ir_expr *expr)
{
    struct origin origin = origin_of(counter, expr);
    uint64_t version =
        hash_number(origin.last_store) + origin.reads_variable * counter->assignments;
    return (struct value){expr->hash + expr->type + version, origin.depth,
                          .size = registers_of(counter, expr)};
}
