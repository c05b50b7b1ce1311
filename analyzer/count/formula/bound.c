#include "count/formula/bound.h"

#include "base/effort.h"
#include "count/formula/leading.h"
#include "count/formula/processors.h"
#include "count/formula/relax.h"

#include <limits.h>
#include <math.h>

enum {
    MOST_ROUNDS = 100, /* on one cone */
    MOST_CONES = 200,
    SPARE = 16,
    FEW_CELLS = 400, /* of a proof, and 10 for each term of the sum */
    SMALL_SIZE = 64, /* a shortfall at sizes whose powers are below it is made up by a constant */
};

static const double FINEST_GRAIN = 0x1p-16;
static const double GROWTH = 0.4; /* a coefficient of lower degree rises by at least this share */

/* What one proof is about: a block of a fold, or else all processors. */
struct part {
    struct range *ranges;
    struct sum *sum;
    bool is_relaxed;
    long most_cells;
};

struct bounding {
    struct space *space;
    const struct sum *sum;
    long unit;
    struct pieces cones; /* those that are done, with their leading parts */
    int degree;          /* the highest of a leading part so far */
    bool is_loose;       /* leading parts are raised a little from now on */
    double grain;        /* the least step of a coefficient of `rest`, but for its constant */
    struct quasi rest;   /* of lower degree, with positive coefficients; the same on all cones */
    int part_count;
    struct part *parts;
    bool has_failed;
};

/* The simplest fraction that is 2 to 5% above a positive one. */
static struct quasi a_little_above(double value)
{
    double least = 1.02 * value;
    double most = 1.05 * value;
    int64_t denominator = (int64_t)ceil(1 / most);
    while (ceil(least * (double)denominator) > most * (double)denominator)
        denominator++;
    return quasi_of(polynomial_constant(number_of((int64_t)ceil(least * (double)denominator))),
                    number_of(denominator));
}

static struct quasi leading_part(const struct bounding *state, struct quasi value)
{
    if (!state->is_loose || polynomial_degree(value.numerator) < 2)
        return value;
    number lead = magnitude(value.numerator.monomials[0].coefficient);
    number content = floor_quotient(lead, quasi_of(value.numerator, lead).denominator);
    struct quasi scale =
        a_little_above(number_roughly(content) / number_roughly(value.denominator));
    return quasi_of(polynomial_scale(value.numerator, constant_of(scale.numerator)),
                    times(content, scale.denominator));
}

static struct quasi bound_on(const struct bounding *state, struct piece cone)
{
    return quasi_plus(leading_part(state, cone.value), state->rest);
}

static struct polynomial power_of(int axis, int degree)
{
    struct polynomial power = polynomial_constant(number_of(1));
    while (degree-- > 0)
        power = polynomial_multiply(power, polynomial_symbol(1 + axis));
    return power;
}

static void add_power(struct bounding *state, double coefficient, int axis, int degree)
{
    double grain = degree > 0 ? state->grain : 1;
    struct quasi more = quasi_scaled((struct quasi){power_of(axis, degree), number_of(1)},
                                     number_of((int64_t)fmax(ceil(coefficient / grain), 1)),
                                     number_of((int64_t)(1 / grain)));
    state->rest = quasi_plus(state->rest, more);
}

static double rest_coefficient(const struct bounding *state, int axis, int degree)
{
    struct polynomial own = at_power(state->rest.numerator, 1 + axis, degree);
    return number_roughly(constant_of(own)) / number_roughly(state->rest.denominator);
}

/* It is for searches, which add no symbols. */
static struct space space_of(const struct bounding *state, const struct part *part)
{
    struct space space = *state->space;
    space.ranges = part->ranges;
    return space;
}

/* A proof with little to spare has to take the floors' residues one by one. */
static void loosen(struct bounding *state, struct part *part)
{
    state->has_failed |= (part->most_cells *= 8) > INT_MAX;
    int degree = state->degree - 1;
    if (!part->is_relaxed && degree >= 0) {
        struct space space = space_of(state, part);
        struct sum *relaxed = sum_relaxed(&space, sum_terms(part->sum, 0), state->degree);
        sum_free(part->sum);
        *part = (struct part){part->ranges, relaxed, true, part->most_cells};
        if (state->is_loose)
            return;
    }
    state->is_loose = true;
    for (int axis = 0; axis < state->space->size_count && degree > 0; axis++)
        add_power(state, state->grain * (double)state->unit, axis, degree);
    add_power(state, (degree > 0 ? SPARE : 1) * (double)state->unit, 0, 0);
}

static struct quasi sum_at(const struct part *part, const number *point)
{
    const struct problem *terms = sum_terms(part->sum, 0);
    return quasi_of(polynomial_constant(problem_value(terms, point)), terms->denominator);
}

/* Makes up for what is missing at the point with a power of its greatest size, if that can. */
static bool raise_rest(struct bounding *state, const struct part *part, struct piece cone,
                       const number *point)
{
    int axis = greatest_axis(state->space, point);
    double size = number_roughly(point[axis]);
    int degree =
        state->degree < 1 || pow(size, state->degree - 1) < SMALL_SIZE ? 0 : state->degree - 1;
    struct quasi sum = sum_at(part, point);
    double missing =
        quasi_roughly_at(&state->space->symbols, quasi_minus(sum, bound_on(state, cone)), point);
    double coefficient = missing / pow(size, degree);
    if (!(coefficient <= (size < SMALL_SIZE ? LARGE_SIZE : MOST_COEFFICIENT)))
        return false;
    /* Each round is a search, so the steps grow. */
    add_power(state, fmax(coefficient, GROWTH * rest_coefficient(state, axis, degree)), axis,
              degree);
    return true;
}

/* With the greater coefficient of each term: above both, as long as no size is negative. */
static struct quasi above_both(struct quasi low, struct quasi other)
{
    struct quasi excess = quasi_minus(other, low);
    for (int i = 0; i < excess.numerator.count; i++) {
        const struct monomial *term = &excess.numerator.monomials[i];
        if (sign(term->coefficient) > 0)
            low = quasi_plus(low, quasi_of((struct polynomial){1, term}, excess.denominator));
    }
    return low;
}

/* On a large grid, a whole multiple of a size would outweigh the leading part at most sizes. */
static double grain_for(const struct space *space, struct piece cone)
{
    double size = number_roughly(cone.point[greatest_axis(space, cone.point)]);
    double share = quasi_roughly_at(&space->symbols, cone.value, cone.point) /
                   pow(size, polynomial_degree(cone.value.numerator));
    return fmin(exp2(ceil(log2(SPARE * share))), 1);
}

static void bound_cone(struct bounding *state, struct domain domain, struct quasi value);

static void hand_over(struct bounding *state, struct piece cone, struct piece rival)
{
    struct piece narrow = rival;
    if (narrow_to_greater(state->space, cone, &narrow))
        rival = narrow;
    else
        rival.value = above_both(cone.value, rival.value);
    int degree = polynomial_degree(rival.value.numerator);
    state->degree = degree > state->degree ? degree : state->degree;
    state->grain = fmax(state->grain, grain_for(state->space, rival));
    struct pieces rest = {0};
    bound_cone(state, piece_cut(state->space, cone, rival.domain, &rest), rival.value);
    for (int i = rest.count; i-- > 0;)
        bound_cone(state, rest.items[i].domain, cone.value);
}

/* With one size, the sum's value at a huge one shows its leading term, a little raised. */
static bool rival_by_value(const struct part *part, struct piece cone, const number *point,
                           struct piece *rival)
{
    double size = number_roughly(point[0]);
    struct quasi exactly = sum_at(part, point);
    double sum =
        number_roughly(constant_of(exactly.numerator)) / number_roughly(exactly.denominator);
    int degree = size < LARGE_SIZE || sum < 1 ? 0 : (int)lround(log(sum) / log(size));
    if (degree == 0 || degree > MOST_FACTORS)
        return false;
    struct quasi factor = a_little_above(sum / pow(size, degree));
    struct polynomial power = polynomial_multiply(power_of(0, degree), factor.numerator);
    *rival = (struct piece){cone.domain, quasi_of(power, factor.denominator), point};
    return true;
}

/* Gives true if a rival takes over. One size has only one ratio. */
static bool mend(struct bounding *state, const struct part *part, struct piece cone,
                 const number *point, struct piece *rival)
{
    bool has_ratios = state->space->size_count > 1;
    if (has_ratios && find_rival_near(state->space, state->sum, cone, point, 0x1p-6, rival))
        return true;
    if (raise_rest(state, part, cone, point))
        return false;
    for (int bits = 9; has_ratios && bits <= 18; bits += 3) {
        if (find_rival_near(state->space, state->sum, cone, point, ldexp(1, -bits), rival))
            return true;
    }
    state->has_failed = !find_rival_at(state->space, state->sum, cone, point, rival) &&
                        (has_ratios || !rival_by_value(part, cone, point, rival));
    return !state->has_failed;
}

/* Raises the bound until it is proved for a part. Gives true if a rival takes over first. */
static bool prove(struct bounding *state, struct part *part, struct piece cone, struct piece *rival)
{
    for (int round = 0; !state->has_failed; round++) {
        struct space space = space_of(state, part);
        const number *point = NULL;
        isl_bool exceeds =
            sum_exceeds(&space, sum_terms(part->sum, 0), cone.domain,
                        (struct ceiling){bound_on(state, cone), false, part->most_cells}, &point);
        if (exceeds == isl_bool_false)
            return false;
        if (exceeds == isl_bool_error)
            loosen(state, part);
        else if (mend(state, part, cone, point, rival))
            return true;
        state->has_failed |= round == MOST_ROUNDS;
    }
    return false;
}

static void bound_cone(struct bounding *state, struct domain domain, struct quasi value)
{
    struct pieces own = {0};
    state->has_failed |= state->cones.count > MOST_CONES;
    if (!state->has_failed)
        state->has_failed = !pieces_add_unless_empty(state->space, &own, domain, value);
    if (own.count == 0)
        return;
    struct piece cone = own.items[0];
    struct piece rival;
    bool has_rival = find_rival_near(state->space, state->sum, cone, cone.point, 0, &rival);
    for (int i = 0; i < state->part_count && !has_rival;) {
        bool was_loose = state->is_loose;
        uint64_t allowed = effort_left();
        has_rival = prove(state, &state->parts[i], cone, &rival);
        effort_foresee(allowed, state->part_count - 1 - i);
        /* A multiple of the leading part keeps the earlier proofs true, unless that is negative. */
        struct quasi lack = quasi_scaled(value, number_of(-1), number_of(1));
        bool is_kept = was_loose == state->is_loose ||
                       is_ever_positive(state->space, domain, lack, NULL) == isl_bool_false;
        i = is_kept ? i + 1 : 0;
    }
    if (has_rival) {
        hand_over(state, cone, rival);
    } else {
        cone.value = leading_part(state, cone.value);
        pieces_add(&state->cones, cone);
    }
}

static void add_parts(struct bounding *state)
{
    const struct space *space = state->space;
    struct processor processor = first_processor(space, sum_problem(state->sum)->listed);
    do {
        struct part part = {scratch_copy(space->ranges, space->range_count, space->range_count,
                                         sizeof *part.ranges),
                            .sum = sum_on_processor(space, sum_problem(state->sum), processor)};
        for (uint64_t rest = processor.axes; rest; rest &= rest - 1) {
            int axis = __builtin_ctzll(rest);
            part.ranges[axis] = (struct range){processor.point[axis], processor.point[axis]};
        }
        part.most_cells = FEW_CELLS + 10L * sum_terms(part.sum, 0)->term_count;
        state->parts = scratch_grow(state->parts, state->part_count, sizeof part);
        state->parts[state->part_count++] = part;
    } while (next_processor(space, &processor));
}

/* The rest is rounded up to the leading part's denominator, which keeps the formula short. */
static struct quasi with_rest(struct quasi leading, struct quasi rest)
{
    struct polynomial sum = leading.numerator;
    for (int i = 0; i < rest.numerator.count; i++) {
        struct monomial term = rest.numerator.monomials[i];
        term.coefficient =
            ceiling_quotient(times(term.coefficient, leading.denominator), rest.denominator);
        sum = polynomial_add(sum, polynomial_copy((struct polynomial){1, &term}));
    }
    return quasi_of(sum, leading.denominator);
}

bool maximum_bound(struct space *space, const struct sum *sum, long unit, struct pieces *pieces)
{
    struct bounding state = {space,
                             sum,
                             unit,
                             .grain = FINEST_GRAIN,
                             .rest = quasi_constant(number_of(0)),
                             .has_failed = space->size_count == 0};
    add_parts(&state);
    /* A proof stays true as the bound is raised only where no size is negative. */
    for (int i = 0; i < pieces->count; i++) {
        for (int axis = 0; axis < space->size_count; axis++)
            state.has_failed |= !plainly_implies(space, pieces->items[i].domain,
                                                 side_of(space, polynomial_symbol(1 + axis)));
        bound_cone(&state, pieces->items[i].domain, quasi_constant(number_of(0)));
    }
    for (int i = 0; i < state.cones.count; i++)
        state.cones.items[i].value = with_rest(state.cones.items[i].value, state.rest);
    *pieces = state.cones;
    for (int i = 0; i < state.part_count; i++)
        sum_free(state.parts[i].sum);
    return !state.has_failed;
}
