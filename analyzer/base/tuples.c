#include "base/tuples.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A vector of no numbers still takes room, so that each has an address. */
static size_t stride(const struct tuples *tuples)
{
    return tuples->width > 0 ? (size_t)tuples->width : 1;
}

static size_t tuple_bytes(const struct tuples *tuples)
{
    return stride(tuples) * sizeof *tuples->numbers;
}

int64_t *tuple_at(const struct tuples *tuples, size_t position)
{
    return tuples->numbers + position * stride(tuples);
}

int tuple_compare(const int64_t *a, const int64_t *b, int width)
{
    for (int i = 0; i < width; i++) {
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    }
    return 0;
}

int64_t *tuples_add(struct tuples *tuples)
{
    tuples->numbers = grow(tuples->numbers, tuples->count, tuple_bytes(tuples));
    return memset(tuple_at(tuples, tuples->count++), 0, tuple_bytes(tuples));
}

static int compare_for_sort(const void *a, const void *b, void *width)
{
    return tuple_compare(a, b, *(const int *)width);
}

struct tuples tuples_sorted(const struct tuples *tuples)
{
    size_t bytes = tuple_bytes(tuples);
    struct tuples sorted = {tuples->width, 0, allocate(tuples->count, bytes)};
    if (tuples->count == 0)
        return sorted;
    memcpy(sorted.numbers, tuples->numbers, tuples->count * bytes);
    qsort_r(sorted.numbers, tuples->count, bytes, compare_for_sort, &sorted.width);
    sorted.count = 1;
    for (size_t i = 1; i < tuples->count; i++) {
        const int64_t *next = tuple_at(&sorted, i);
        if (tuple_compare(tuple_at(&sorted, sorted.count - 1), next, sorted.width) != 0)
            memmove(tuple_at(&sorted, sorted.count++), next, bytes);
    }
    sorted.numbers = resize(sorted.numbers, sorted.count, bytes);
    return sorted;
}

bool tuples_find(const struct tuples *tuples, const int64_t *wanted, size_t *position)
{
    size_t low = 0;
    for (size_t high = tuples->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tuple_compare(tuple_at(tuples, middle), wanted, tuples->width) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *position = low;
    return low < tuples->count && tuple_compare(tuple_at(tuples, low), wanted, tuples->width) == 0;
}

void tuples_free(struct tuples *tuples)
{
    free(tuples->numbers);
    *tuples = (struct tuples){.width = tuples->width};
}
