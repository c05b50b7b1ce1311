#include "count/formula/leading.h"

#include "count/formula/candidate.h"

#include <math.h>

enum {
    WHOLE_TILES = 55440 /* what `assume` may ask a size to be a multiple of divides it */
};

static const double LEADING_PRECISION = 0x1p20;

enum sides {
    THROUGH_ORIGIN,
    IN_PLACE,
};

/* What a polynomial in the candidate's symbols tends to, as all sizes grow together. */
static struct quasi limit_of(const struct problem *symbols, struct quasi value)
{
    value = quasi_leading(quasi_smooth(symbols, value));
    return polynomial_degree(value.numerator) > 0 ? value : quasi_constant(number_of(0));
}

static struct domain cone_of(struct space *space, struct domain domain, enum sides sides)
{
    struct domain cone = {0};
    for (int i = 0; i < domain.count; i++) {
        struct polynomial side = domain.sides[i].affine;
        if (sides == THROUGH_ORIGIN || last_symbol(side) > space->symbols.rank)
            side = limit_of(&space->symbols, (struct quasi){side, number_of(1)}).numerator;
        cone = domain_with(cone, side_of(space, side));
    }
    return cone;
}

/* The leading part of the candidate through a point, if that is about the sum there. */
static bool leading_through(struct space *space, const struct sum *sum, isl_val_list *best,
                            const number *sizes, enum sides sides, struct piece *leading)
{
    struct problem found = problem_new(space->symbols.rank);
    bool is_found = best && candidate_through(sum_problem(sum), best, found.rank, &found);
    if (is_found) {
        struct piece own = piece_of_term(space, &found, found.terms);
        for (int symbol; (symbol = last_symbol(own.value.numerator)) > space->symbols.rank;)
            own.value = on_residue_of(&space->symbols, own.value, symbol, sizes);
        *leading = (struct piece){cone_of(space, own.domain, sides),
                                  limit_of(&space->symbols, own.value), sizes};
        double value = quasi_roughly_at(&space->symbols, own.value, sizes);
        is_found = domain_has(space, leading->domain, sizes) &&
                   fabs(quasi_roughly_at(&space->symbols, leading->value, sizes) - value) <
                       MOST_COEFFICIENT + value / LEADING_PRECISION;
    }
    problem_free(&found);
    isl_val_list_free(best);
    return is_found;
}

/*
 * A point that is nearly the best is found sooner, but may give a candidate that is tied to it. As
 * volumes are fractions, even the best may be a little low. That only costs a later proof a round.
 */
static bool leading_at(struct space *space, const struct sum *sum, const number *sizes,
                       enum sides sides, struct piece *leading)
{
    struct box there = box_at(space, sizes);
    bool is_found = leading_through(space, sum, sum_nearly_best(sum, there), sizes, sides, leading);
    if (!is_found) {
        isl_val_list *best = NULL;
        isl_val_free(sum_maximum(sum, there, &best));
        is_found = leading_through(space, sum, best, sizes, sides, leading);
    }
    box_free(there);
    return is_found;
}

int greatest_axis(const struct space *space, const number *point)
{
    int greatest = 0;
    for (int i = 1; i < space->size_count; i++)
        greatest = compare(point[i], point[greatest]) > 0 ? i : greatest;
    return greatest;
}

static double share_of(const struct space *space, const number *point, int axis)
{
    return number_roughly(point[axis]) /
           fmax(number_roughly(point[greatest_axis(space, point)]), 1);
}

/* Large sizes in about the point's ratios, moved a part of the way to the cone's typical ones. */
static const number *large_sizes(const struct space *space, struct piece cone, const number *point,
                                 double way)
{
    number *sizes = scratch_allocate(space->size_count, sizeof *sizes);
    for (int i = 0; i < space->size_count; i++) {
        double share = (1 - way) * share_of(space, point, i) + way * share_of(space, cone.point, i);
        sizes[i] = number_of((int64_t)(share * LARGE_SIZE / WHOLE_TILES) * WHOLE_TILES);
    }
    return sizes;
}

static bool is_rival_at(struct space *space, const struct sum *sum, struct piece cone,
                        const number *sizes, enum sides sides, struct piece *rival)
{
    const struct problem *symbols = &space->symbols;
    return domain_has(space, cone.domain, sizes) && leading_at(space, sum, sizes, sides, rival) &&
           quasi_sign_at(symbols, quasi_minus(rival->value, cone.value), sizes) > 0;
}

bool find_rival_near(struct space *space, const struct sum *sum, struct piece cone,
                     const number *point, double way, struct piece *rival)
{
    const number *sizes = large_sizes(space, cone, point, way);
    return is_rival_at(space, sum, cone, sizes, THROUGH_ORIGIN, rival);
}

bool find_rival_at(struct space *space, const struct sum *sum, struct piece cone,
                   const number *point, struct piece *rival)
{
    return is_rival_at(space, sum, cone, point, IN_PLACE, rival);
}
