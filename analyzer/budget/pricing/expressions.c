#include "budget/pricing/counter.h"

#include "base/hash.h"
#include "budget/pricing/typical.h"
#include "loops/intrinsics.h"
#include "loops/ir/walk.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    LARGEST_IMMEDIATE = 255,
};

static const double LIKELY_SHARE = 0.8; /* of the runs, for a condition that has no tally */

/* A word that a loop leaves alone is widened outside it, and then takes two registers. */
static void note_widened(struct counter *counter, const struct ir_expr *user,
                         const struct ir_expr *operand, int depth)
{
    if (!is_wide(user) || ir_is_float(user) || user->kind == IR_CALL || is_wide(operand) ||
        operand->kind <= IR_REAL || ir_is_word_product(user) ||
        (ir_is_operation(user, EXPR_MULTIPLY) && counter->core->id != CORE_CORTEX_M0PLUS))
        return;
    struct value upper = register_value(counter, operand);
    upper.key = hash_number(upper.key);
    if (upper.depth < depth)
        use_value(counter, upper, depth);
}

void compute_operands(struct counter *counter, const struct ir_expr *expr, int depth)
{
    for (int i = 0; i < expr->count; i++) {
        compute(counter, expr->operands[i], depth);
        note_widened(counter, expr, expr->operands[i], depth);
    }
}

void compute_shifted(struct counter *counter, const struct ir_expr *expr, int depth)
{
    if (!ir_is_operation(expr, EXPR_SHIFT_RIGHT) || is_wide(expr) || is_wide(expr->operands[0]) ||
        expr->operands[1]->kind != IR_INTEGER || origin_of(counter, expr).depth < depth) {
        compute(counter, expr, depth);
        return;
    }
    compute(counter, expr->operands[0], depth);
    charge(counter, OP_MERGED_SHIFT, depth);
}

static bool is_mutable(const struct ir_expr *expr, void *context)
{
    (void)context;
    return expr->is_mutable;
}

static void note_shared_parts(struct counter *counter, const struct ir_expr *part, int words,
                              int depth)
{
    struct value first = {part->hash + 2, .depth = depth},
                 second = {part->hash + 3, .depth = depth};
    if (part->count == 0 || part->kind == IR_CALL || origin_of(counter, part).depth < depth)
        return;
    if (!ir_any_part(part, is_mutable, NULL) && !use_value(counter, first, depth)) {
        if (use_value(counter, second, depth))
            scope_at(counter, depth)->shared_words += MAX(words, registers_of(counter, part).words);
        return;
    }
    for (int i = 0; part->kind != IR_LOAD && i < part->count; i++)
        note_shared_parts(counter, part->operands[i], is_wide(part) ? 2 : 1, depth);
}

/* A compiler may finish one reduction after the other, and hold all the values that they share. */
static void note_term(struct counter *counter, const struct ir_expr *reduction,
                      const struct ir_expr *term, int depth)
{
    if (!ir_is_float(reduction) && ir_any_part(reduction, is_mutable, NULL))
        note_shared_parts(counter, term, is_wide(reduction) ? 2 : 1, depth);
}

/* A product takes even a small number from a register. */
static void compute_factor(struct counter *counter, int64_t factor, int depth)
{
    struct value value = {hash_number((uint64_t)factor), 0, .size = {BANK_INTEGERS, 1}};
    if (use_value(counter, value, depth))
        charge(counter, OP_CONSTANT, 0);
}

static void charge_summand(struct counter *counter, const struct ir_expr *sum, int term,
                           bool is_first, int depth)
{
    bool is_half = counter->core->has_dsp && is_half_product(sum, term) && sum->count > 1;
    if (is_half || (ir_adds_word_product(sum, term) && !is_fused_product(sum, term)))
        compute_factor(counter, sum->factors[term], depth);
    charge_all(counter, sum,
               is_half ? (struct selected){1, {OP_MULTIPLY}} : select_summand(sum, term, is_first),
               depth);
}

/*
 * The terms that change least are added first, each sum outside the loops that leave it alone.
 * Products of two words come last, as they are printed.
 */
static void compute_sum(struct counter *counter, const struct ir_expr *sum, int depth)
{
    int *depths = allocate((size_t)sum->count, sizeof *depths);
    for (int i = 0; i < sum->count; i++)
        depths[i] =
            ir_adds_word_product(sum, i) ? depth + 1 : origin_of(counter, sum->operands[i]).depth;
    struct value part = {(uint64_t)sum->integer, -1, .size = registers_of(counter, sum)};
    bool follows_product = false; /* which can take the next term as its addend */
    for (int round = 0; round <= depth + 1; round++) {
        int level = MIN(round, depth);
        for (int i = 0; i < sum->count; i++) {
            if (depths[i] != round)
                continue;
            if (0 <= part.depth && part.depth < level)
                use_value(counter, part, level);
            if (!is_fused_product(sum, i) && round == level) /* a product joins its sum at once */
                note_term(counter, sum, sum->operands[i], level);
            bool takes_shift = !is_wide(sum) && sum->count > 1 && sum->factors[i] == 1;
            (is_fused_product(sum, i) ? compute_operands
             : takes_shift            ? compute_shifted
                                      : compute)(counter, sum->operands[i], level);
            bool is_first = part.depth < 0;
            bool joins_first = follows_product && counter->core->has_dsp;
            follows_product = is_first && level == depth && !is_wide(sum) &&
                              (is_fused_product(sum, i) || is_half_product(sum, i));
            part.key = hash_number(part.key + sum->operands[i]->hash) + (uint64_t)sum->factors[i];
            part.depth = level;
            if (level < depth && !use_value(counter, part, level))
                continue;
            charge_summand(counter, sum, i, is_first || joins_first, level);
            if (is_first && sum->integer != 0)
                charge(counter, is_wide(sum) ? OP_WIDE_ADD : OP_ADD, level);
        }
    }
    free(depths);
}

static double share_of(const struct counter *counter, const struct ir_expr *condition)
{
    const struct expr_tally *tally = tally_of(counter->typical, condition);
    return tally ? tally->holds / tally->runs : LIKELY_SHARE;
}

static bool is_repeated(struct counter *counter, const struct ir_expr *comparison, int depth)
{
    struct value test = register_value(counter, comparison);
    test = (struct value){test.key + 1, .depth = depth};
    return !use_value(counter, test, depth) && !origin_of(counter, comparison).is_opaque;
}

void compute_test(struct counter *counter, const struct ir_expr *condition, int depth)
{
    if (!ir_is_condition(condition)) {
        compute(counter, condition, depth);
        charge(counter, OP_BRANCH, depth);
    } else if (condition->operation < EXPR_AND) {
        compute_operands(counter, condition, depth);
        if (is_repeated(counter, condition, depth)) {
            charge(counter, OP_SAME_BRANCH, depth);
            return;
        }
        charge_all(counter, condition, select_test(condition), depth);
    } else {
        double runs = counter->runs;
        for (int i = 0; i < condition->count; i++) {
            compute_test(counter, condition->operands[i], depth);
            double share = share_of(counter, condition->operands[i]);
            counter->runs *= condition->operation == EXPR_AND ? share : 1 - share;
        }
        counter->runs = runs;
    }
}

static void compute_conditional(struct counter *counter, const struct ir_expr *expr, int depth)
{
    double runs = counter->runs;
    double share = share_of(counter, expr->operands[0]);
    compute_test(counter, expr->operands[0], depth);
    size_t before = counter->scope->computed.count;
    for (int arm = 1; arm <= 2; arm++) {
        counter->runs = runs * (arm == 1 ? share : 1 - share);
        compute(counter, expr->operands[arm], depth);
        counter->scope->computed.count = before; /* what one arm computes, nothing else can use */
    }
    charge(counter, OP_BRANCH, depth);
    counter->runs = runs;
}

static void compute_variable(struct counter *counter, const struct ir_expr *variable, int depth)
{
    const struct variable_state *state = &counter->variables[variable->number];
    if (state->definition) {
        compute(counter, state->definition, depth);
        return;
    }
    struct scope *scope = scope_at(counter, state->depth);
    scope->counts |= scope->loop && scope->loop->target == variable;
    use_value(counter,
              (struct value){variable->hash, state->depth, .size = registers_of(counter, variable)},
              depth);
}

static bool may_set_errno(const struct ir_expr *expr, void *context)
{
    (void)context;
    return ir_calls_library(expr) && expr->operation != EXPR_SIN && expr->operation != EXPR_COS;
}

/* A compiler moves the arms of a selection between floats behind its test, where it may. */
static bool is_branching(const struct ir_expr *expr)
{
    return ir_is_operation(expr, EXPR_SELECT) && ir_is_float(expr) &&
           !ir_any_part(expr->operands[1], may_set_errno, NULL) &&
           !ir_any_part(expr->operands[2], may_set_errno, NULL);
}

/* The operand that is a product, which the hardware for floats adds in the same instruction. */
static const struct ir_expr *added_product(const struct counter *counter, const struct ir_expr *sum,
                                           int depth, const struct ir_expr **addend)
{
    if (!ir_is_float(sum) || !core_has_floats(counter->core, sum->type) ||
        (sum->operation != EXPR_ADD && sum->operation != EXPR_SUBTRACT))
        return NULL;
    for (int i = 2; i-- > 0;) {
        const struct ir_expr *operand = sum->operands[i];
        *addend = sum->operands[1 - i];
        if (operand->kind == IR_VARIABLE && counter->variables[operand->number].definition)
            operand = counter->variables[operand->number].definition;
        struct selected own =
            operand->kind == IR_OPERATION ? select_operation(operand) : (struct selected){0};
        if (own.count == 1 && own.operations[0] == in_floats(sum->type, FLOAT_MULTIPLY) &&
            origin_of(counter, operand).depth == depth &&
            origin_of(counter, *addend).depth == depth)
            return operand;
    }
    return NULL;
}

static void compute_operation(struct counter *counter, const struct ir_expr *expr, int depth)
{
    const struct ir_expr *addend = NULL;
    const struct ir_expr *product = added_product(counter, expr, depth, &addend);
    const struct ir_expr *first = expr->operands[0];
    if (hides_operands(expr)) /* each in a place of its own */
        counter->local_bytes += expr->count * type_facts[expr->type].bytes;
    for (int i = 0; i < 2 && (expr->operation == EXPR_MIN || expr->operation == EXPR_MAX); i++)
        note_term(counter, expr, expr->operands[i], depth);
    if (product) {
        compute(counter, addend, depth);
        compute_operands(counter, product, depth);
        charge(counter, in_floats(expr->type, FLOAT_MULTIPLY_ADD), depth);
        return;
    }
    if (expr->operation == EXPR_SELECT && ir_is(expr->operands[1], 1) &&
        ir_is(expr->operands[2], 0)) {
        compute(counter, first, depth);
        return;
    }
    if (ir_is_truncation(expr)) {
        compute(counter, low_word_of(&counter->program->ir, first), depth);
    } else if (expr->operation == EXPR_SELECT) {
        compute_test(counter, first, depth);
        compute(counter, expr->operands[1], depth);
        compute(counter, expr->operands[2], depth);
    } else {
        compute_operands(counter, expr, depth);
    }
    struct selected selected = select_operation(expr);
    charge_all(counter, expr, selected, depth);
    /* The code has room for the upper words, which a compiler may not see to be 0. */
    if (is_wide(expr) && selected.count == 1 &&
        (selected.operations[0] == OP_CHOOSE || selected.operations[0] == OP_LIMIT))
        count_copies(counter, OP_WIDE_ADD, 0, 1);
}

static void charge_again(struct counter *counter, struct selected selected)
{
    for (int i = 0; i < selected.count; i++)
        count_copies(counter, selected.operations[i], 0, 1);
}

void compute(struct counter *counter, const struct ir_expr *expr, int depth)
{
    if (expr->kind == IR_VARIABLE) {
        compute_variable(counter, expr, depth);
        return;
    }
    if (is_intrinsic(expr, DSP_JOIN_PAIRS)) { /* which only names two registers as one value */
        compute_operands(counter, expr, depth);
        return;
    }
    bool is_immediate = expr->kind == IR_INTEGER && -LARGEST_IMMEDIATE <= expr->integer &&
                        expr->integer <= LARGEST_IMMEDIATE;
    struct value value = register_value(counter, expr);
    struct origin origin = origin_of(counter, expr);
    if (is_immediate || expr->kind == IR_SYMBOL)
        return;
    if (!use_value(counter, value, depth) && !origin.is_opaque) {
        if (is_saturation(expr)) /* its branches are shared only by copying what lies between */
            charge_again(counter, select_operation(expr));
        return;
    }
    switch (!origin.is_unknown ? IR_REAL : is_branching(expr) ? IR_CONDITIONAL : expr->kind) {
    case IR_SUM:
        compute_sum(counter, expr, value.depth);
        break;
    case IR_OPERATION:
        compute_operation(counter, expr, value.depth);
        break;
    case IR_CONDITIONAL:
        compute_conditional(counter, expr, value.depth);
        break;
    case IR_LOAD:
    case IR_ADDRESS:
        compute_cell(counter, expr, value.depth);
        charge(counter, expr->kind == IR_LOAD ? select_access(expr->array->type, false) : OP_ADD,
               value.depth);
        break;
    case IR_CALL:
        compute_call(counter, expr, value.depth);
        break;
    default:
        charge(counter, OP_CONSTANT, value.depth);
    }
}
