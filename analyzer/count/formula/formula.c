#include "count/formula/formula.h"

#include "count/formula/bound.h"
#include "count/formula/maximum.h"
#include "count/formula/one_size.h"
#include "count/formula/writing.h"

#include <isl/space.h>
#include <stdlib.h>

enum {
    MOST_CANDIDATES = 400,
    FEW_CANDIDATES = 6,
    SMALL_GRID = 64, /* its processors may be taken one by one */
};

/* One formula in the making. */
struct draft {
    const struct formula_scope *scope;
    struct arena mark;
    struct space space;
    struct pieces pieces; /* at first, the sizes that are assumed */
    bool is_sound;
};

static int size_count(const struct formula_scope *scope)
{
    return isl_set_dim(scope->assumptions, isl_dim_param);
}

/* A function of the parameters, as a sum over them. */
static struct sum *sum_of(isl_pw_qpolynomial *function)
{
    unsigned sizes = (unsigned)isl_pw_qpolynomial_dim(function, isl_dim_param);
    return sum_add_function(sum_new(),
                            isl_pw_qpolynomial_move_dims(isl_pw_qpolynomial_from_range(function),
                                                         isl_dim_in, 0, isl_dim_param, 0, sizes));
}

/* Adds the convex parts of `assume`, on the processors that a formula has. */
static bool read_assumptions(struct draft *draft)
{
    struct space *space = &draft->space;
    struct domain processors = domain_of_processors(space);
    isl_set *sizes = draft->scope->assumptions;
    struct sum *parts = sum_of(isl_pw_qpolynomial_alloc(
        isl_set_copy(sizes), isl_qpolynomial_one_on_domain(isl_set_get_space(sizes))));
    const struct problem *terms = sum_problem(parts);
    for (int i = 0; terms && i < terms->term_count; i++) {
        struct domain own = domain_of_term(space, terms, &terms->terms[i]);
        pieces_add(&draft->pieces, (struct piece){.domain = domain_of_both(own, processors)});
    }
    bool is_read = terms != NULL;
    sum_free(parts);
    return is_read;
}

/* The formula has `rank` coordinates. The box is that of a sum with more, or else has no lists. */
static void draft_open(struct draft *draft, const struct formula_scope *scope, int rank,
                       struct box box)
{
    int sizes = size_count(scope);
    int count = box.low ? isl_val_list_size(box.low) : sizes;
    *draft = (struct draft){scope, scratch_mark(),
                            .space = {isl_set_get_ctx(scope->assumptions), problem_new(rank), sizes,
                                      .range_count = count}};
    struct range *ranges = draft->space.ranges = scratch_allocate(count, sizeof *ranges);
    for (int i = 0; i < count; i++)
        ranges[i] = i < sizes ? (struct range){number_of(INT64_MIN), number_of(INT64_MAX)}
                              : (struct range){number_from_val(isl_val_list_get_at(box.low, i)),
                                               number_from_val(isl_val_list_get_at(box.high, i))};
    draft->is_sound = read_assumptions(draft);
}

static struct formula draft_close(struct draft *draft, enum certainty certainty)
{
    struct formula formula = {0};
    if (draft->is_sound)
        formula = write_formula(&draft->space, draft->pieces, draft->scope, certainty);
    problem_free(&draft->space.symbols);
    scratch_rewind(draft->mark);
    return formula;
}

static bool has_small_grid(const struct space *space)
{
    double processors = 1;
    for (int i = space->size_count; i < space->symbols.rank; i++)
        processors *= number_roughly(range_width(space->ranges[i])) + 1;
    return processors <= SMALL_GRID;
}

static bool find_maximum(struct space *space, const struct sum *sum, struct pieces *pieces)
{
    if (space->size_count == 1 && has_small_grid(space)) {
        /* One formula in the processor's coordinates is shorter than a case for each processor. */
        if (space->symbols.rank > 1 && !sum_problem(sum)->listed &&
            maximum_formula(space, sum, FEW_CANDIDATES, pieces))
            return true;
        if (one_size_formula(space, sum, pieces))
            return true;
    }
    return maximum_formula(space, sum, MOST_CANDIDATES, pieces);
}

static struct formula exact_formula(const struct sum *sum, const struct formula_scope *scope,
                                    int rank, struct box box)
{
    if (!sum_problem(sum))
        return (struct formula){0};
    struct draft draft;
    draft_open(&draft, scope, rank, box);
    draft.is_sound = draft.is_sound && find_maximum(&draft.space, sum, &draft.pieces);
    return draft_close(&draft, CERTAINTY_EXACT);
}

struct formula formula_of_maximum(const struct sum *sum, const struct formula_scope *scope)
{
    int rank = size_count(scope) + (scope->is_per_processor ? scope->processor_rank : 0);
    return scope->box.low && scope->box.high ? exact_formula(sum, scope, rank, scope->box)
                                             : (struct formula){0};
}

static struct formula close_bound(const struct sum *sum, const struct formula_scope *scope,
                                  struct box box)
{
    if (!sum_problem(sum))
        return (struct formula){0};
    struct formula_scope fractional = *scope;
    fractional.unit = 0;
    struct draft draft;
    draft_open(&draft, &fractional, size_count(scope), box);
    draft.is_sound = draft.is_sound && maximum_bound(&draft.space, sum, scope->unit, &draft.pieces);
    return draft_close(&draft, CERTAINTY_BOUND);
}

struct formula bound_of_maximum(const struct sum *sum, const struct formula_scope *scope)
{
    return scope->box.low && scope->box.high ? close_bound(sum, scope, scope->box)
                                             : (struct formula){0};
}

struct formula bound_of_sum(const struct sum *sum, const struct formula_scope *scope)
{
    return close_bound(sum, scope, (struct box){0});
}

struct formula formula_of_sum(const struct sum *sum, const struct formula_scope *scope)
{
    return exact_formula(sum, scope, size_count(scope), (struct box){0});
}

struct formula formula_of_count(isl_pw_qpolynomial *count, const struct formula_scope *scope)
{
    if (!count)
        return (struct formula){0};
    struct sum *sum =
        sum_of(isl_pw_qpolynomial_intersect_params(count, isl_set_copy(scope->assumptions)));
    struct formula formula = formula_of_sum(sum, scope);
    sum_free(sum);
    return formula;
}

void formula_free(struct formula formula)
{
    free(formula.isl);
    free(formula.text);
    free(formula.leading);
    free(formula.usual);
    free(formula.periodic);
}
