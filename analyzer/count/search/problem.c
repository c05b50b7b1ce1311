#include "count/search/problem.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/set.h>
#include <stdlib.h>

struct reader {
    struct problem *problem;
    bool failed;
    int group;
    struct term term; /* the one being read */
};

static struct polynomial read_floor(struct reader *reader, isl_aff *argument);

/* Reads an expression with integer coefficients. */
static struct polynomial read_affine(struct reader *reader, isl_aff *aff)
{
    static const enum isl_dim_type types[] = {isl_dim_in, isl_dim_div};
    struct polynomial sum = polynomial_constant(number_from_val(isl_aff_get_constant_val(aff)));
    int symbol = 1;
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (int i = 0; i < isl_aff_dim(aff, types[t]); i++, symbol++) {
            number coefficient = number_from_val(isl_aff_get_coefficient_val(aff, types[t], i));
            if (number_is(coefficient, 0))
                continue;
            struct polynomial factor = types[t] == isl_dim_div
                                           ? read_floor(reader, isl_aff_get_div(aff, i))
                                           : polynomial_symbol(symbol);
            sum = polynomial_add(sum, polynomial_scale(factor, coefficient));
        }
    }
    isl_aff_free(aff);
    return sum;
}

static struct polynomial read_floor(struct reader *reader, isl_aff *argument)
{
    struct problem *problem = reader->problem;
    isl_val *divisor = isl_aff_get_denominator_val(argument);
    struct floor floor = {read_affine(reader, isl_aff_scale_val(argument, isl_val_copy(divisor))),
                          number_from_val(isl_val_copy(divisor))};
    isl_val_free(divisor);
    int at = 0;
    while (at < problem->floor_count &&
           !(compare(problem->floors[at].divisor, floor.divisor) == 0 &&
             polynomial_equal(problem->floors[at].numerator, floor.numerator)))
        at++;
    if (problem->rank + at >= MOST_SYMBOLS) {
        reader->failed = true;
        return (struct polynomial){0};
    }
    if (at == problem->floor_count) {
        problem->floors = grow(problem->floors, (size_t)at, sizeof floor);
        problem->floors[problem->floor_count++] = floor;
    }
    return polynomial_symbol(problem->rank + 1 + at);
}

/* Adds "affine >= 0" to the term. A condition and its opposite are stored as one. */
static void add_literal(struct reader *reader, struct polynomial affine)
{
    struct problem *problem = reader->problem;
    bool negated = affine.count > 0 && sign(affine.monomials[affine.count - 1].coefficient) < 0;
    if (negated)
        affine = polynomial_scale(polynomial_add(affine, polynomial_constant(number_of(1))),
                                  number_of(-1));
    int at = problem->condition_count - 1;
    while (at >= 0 && !polynomial_equal(problem->conditions[at], affine))
        at--;
    if (at < 0) {
        at = problem->condition_count++;
        problem->conditions = grow(problem->conditions, (size_t)at, sizeof affine);
        problem->conditions[at] = affine;
    }
    reader->term.literals[reader->term.literal_count++] = (struct literal){at, negated};
}

static isl_stat read_constraint(isl_constraint *constraint, void *user)
{
    struct reader *reader = user;
    if (isl_constraint_is_div_constraint(constraint) != isl_bool_true) {
        struct polynomial affine = read_affine(reader, isl_constraint_get_aff(constraint));
        add_literal(reader, affine);
        if (isl_constraint_is_equality(constraint))
            add_literal(reader, polynomial_scale(affine, number_of(-1)));
    }
    isl_constraint_free(constraint);
    return isl_stat_ok;
}

static isl_stat read_domain(isl_basic_set *domain, void *user)
{
    struct reader *reader = user;
    struct problem *problem = reader->problem;
    reader->term.literal_count = 0;
    reader->term.literals =
        scratch_allocate(2 * isl_basic_set_n_constraint(domain), sizeof(struct literal));
    isl_stat status = isl_basic_set_foreach_constraint(domain, read_constraint, reader);
    problem->terms = grow(problem->terms, (size_t)problem->term_count, sizeof reader->term);
    problem->terms[problem->term_count++] = reader->term;
    isl_basic_set_free(domain);
    return status;
}

/* The product of the monomial's factors, without its coefficient. */
static struct polynomial read_factors(struct reader *reader, isl_term *monomial)
{
    static const enum isl_dim_type types[] = {isl_dim_set, isl_dim_div};
    struct polynomial product = polynomial_constant(number_of(1));
    int symbol = 1;
    int degree = 0;
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        for (int i = 0; i < isl_term_dim(monomial, types[t]); i++, symbol++) {
            int power = isl_term_get_exp(monomial, types[t], (unsigned)i);
            degree += power;
            reader->failed |= degree > MOST_FACTORS;
            if (power == 0 || reader->failed)
                continue;
            struct polynomial factor = types[t] == isl_dim_div
                                           ? read_floor(reader, isl_term_get_div(monomial, i))
                                           : polynomial_symbol(symbol);
            while (power-- > 0)
                product = polynomial_multiply(product, factor);
        }
    }
    return product;
}

static isl_stat read_monomial(isl_term *monomial, void *user)
{
    struct reader *reader = user;
    struct term *term = &reader->term;
    isl_val *coefficient = isl_term_get_coefficient_val(monomial);
    number denominator =
        common_multiple(term->denominator, number_from_val(isl_val_get_den_val(coefficient)));
    number numerator = number_from_val(
        isl_val_mul(coefficient, number_to_val(isl_term_get_ctx(monomial), denominator)));
    term->value = polynomial_add(
        polynomial_scale(term->value, floor_quotient(denominator, term->denominator)),
        polynomial_scale(read_factors(reader, monomial), numerator));
    term->denominator = denominator;
    isl_term_free(monomial);
    return isl_stat_ok;
}

static isl_stat read_piece(isl_set *domain, isl_qpolynomial *value, void *user)
{
    struct reader *reader = user;
    reader->term = (struct term){.denominator = number_of(1), .group = reader->group};
    reader->failed |= isl_qpolynomial_is_infty(value) || isl_qpolynomial_is_nan(value) ||
                      isl_qpolynomial_foreach_term(value, read_monomial, reader) < 0;
    domain = isl_set_make_disjoint(isl_set_compute_divs(domain));
    reader->failed |= isl_set_foreach_basic_set(domain, read_domain, reader) < 0;
    isl_set_free(domain);
    isl_qpolynomial_free(value);
    return reader->failed ? isl_stat_error : isl_stat_ok;
}

static isl_stat read_group(isl_pw_qpolynomial *group, void *user)
{
    struct reader *reader = user;
    isl_stat status = isl_pw_qpolynomial_foreach_piece(group, read_piece, reader);
    reader->group++;
    isl_pw_qpolynomial_free(group);
    return status;
}

bool problem_read(struct problem *problem, isl_pw_qpolynomial_list *sum, int rank)
{
    *problem = (struct problem){.rank = rank, .denominator = number_of(1)};
    struct reader reader = {.problem = problem};
    if (isl_pw_qpolynomial_list_foreach(sum, read_group, &reader) < 0)
        return false;
    for (int i = 0; i < problem->term_count; i++)
        problem->denominator = common_multiple(problem->denominator, problem->terms[i].denominator);
    for (int i = 0; i < problem->term_count; i++) {
        struct term *term = &problem->terms[i];
        term->value =
            polynomial_scale(term->value, floor_quotient(problem->denominator, term->denominator));
    }
    return true;
}

void problem_free(struct problem *problem)
{
    free(problem->floors);
    free(problem->conditions);
    free(problem->terms);
}
