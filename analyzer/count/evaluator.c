#include "count/evaluator.h"

#include "base/effort.h"
#include "count/search/problem.h"

#include <stdlib.h>

enum {
    TERMS_PER_EFFORT = 4
};

struct evaluator {
    struct arena mark;
    struct problem problem;
    bool is_read;
};

static int rank_of(isl_pw_qpolynomial_list *sum)
{
    if (isl_pw_qpolynomial_list_size(sum) <= 0)
        return 0;
    isl_pw_qpolynomial *first = isl_pw_qpolynomial_list_get_at(sum, 0);
    int rank = isl_pw_qpolynomial_dim(first, isl_dim_in);
    isl_pw_qpolynomial_free(first);
    return rank;
}

struct evaluator *evaluator_new(isl_pw_qpolynomial_list *sum)
{
    struct evaluator *evaluator = allocate(1, sizeof *evaluator);
    evaluator->mark = scratch_mark();
    evaluator->is_read = problem_read(&evaluator->problem, sum, rank_of(sum));
    isl_pw_qpolynomial_list_free(sum);
    return evaluator;
}

void evaluator_free(struct evaluator *evaluator)
{
    problem_free(&evaluator->problem);
    scratch_rewind(evaluator->mark);
    free(evaluator);
}

static const number *symbols_at(const struct problem *problem, isl_val_list *coordinates)
{
    number *symbols = scratch_allocate(1 + problem_symbol_count(problem), sizeof *symbols);
    for (int i = 0; i < problem->rank; i++)
        symbols[1 + i] = number_from_val(isl_val_list_get_at(coordinates, i));
    for (int i = 0; i < problem->floor_count; i++) {
        const struct floor *floor = &problem->floors[i];
        symbols[1 + problem->rank + i] =
            floor_quotient(polynomial_value(floor->numerator, symbols), floor->divisor);
    }
    return symbols;
}

static bool holds(const struct problem *problem, const struct term *term, const number *symbols)
{
    for (int i = 0; i < term->literal_count; i++) {
        struct literal literal = term->literals[i];
        number value = polynomial_value(problem->conditions[literal.condition], symbols);
        if ((sign(value) < 0) != literal.negated)
            return false;
    }
    return true;
}

isl_val *evaluator_value(const struct evaluator *evaluator, isl_val_list *coordinates)
{
    const struct problem *problem = &evaluator->problem;
    if (!evaluator->is_read || !coordinates)
        return NULL;
    effort_spend((uint64_t)problem->term_count / TERMS_PER_EFFORT);
    struct arena mark = scratch_mark();
    const number *symbols = symbols_at(problem, coordinates);
    number sum = number_of(0);
    for (int i = 0; i < problem->term_count; i++) {
        if (holds(problem, &problem->terms[i], symbols))
            sum = plus(sum, polynomial_value(problem->terms[i].value, symbols));
    }
    isl_ctx *ctx = isl_val_list_get_ctx(coordinates);
    isl_val *value = isl_val_div(number_to_val(ctx, sum), number_to_val(ctx, problem->denominator));
    scratch_rewind(mark);
    return value;
}
