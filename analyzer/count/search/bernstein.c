#include "count/search/bernstein.h"

#include "base/effort.h"

#include <math.h>

enum {
    MOST_VERTICES = 48,
    MOST_USED = 32, /* symbols */
    MOST_COEFFICIENTS = 400,
};

/* Far above what some thousand roundings can lose, as a share of the sizes of all operands. */
static const double ROUNDING = 0x1p-36;

/* The polynomial over its own symbols, of which the first is the constant 1. */
struct local_form {
    struct polynomial polynomial;
    int count;
    int symbols[MOST_USED];
    struct estimate estimates[MOST_USED];
    double radii[MOST_USED];             /* how far a floor may be from its middle */
    double matrix[MOST_USED][MOST_USED]; /* symmetric; it means nothing at a higher degree */
};

/* The symbols' middles at a vertex, and the same with all their parts taken as positive. */
struct corner {
    double values[MOST_USED];
    double sizes[MOST_USED];
};

/* The same in integers, for where large terms cancel. Each is found when it is first needed. */
struct exact_corner {
    const number *values; /* over the first, which is that of the constant 1 */
    const number *slopes; /* twice the matrix times those */
};

/* Gives -1 if there are too many. */
static int position_of(struct local_form *q, struct estimates *estimates, int symbol)
{
    int at = 0;
    while (at < q->count && q->symbols[at] != symbol)
        at++;
    if (at < q->count || at == MOST_USED)
        return at < q->count ? at : -1;
    struct estimate estimate = estimate_affine(
        estimates, symbol ? polynomial_symbol(symbol) : polynomial_constant(number_of(1)));
    q->symbols[q->count++] = symbol;
    q->estimates[at] = estimate;
    q->radii[at] = number_roughly(estimate.error) / number_roughly(estimate.scale) / 2;
    for (int i = 0; i <= at; i++)
        q->matrix[i][at] = q->matrix[at][i] = 0;
    return at;
}

static bool read_form(struct local_form *q, struct estimates *estimates, struct polynomial p)
{
    q->polynomial = p;
    q->count = 0;
    position_of(q, estimates, 0);
    for (const struct monomial *term = p.monomials; term < p.monomials + p.count; term++) {
        int at[MOST_FACTORS] = {0};
        for (int k = 0; k < MOST_FACTORS && term->factors[k]; k++) {
            if ((at[k] = position_of(q, estimates, term->factors[k])) < 0)
                return false;
        }
        q->matrix[at[0]][at[1]] += number_roughly(term->coefficient) / 2;
        q->matrix[at[1]][at[0]] += number_roughly(term->coefficient) / 2;
    }
    return true;
}

static bool matters(const struct local_form *q, const struct factor *factor)
{
    bool is_used = false;
    for (int s = 0; s < q->count; s++) {
        for (int i = 0; i < factor->shape.rank; i++)
            is_used |= !number_is(q->estimates[s].affine[1 + factor->axes[i]], 0);
    }
    return is_used;
}

static void add_vertex(struct corner *corner, const struct local_form *q,
                       const struct factor *factor, const number *at)
{
    for (int i = 0; i < factor->shape.rank; i++) {
        double coordinate = number_roughly(at[1 + i]) / number_roughly(at[0]);
        for (int s = 0; s < q->count; s++) {
            double part = coordinate * number_roughly(q->estimates[s].affine[1 + factor->axes[i]]) /
                          number_roughly(q->estimates[s].scale);
            corner->values[s] += part;
            corner->sizes[s] += fabs(part);
        }
    }
}

/* Gives their number, or 0 if there are too many. */
static int find_corners(const struct local_form *q, const struct region *region,
                        struct corner *corners)
{
    for (int s = 0; s < q->count; s++) {
        double constant =
            number_roughly(q->estimates[s].affine[0]) / number_roughly(q->estimates[s].scale);
        corners[0].values[s] = constant + q->radii[s];
        corners[0].sizes[s] = fabs(constant) + 2 * q->radii[s];
    }
    int count = 1;
    for (int f = 0; f < region->factor_count; f++) {
        const struct factor *factor = &region->factors[f];
        if (!matters(q, factor))
            continue;
        if (factor->shape.vertex_count > MOST_VERTICES / count)
            return 0;
        for (int i = count * factor->shape.vertex_count; i-- > 0;) {
            corners[i] = corners[i % count];
            add_vertex(&corners[i], q, factor, factor->shape.vertices[i / count].at);
        }
        count *= factor->shape.vertex_count;
    }
    return count;
}

static double dot(int count, const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The matrix times the corner. Gives half of what the floors' errors can add there. */
static double slopes_at(const struct local_form *q, const struct corner *corner,
                        struct corner *slopes)
{
    double added = 0;
    for (int s = 0; s < q->count; s++) {
        slopes->values[s] = dot(q->count, q->matrix[s], corner->values);
        slopes->sizes[s] = 0;
        double own = 0;
        for (int t = 0; t < q->count; t++) {
            slopes->sizes[s] += fabs(q->matrix[s][t]) * corner->sizes[t];
            own += fabs(q->matrix[s][t]) * q->radii[t];
        }
        added += q->radii[s] * (fabs(slopes->values[s]) + ROUNDING * slopes->sizes[s] + own / 2);
    }
    return added;
}

/* The vertex of one of `find_corners`, in the factors that matter. */
static const number *vertex_of(const struct local_form *q, const struct region *region, int corner)
{
    number *vertex = form_new(region->rank);
    vertex[0] = number_of(1);
    for (int f = 0; f < region->factor_count; f++) {
        const struct factor *factor = &region->factors[f];
        if (!matters(q, factor))
            continue;
        const number *at = factor->shape.vertices[corner % factor->shape.vertex_count].at;
        corner /= factor->shape.vertex_count;
        number before = vertex[0];
        for (int i = 0; i <= region->rank; i++)
            vertex[i] = times(vertex[i], at[0]);
        for (int i = 0; i < factor->shape.rank; i++)
            vertex[1 + factor->axes[i]] = times(at[1 + i], before);
    }
    return vertex;
}

static struct exact_corner exact_corner(struct local_form *q, struct estimates *estimates,
                                        int corner)
{
    const number *vertex = vertex_of(q, estimates->region, corner);
    number scale = number_of(1);
    for (int s = 0; s < q->count; s++)
        scale = common_multiple(scale, q->estimates[s].scale);
    number *values = scratch_allocate(q->count, sizeof *values);
    for (int s = 0; s < q->count; s++) {
        struct estimate own = q->estimates[s];
        number low = form_value(estimates->region->rank, own.affine, vertex);
        values[s] = times(plus(plus(low, low), times(own.error, vertex[0])),
                          floor_quotient(scale, own.scale));
    }
    number *slopes = scratch_allocate(q->count, sizeof *slopes);
    for (int k = 0; k < q->polynomial.count; k++) {
        const struct monomial *term = &q->polynomial.monomials[k];
        int i = position_of(q, estimates, term->factors[0]);
        int j = position_of(q, estimates, term->factors[1]);
        slopes[i] = plus(slopes[i], times(term->coefficient, values[j]));
        slopes[j] = plus(slopes[j], times(term->coefficient, values[i]));
    }
    return (struct exact_corner){values, slopes};
}

struct pair {
    uint8_t corners[2];
};

/* The polar form at a pair of corners, rounded only at the end. */
static double exact_polar(struct local_form *q, struct estimates *estimates,
                          struct exact_corner *known, struct pair pair)
{
    for (int i = 0; i < 2; i++) {
        if (!known[pair.corners[i]].values)
            known[pair.corners[i]] = exact_corner(q, estimates, pair.corners[i]);
    }
    struct exact_corner a = known[pair.corners[0]];
    struct exact_corner b = known[pair.corners[1]];
    number sum = number_of(0);
    for (int s = 0; s < q->count; s++)
        sum = plus(sum, times(a.slopes[s], b.values[s]));
    return number_roughly(sum) / number_roughly(a.values[0]) / number_roughly(b.values[0]) / 2;
}

/* Whether the polar form, with what the floors add, is below `most` at each of the pairs. */
static bool are_below(struct local_form *q, struct estimates *estimates, const struct pair *pairs,
                      int count, const double *added, double most)
{
    struct exact_corner known[MOST_VERTICES] = {0};
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        double polar = exact_polar(q, estimates, known, *pair);
        double more = added[pair->corners[0]] + added[pair->corners[1]];
        if (!(polar + more + ROUNDING * (fabs(polar) + more) < most))
            return false;
    }
    return true;
}

static bool is_quadratic_below(struct local_form *q, struct estimates *estimates,
                               const struct corner *corners, int count, number limit)
{
    double added[MOST_VERTICES];
    struct pair unclear[MOST_VERTICES * (MOST_VERTICES + 1) / 2];
    int unclear_count = 0;
    double most = number_roughly(limit);
    most -= ROUNDING * fabs(most);
    for (int i = 0; i < count; i++) {
        struct corner slopes;
        added[i] = slopes_at(q, &corners[i], &slopes);
        for (int j = 0; j <= i; j++) {
            double bound = dot(q->count, slopes.values, corners[j].values) + added[i] + added[j];
            double doubt = ROUNDING * dot(q->count, slopes.sizes, corners[j].sizes);
            if (!(bound - doubt < most))
                return false;
            if (!(bound + doubt < most))
                unclear[unclear_count++] = (struct pair){{(uint8_t)i, (uint8_t)j}};
        }
    }
    return unclear_count == 0 || are_below(q, estimates, unclear, unclear_count, added, most);
}

/* Symbol 1 becomes a vertex's denominator, which fills each monomial up to the degree. */
static struct polynomial homogeneous(struct polynomial p)
{
    struct polynomial all = {0};
    int degree = polynomial_degree(p);
    for (const struct monomial *term = p.monomials; term < p.monomials + p.count; term++) {
        struct monomial own = *term;
        for (int k = 0; k < degree; k++)
            own.factors[k]++;
        all = polynomial_add(all, (struct polynomial){1, scratch_copy(&own, 1, 1, sizeof own)});
    }
    return all;
}

/* Whether the polar form of a homogeneous polynomial is above 0 at any choice of the corners. */
static bool has_positive_polar(struct polynomial p, int rank, const number *const *corners,
                               int count)
{
    if (polynomial_degree(p) == 0)
        return p.count > 0 && sign(p.monomials[0].coefficient) > 0;
    bool has = false;
    for (int last = 0; last < count && !has; last++) {
        struct arena mark = scratch_mark();
        has = has_positive_polar(polynomial_slope(p, corners[last], rank), rank, corners, last + 1);
        scratch_rewind(mark);
    }
    return has;
}

static bool is_higher_form_below(struct local_form *q, struct estimates *estimates, int count,
                                 number limit)
{
    if (estimate_open_floor(estimates, q->polynomial))
        return false;
    struct polynomial excess = polynomial_add(estimate_exactly(estimates, q->polynomial),
                                              polynomial_constant(minus(number_of(1), limit)));
    long coefficients = 1;
    for (int k = 1; k <= polynomial_degree(excess); k++)
        coefficients = coefficients * (count + k - 1) / k;
    if (coefficients > MOST_COEFFICIENTS)
        return false;
    const number *vertices[MOST_VERTICES];
    for (int corner = 0; corner < count; corner++)
        vertices[corner] = vertex_of(q, estimates->region, corner);
    return !has_positive_polar(homogeneous(excess), 1 + estimates->region->rank, vertices, count);
}

bool is_plainly_below(struct estimates *estimates, struct polynomial p, number limit)
{
    struct local_form q;
    struct corner corners[MOST_VERTICES];
    int count = read_form(&q, estimates, p) ? find_corners(&q, estimates->region, corners) : 0;
    effort_spend((uint64_t)count * (uint64_t)q.count);
    return count > 0 &&
           (polynomial_degree(p) <= 2 ? is_quadratic_below(&q, estimates, corners, count, limit)
                                      : is_higher_form_below(&q, estimates, count, limit));
}
