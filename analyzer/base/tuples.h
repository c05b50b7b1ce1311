/* A list of integer vectors of one length, such as elements, times or processors. */
#ifndef PARE_BASE_TUPLES_H
#define PARE_BASE_TUPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from `{.width = length}`, which may be 0. */
struct tuples {
    int width;
    size_t count;
    int64_t *numbers;
};

int64_t *tuple_at(const struct tuples *tuples, size_t position);

/* Lexicographic, with the result of strcmp. */
int tuple_compare(const int64_t *a, const int64_t *b, int width);

/* Adds a vector of zeros and gives it. Earlier ones may move. */
int64_t *tuples_add(struct tuples *tuples);

/* Gives the distinct vectors in lexicographic order. Nothing may be added to the result. */
struct tuples tuples_sorted(const struct tuples *tuples);

/* Looks in sorted tuples. `*position` becomes the number of those that are less than `wanted`. */
bool tuples_find(const struct tuples *tuples, const int64_t *wanted, size_t *position);

void tuples_free(struct tuples *tuples);

#endif
