/* The double description method, with the combinatorial test for edges. */
#include "count/search/region.h"

#include "base/effort.h"

number *form_new(int rank)
{
    return scratch_allocate(rank + 1, sizeof(number));
}

form form_coordinate(int rank, int axis)
{
    number *result = form_new(rank);
    result[1 + axis] = number_of(1);
    return result;
}

form form_scaled(int rank, form a, number factor, number constant)
{
    number *result = form_new(rank);
    for (int i = 0; i <= rank; i++)
        result[i] = times(a[i], factor);
    result[0] = plus(result[0], constant);
    return result;
}

number form_content(int rank, form a)
{
    number content = number_of(0);
    for (int i = 1; i <= rank && !number_is(content, 1); i++)
        content = common_divisor(a[i], content);
    return content;
}

static form form_divided(int rank, form a, number divisor)
{
    if (compare(divisor, number_of(1)) <= 0)
        return a;
    number *result = form_new(rank);
    for (int i = 0; i <= rank; i++)
        result[i] = floor_quotient(a[i], divisor);
    return result;
}

static number dot(int rank, form a, const number *at)
{
    number sum = number_of(0);
    for (int i = 0; i <= rank; i++) {
        if (!number_is(a[i], 0))
            sum = plus(sum, times(a[i], at[i]));
    }
    return sum;
}

static uint64_t bit(int facet)
{
    return (uint64_t)1 << facet;
}

struct region region_point(int tracked_count)
{
    struct vertex *vertex = scratch_allocate(1, sizeof *vertex);
    vertex->at = form_scaled(0, form_new(0), number_of(0), number_of(1));
    return (struct region){.vertex_count = 1,
                           .vertices = vertex,
                           .tracked_count = tracked_count,
                           .tracked = scratch_allocate(tracked_count, sizeof(form))};
}

struct range region_range(const struct region *region, form a)
{
    struct range range = {number_of(1), number_of(0)};
    for (int i = 0; i < region->vertex_count; i++) {
        const number *at = region->vertices[i].at;
        number low = dot(region->rank, a, at);
        number high = low;
        if (!number_is(at[0], 1)) {
            high = floor_quotient(high, at[0]);
            low = ceiling_quotient(low, at[0]);
        }
        range.low = i ? lesser(range.low, low) : low;
        range.high = i ? greater(range.high, high) : high;
    }
    effort_spend(1 + (uint64_t)region->vertex_count / 2);
    return range;
}

static bool has_room(struct region *region, int facets)
{
    if (region->facet_count + facets <= MOST_FACETS)
        return true;
    region->overflowed = true;
    region->vertex_count = 0;
    return false;
}

/* Copies the forms, with room for more, and with a coefficient of 0 for one more coordinate. */
static form *widened(const form *forms, int count, int capacity, int rank)
{
    form *result = scratch_allocate(capacity, sizeof *result);
    for (int i = 0; i < count; i++)
        result[i] = forms[i] ? scratch_copy(forms[i], rank + 1, rank + 2, sizeof(number)) : NULL;
    return result;
}

void region_extend(struct region *region, struct range range)
{
    if (!has_room(region, 2))
        return;
    int rank = region->rank++;
    int first = region->facet_count;
    form *facets = widened(region->facets, first, first + 2, rank);
    form axis = form_coordinate(rank + 1, rank);
    facets[first] = form_scaled(rank + 1, axis, number_of(1), negated(range.low));
    facets[first + 1] = form_scaled(rank + 1, axis, number_of(-1), range.high);
    region->facets = facets;
    region->facet_count += 2;
    region->tracked = widened(region->tracked, region->tracked_count, region->tracked_count, rank);

    int ends = compare(range.low, range.high) == 0 ? 1 : 2;
    struct vertex *vertices = scratch_allocate(ends * region->vertex_count, sizeof *vertices);
    for (int i = 0; i < ends * region->vertex_count; i++) {
        const struct vertex *old = &region->vertices[i / ends];
        number *at = scratch_copy(old->at, rank + 1, rank + 2, sizeof(number));
        at[rank + 1] = times(at[0], i % ends ? range.high : range.low);
        uint64_t on = ends == 1 ? bit(first) | bit(first + 1) : bit(first + i % 2);
        vertices[i] = (struct vertex){at, old->on | on};
    }
    region->vertices = vertices;
    region->vertex_count *= ends;
}

static bool is_edge(const struct region *region, int a, int b)
{
    uint64_t shared = region->vertices[a].on & region->vertices[b].on;
    uint64_t spare = shared;
    for (int needed = region->rank - 1; needed > 0; needed--, spare &= spare - 1) {
        if (!spare)
            return false;
    }
    for (int i = 0; i < region->vertex_count; i++) {
        if ((region->vertices[i].on & shared) == shared && i != a && i != b)
            return false;
    }
    return true;
}

/* Where the edge from `inside` to `outside` crosses the plane from which they have these heights.
 */
static const number *crossing(int rank, const number *inside, number above, const number *outside,
                              number below)
{
    number *at = form_new(rank);
    for (int i = 0; i <= rank; i++)
        at[i] = minus(times(above, outside[i]), times(below, inside[i]));
    number divisor = at[0];
    for (int i = 1; i <= rank && !number_is(divisor, 1); i++)
        divisor = common_divisor(at[i], divisor);
    return form_divided(rank, at, divisor);
}

/* The facets that every vertex on all of `facets` lies on. */
static uint64_t implied_by(const struct region *region, uint64_t facets)
{
    uint64_t common = UINT64_MAX;
    for (int i = 0; i < region->vertex_count; i++) {
        if ((region->vertices[i].on & facets) == facets)
            common &= region->vertices[i].on;
    }
    return common;
}

static void keep_facets(struct region *region, uint64_t kept)
{
    form *facets = scratch_allocate(region->facet_count, sizeof *facets);
    struct vertex *vertices = scratch_allocate(region->vertex_count, sizeof *vertices);
    int count = 0;
    for (int facet = 0; facet < region->facet_count; facet++) {
        if (!(kept & bit(facet)))
            continue;
        for (int i = 0; i < region->vertex_count; i++)
            vertices[i].on |= (region->vertices[i].on >> facet & 1) << count;
        facets[count++] = region->facets[facet];
    }
    for (int i = 0; i < region->vertex_count; i++)
        vertices[i].at = region->vertices[i].at;
    region->facets = facets;
    region->facet_count = count;
    region->vertices = vertices;
}

/* A constraint is redundant if another, which is not an equality, touches all that it touches. */
static void drop_redundant(struct region *region)
{
    uint64_t all = region->facet_count ? UINT64_MAX >> (MOST_FACETS - region->facet_count) : 0;
    uint64_t equalities = implied_by(region, 0);
    uint64_t kept = all;
    for (int facet = 0; facet < region->facet_count; facet++) {
        uint64_t implied = implied_by(region, bit(facet));
        bool untouched = implied == UINT64_MAX;
        if (untouched || (implied & kept & ~equalities & ~bit(facet)))
            kept &= ~bit(facet);
    }
    if (kept != all)
        keep_facets(region, kept);
}

static void append_vertex(struct vertex **vertices, int *count, struct vertex vertex)
{
    if (*count >= 16 && (*count & (*count - 1)) == 0)
        *vertices = scratch_copy(*vertices, *count, 2 * *count, sizeof **vertices);
    (*vertices)[(*count)++] = vertex;
}

/* Replaces the vertices below the new last facet by those where edges cross it. */
static void clip_vertices(struct region *region, const number *heights, const int *sides)
{
    uint64_t facet = bit(region->facet_count - 1);
    struct vertex *vertices = scratch_allocate(16, sizeof *vertices);
    int count = 0;
    for (int a = 0; a < region->vertex_count; a++) {
        const struct vertex *inside = &region->vertices[a];
        if (sides[a] >= 0)
            append_vertex(&vertices, &count,
                          (struct vertex){inside->at, inside->on | (sides[a] ? 0 : facet)});
        for (int b = 0; sides[a] > 0 && b < region->vertex_count; b++) {
            if (sides[b] >= 0 || !is_edge(region, a, b))
                continue;
            const struct vertex *outside = &region->vertices[b];
            const number *at =
                crossing(region->rank, inside->at, heights[a], outside->at, heights[b]);
            append_vertex(&vertices, &count,
                          (struct vertex){at, (inside->on & outside->on) | facet});
        }
        effort_spend(2 + (uint64_t)region->vertex_count / 32);
    }
    region->vertices = vertices;
    region->vertex_count = count;
}

void region_cut(struct region *region, form a)
{
    if (region->vertex_count == 0)
        return;
    a = form_divided(region->rank, a, form_content(region->rank, a));
    number *heights = scratch_allocate(region->vertex_count, sizeof *heights);
    int *sides = scratch_allocate(region->vertex_count, sizeof *sides);
    bool cuts = false;
    for (int i = 0; i < region->vertex_count; i++) {
        heights[i] = dot(region->rank, a, region->vertices[i].at);
        sides[i] = sign(heights[i]);
        cuts |= sides[i] < 0;
    }
    if (!cuts || !has_room(region, 1))
        return;
    form *facets =
        scratch_copy(region->facets, region->facet_count, region->facet_count + 1, sizeof *facets);
    facets[region->facet_count++] = a;
    region->facets = facets;
    clip_vertices(region, heights, sides);
    if (region->vertex_count > 0)
        drop_redundant(region);
}

void region_confine(struct region *region, form a, struct range range)
{
    region_cut(region, form_scaled(region->rank, a, number_of(1), negated(range.low)));
    region_cut(region, form_scaled(region->rank, a, number_of(-1), range.high));
}

/* The form after the coordinate in `column` is replaced by itself plus `shift`. */
static form sheared(int rank, form a, int column, form shift)
{
    if (!a || number_is(a[column], 0))
        return a;
    number *result = form_new(rank);
    for (int i = 0; i <= rank; i++)
        result[i] = plus(a[i], times(a[column], shift[i]));
    return result;
}

static form *all_sheared(int rank, const form *forms, int count, int column, form shift)
{
    form *result = scratch_allocate(count, sizeof *result);
    for (int i = 0; i < count; i++)
        result[i] = sheared(rank, forms[i], column, shift);
    return result;
}

static void shear(struct region *region, int column, form shift)
{
    int rank = region->rank;
    region->facets = all_sheared(rank, region->facets, region->facet_count, column, shift);
    region->tracked = all_sheared(rank, region->tracked, region->tracked_count, column, shift);
    struct vertex *vertices = scratch_allocate(region->vertex_count, sizeof *vertices);
    for (int i = 0; i < region->vertex_count; i++) {
        number *at = scratch_copy(region->vertices[i].at, rank + 1, rank + 1, sizeof *at);
        at[column] = minus(at[column], dot(rank, shift, at));
        vertices[i] = (struct vertex){at, region->vertices[i].on};
    }
    region->vertices = vertices;
}

/* The column of the least coefficient. Among equals the widest goes, as narrow ones are cheap. */
static int pivot_column(const struct region *region, form a)
{
    int best = 0;
    for (int i = 1; i <= region->rank; i++) {
        if (number_is(a[i], 0))
            continue;
        int order = best ? compare(magnitude(a[i]), magnitude(a[best])) : -1;
        if (order == 0) {
            struct range old = region_range(region, form_coordinate(region->rank, best - 1));
            struct range own = region_range(region, form_coordinate(region->rank, i - 1));
            order = compare(range_width(old), range_width(own));
        }
        if (order < 0)
            best = i;
    }
    return best;
}

/* Euclid's algorithm on the coefficients. Gives the column that the form ends up in. */
static int align(struct region *region, form a)
{
    for (;;) {
        int column = pivot_column(region, a);
        number size = magnitude(a[column]);
        number *shift = form_new(region->rank);
        for (int i = 0; i <= region->rank; i++) {
            if (i != column)
                shift[i] = times(nearest_quotient(a[i], size), number_of(-sign(a[column])));
        }
        shear(region, column, shift);
        if (number_is(size, 1))
            return column;
        a = sheared(region->rank, a, column, shift);
    }
}

void region_align(struct region *region, form a)
{
    align(region, a);
}

static const number *without_column(int rank, const number *row, int column)
{
    if (!row || column == rank)
        return row;
    number *result = scratch_copy(row, rank, rank, sizeof *result);
    result[column] = row[rank];
    return result;
}

/* Removes a coordinate that is 0 everywhere. The last one takes its place. */
static void drop_column(struct region *region, int column)
{
    int rank = region->rank--;
    form *facets = scratch_allocate(region->facet_count, sizeof *facets);
    form *tracked = scratch_allocate(region->tracked_count, sizeof *tracked);
    struct vertex *vertices = scratch_allocate(region->vertex_count, sizeof *vertices);
    for (int i = 0; i < region->facet_count; i++)
        facets[i] = without_column(rank, region->facets[i], column);
    for (int i = 0; i < region->tracked_count; i++)
        tracked[i] = without_column(rank, region->tracked[i], column);
    for (int i = 0; i < region->vertex_count; i++)
        vertices[i] = (struct vertex){without_column(rank, region->vertices[i].at, column),
                                      region->vertices[i].on};
    region->facets = facets;
    region->tracked = tracked;
    region->vertices = vertices;
}

/* With a coordinate gone, a facet may have no coefficients left, or ones with a common divisor. */
static void tighten_facets(struct region *region)
{
    int count = region->facet_count;
    const form *loose = region->facets;
    form *facets = scratch_allocate(count, sizeof *facets);
    form *tighter = scratch_allocate(count, sizeof *tighter);
    uint64_t kept = 0;
    for (int i = 0; i < count; i++) {
        number content = form_content(region->rank, loose[i]);
        kept |= number_is(content, 0) ? 0 : bit(i);
        facets[i] = form_divided(region->rank, loose[i], content);
        if (facets[i] != loose[i] && compare(times(facets[i][0], content), loose[i][0]) != 0) {
            tighter[i] = facets[i];
            facets[i] = loose[i];
        }
    }
    region->facets = facets;
    keep_facets(region, kept);
    for (int i = 0; i < count; i++) {
        if (tighter[i])
            region_cut(region, tighter[i]);
    }
}

bool region_settle(struct region *region)
{
    while (region->vertex_count > 0 && region->rank > 0) {
        uint64_t equalities = implied_by(region, 0);
        if (!equalities)
            break;
        drop_column(region, align(region, region->facets[__builtin_ctzll(equalities)]));
        tighten_facets(region);
    }
    return region->vertex_count > 0;
}
