#include "count/formula/bound.h"

#include "base/effort.h"
#include "count/formula/leading.h"
#include "count/formula/lower_terms.h"
#include "count/formula/processors.h"
#include "count/formula/relax.h"

#include <limits.h>
#include <math.h>

enum {
    MOST_ROUNDS = 100, /* on one cone */
    MOST_CONES = 200,
    FEW_CELLS = 400, /* of a proof, and 10 for each term of the sum */
};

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
    bool is_loose;       /* leading parts are raised a little from now on */
    struct lower_terms lower;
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
    return with_lower_terms(leading_part(state, cone.value), &state->lower);
}

/* It is for searches, which add no symbols. */
static struct space space_of(const struct bounding *state, const struct part *part)
{
    struct space space = *state->space;
    space.ranges = part->ranges;
    return space;
}

/* A proof with little to spare has to take the floors' residues one by one. */
static void loosen(struct bounding *state, struct part *part, struct piece cone)
{
    state->has_failed |= (part->most_cells *= 8) > INT_MAX;
    if (!part->is_relaxed && state->lower.degree > 0) {
        struct space space = space_of(state, part);
        struct sum *relaxed = sum_relaxed(&space, sum_terms(part->sum, 0), state->lower.degree);
        sum_free(part->sum);
        *part = (struct part){part->ranges, relaxed, true, part->most_cells};
        if (state->is_loose)
            return;
    }
    state->is_loose = true;
    lower_terms_widen(&state->lower, cone.value, state->unit);
}

static struct quasi sum_at(const struct part *part, const number *point)
{
    const struct problem *terms = sum_terms(part->sum, 0);
    return quasi_of(polynomial_constant(problem_value(terms, point)), terms->denominator);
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

static void bound_cone(struct bounding *state, struct domain domain, struct quasi value);

/* Gives the rival its part of the cone, and bounds each part anew. */
static void split_cone(struct bounding *state, struct piece cone, struct piece rival)
{
    struct piece narrow = rival;
    if (narrow_to_greater(state->space, cone, &narrow))
        rival = narrow;
    else
        rival.value = above_both(cone.value, rival.value);
    lower_terms_expect(&state->lower, state->space, rival);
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
    while (degree-- > 0)
        factor.numerator = polynomial_multiply(factor.numerator, polynomial_symbol(1));
    *rival = (struct piece){cone.domain, factor, point};
    return true;
}

/*
 * For a point at which the sum is above the bound. Gives true if that needs a rival, which is a
 * higher leading part, and else raises the lower terms. One size has only one ratio.
 */
static bool cover_point(struct bounding *state, const struct part *part, struct piece cone,
                        const number *point, struct piece *rival)
{
    bool has_ratios = state->space->size_count > 1;
    if (has_ratios && find_rival_near(state->space, state->sum, cone, point, 0x1p-6, rival))
        return true;
    struct quasi missing = quasi_minus(sum_at(part, point), bound_on(state, cone));
    if (lower_terms_raise(&state->lower, state->space, cone.value, point,
                          quasi_roughly_at(&state->space->symbols, missing, point)))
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
            loosen(state, part, cone);
        else if (cover_point(state, part, cone, point, rival))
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
        split_cone(state, cone, rival);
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

bool maximum_bound(struct space *space, const struct sum *sum, long unit, struct pieces *pieces)
{
    struct bounding state = {space, sum, unit, .lower = lower_terms_new(),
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
        state.cones.items[i].value = with_rounded_terms(state.cones.items[i].value, &state.lower);
    *pieces = state.cones;
    for (int i = 0; i < state.part_count; i++)
        sum_free(state.parts[i].sum);
    return !state.has_failed;
}
