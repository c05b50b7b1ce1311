#include "count/sum.h"

#include "base/effort.h"
#include "count/search/search.h"
#include "count/translate.h"

#include <isl/ilp.h>
#include <isl/map.h>
#include <isl/point.h>
#include <isl/space.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    TERMS_PER_EFFORT = 4
};

struct sum {
    struct problem problem;
    enum counting counting;
};

static isl_val *zero_if_empty(isl_val *bound)
{
    return isl_val_is_nan(bound) == isl_bool_true ? isl_val_set_si(bound, 0) : bound;
}

struct box box_around(isl_set *set)
{
    if (!set)
        return (struct box){0};
    isl_ctx *ctx = isl_set_get_ctx(set);
    unsigned parameters = (unsigned)isl_set_dim(set, isl_dim_param);
    set = isl_set_move_dims(isl_set_flatten(set), isl_dim_set, 0, isl_dim_param, 0, parameters);
    for (unsigned i = 0; i < parameters; i++) {
        set = isl_set_lower_bound_val(set, isl_dim_set, i, isl_val_int_from_si(ctx, INT64_MIN));
        set = isl_set_upper_bound_val(set, isl_dim_set, i, isl_val_int_from_si(ctx, INT64_MAX));
    }
    int rank = isl_set_dim(set, isl_dim_set);
    struct box box = {isl_val_list_alloc(ctx, rank), isl_val_list_alloc(ctx, rank)};
    for (int i = 0; i < rank; i++) {
        box.low =
            isl_val_list_add(box.low, zero_if_empty(isl_set_dim_min_val(isl_set_copy(set), i)));
        box.high =
            isl_val_list_add(box.high, zero_if_empty(isl_set_dim_max_val(isl_set_copy(set), i)));
    }
    isl_set_free(set);
    return box;
}

struct box box_copy(struct box box)
{
    return (struct box){isl_val_list_copy(box.low), isl_val_list_copy(box.high)};
}

void box_free(struct box box)
{
    isl_val_list_free(box.low);
    isl_val_list_free(box.high);
}

struct sum *sum_counted(enum counting counting)
{
    struct sum *sum = allocate(1, sizeof *sum);
    *sum = (struct sum){problem_new(0), counting};
    return sum;
}

struct sum *sum_new(void)
{
    return sum_counted(COUNT_TO_EVALUATE);
}

enum counting sum_counting(const struct sum *sum)
{
    return sum ? sum->counting : COUNT_TO_EVALUATE;
}

void sum_free(struct sum *sum)
{
    if (sum)
        problem_free(&sum->problem);
    free(sum);
}

struct problem *sum_terms(struct sum *sum, int rank)
{
    if (sum->problem.rank < rank) {
        struct arena mark = scratch_mark();
        struct problem narrow = sum->problem;
        sum->problem = problem_new(rank);
        problem_add(&sum->problem, &narrow, number_of(1));
        problem_free(&narrow);
        scratch_rewind(mark);
    }
    return &sum->problem;
}

static bool is_whole(const struct sum *sum)
{
    return sum && !sum->problem.overflowed;
}

const struct problem *sum_problem(const struct sum *sum)
{
    return is_whole(sum) ? &sum->problem : NULL;
}

static struct sum *unless_failed(struct sum *sum, bool has_failed)
{
    if (!has_failed)
        return sum;
    sum_free(sum);
    return NULL;
}

struct sum *sum_add(struct sum *sum, const struct sum *more, long factor)
{
    struct arena mark = scratch_mark();
    if (sum && more && factor != 0)
        problem_add(sum_terms(sum, more->problem.rank), &more->problem, number_of(factor));
    scratch_rewind(mark);
    return unless_failed(sum, !sum || !is_whole(more));
}

struct sum *sum_add_function(struct sum *sum, isl_pw_qpolynomial *function)
{
    struct arena mark = scratch_mark();
    bool is_read =
        sum && problem_read(sum_terms(sum, isl_pw_qpolynomial_dim(function, isl_dim_in)), function);
    isl_pw_qpolynomial_free(function);
    scratch_rewind(mark);
    return unless_failed(sum, !is_read);
}

struct sum *sum_listed(struct sum *sum, uint64_t coordinates)
{
    if (sum && sum->problem.term_count > 0)
        sum->problem.listed |= coordinates;
    return sum;
}

isl_pw_qpolynomial *sum_function(const struct sum *sum, isl_space *domain)
{
    struct arena mark = scratch_mark();
    isl_pw_qpolynomial *total = NULL;
    if (is_whole(sum))
        total = isl_pw_qpolynomial_from_qpolynomial(
            isl_qpolynomial_zero_on_domain(isl_space_copy(domain)));
    for (int i = 0; total && i < sum->problem.term_count; i++) {
        const struct term *term = &sum->problem.terms[i];
        total = isl_pw_qpolynomial_add(
            total, isl_pw_qpolynomial_alloc(term_domain(&sum->problem, term, domain),
                                            problem_quasi(&sum->problem, term->value, domain)));
    }
    isl_space_free(domain);
    scratch_rewind(mark);
    return total;
}

isl_point *point_at(isl_space *space, isl_val_list *coordinates)
{
    int rank = isl_space_dim(space, isl_dim_set);
    isl_point *point = isl_point_zero(space);
    for (int i = 0; i < rank; i++)
        point = isl_point_set_coordinate_val(point, isl_dim_set, i,
                                             isl_val_list_get_at(coordinates, i));
    return point;
}

isl_val *sum_value(const struct sum *sum, isl_val_list *coordinates)
{
    if (!is_whole(sum) || !coordinates)
        return NULL;
    const struct problem *problem = &sum->problem;
    effort_spend((uint64_t)problem->term_count / TERMS_PER_EFFORT);
    struct arena mark = scratch_mark();
    number total = problem_value(problem, problem_symbols_at(problem, coordinates) + 1);
    isl_ctx *ctx = isl_val_list_get_ctx(coordinates);
    isl_val *value =
        isl_val_div(number_to_val(ctx, total), number_to_val(ctx, problem->denominator));
    scratch_rewind(mark);
    return value;
}

static isl_val *find(const struct sum *sum, struct box box, struct search_goal goal,
                     isl_val_list **at)
{
    isl_val_list *point = NULL;
    isl_val *value = NULL;
    isl_bool found = is_whole(sum) ? search(&sum->problem, box.low, box.high, goal, &point, &value)
                                   : isl_bool_error;
    if (at)
        *at = point;
    else
        isl_val_list_free(point);
    return found == isl_bool_false ? isl_val_zero(isl_val_list_get_ctx(box.low)) : value;
}

isl_val *sum_maximum(const struct sum *sum, struct box box, isl_val_list **at)
{
    return sum_maximum_under(sum, box, NULL, at);
}

isl_val *sum_maximum_under(const struct sum *sum, struct box box, isl_val *ceiling,
                           isl_val_list **at)
{
    return find(sum, box, (struct search_goal){.ceiling = ceiling}, at);
}

isl_val_list *sum_nearly_best(const struct sum *sum, struct box box)
{
    isl_val_list *at = NULL;
    isl_val_free(find(sum, box, (struct search_goal){.is_rough = true}, &at));
    return at;
}

isl_bool sum_exceeds_zero(const struct sum *sum, struct box box, long most_cells, isl_val_list **at)
{
    isl_val *value =
        find(sum, box, (struct search_goal){.is_any = true, .most_cells = most_cells}, at);
    isl_bool exceeds = isl_val_is_pos(value);
    isl_val_free(value);
    return exceeds;
}
