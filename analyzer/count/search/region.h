/*
 * A bounded convex set of integer points, held as constraints and as vertices. With the vertices
 * at hand the range of an affine form costs a few multiplications, and the search asks for little
 * else. Copying the struct makes an independent region.
 *
 * A region changes its coordinates as it loses dimensions, always keeping its integer points in
 * one-to-one correspondence. The forms that it tracks are rewritten along with it.
 */
#ifndef PARE_COUNT_SEARCH_REGION_H
#define PARE_COUNT_SEARCH_REGION_H

#include "count/search/number.h"

enum {
    MOST_COORDINATES = 16,
    MOST_FACETS = 64, /* a bit of a word each */
};

/* An affine form: the constant, then a coefficient for each coordinate. */
typedef const number *form;

struct vertex {
    const number *at; /* the denominator, then a numerator for each coordinate */
    uint64_t on;      /* the facets that it lies on */
};

struct region {
    int rank;
    int facet_count;
    const form *facets; /* each is at least 0 inside */
    int vertex_count;   /* 0 for an empty region */
    const struct vertex *vertices;
    int tracked_count;
    form *tracked;   /* shared with copies; some may be NULL */
    bool overflowed; /* it needed more than MOST_FACETS, and is empty for that reason alone */
};

number *form_new(int rank);
form form_coordinate(int rank, int axis);
/* factor * a + constant */
form form_scaled(int rank, form a, number factor, number constant);
/* The greatest common divisor of the coefficients, the constant aside. */
number form_content(int rank, form a);

/* A single point with no coordinates. */
struct region region_point(int tracked_count);

/* Adds a last coordinate that takes all values in the range. */
void region_extend(struct region *region, struct range range);

/* Keeps the points at which the form is at least 0. */
void region_cut(struct region *region, form a);

/* Keeps the points at which the form lies in the range. */
void region_confine(struct region *region, form a, struct range range);

/* Makes the form a coordinate. Its coefficients must have no common divisor. */
void region_align(struct region *region, form a);

/* Removes the dimensions in which the region is flat. Gives false if it is empty. */
bool region_settle(struct region *region);

/* Holds the form's values at all integer points. It is empty only if there are none. */
struct range region_range(const struct region *region, form a);

#endif
