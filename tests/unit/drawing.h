/* Seeded numbers, and isl's objects from the text that a test draws with them. */
#ifndef PARE_TESTS_UNIT_DRAWING_H
#define PARE_TESTS_UNIT_DRAWING_H

#include "base/memory.h"

#include <isl/map.h>
#include <isl/polynomial.h>
#include <stdlib.h>

static uint32_t seed;

static inline int between(int low, int high)
{
    seed = seed * 1664525U + 1013904223U;
    return low + (int)((seed >> 8) % (uint32_t)(high - low + 1));
}

static inline isl_map *written_map(isl_ctx *ctx, struct string_buffer *buffer)
{
    char *text = string_buffer_close(buffer);
    isl_map *map = isl_map_read_from_str(ctx, text);
    free(text);
    return map;
}

static inline isl_pw_qpolynomial *written_function(isl_ctx *ctx, struct string_buffer *buffer)
{
    char *text = string_buffer_close(buffer);
    isl_pw_qpolynomial *function = isl_pw_qpolynomial_read_from_str(ctx, text);
    free(text);
    return function;
}

#endif
