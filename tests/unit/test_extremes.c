/* Lexicographic extremes of random relations with strides and floors, against each point's. */
#include "base/memory.h"
#include "count/extremes.h"
#include "drawing.h"

#include <cmocka.h>
#include <isl/point.h>
#include <isl/set.h>
#include <stdlib.h>

enum {
    TRIALS = 150,
    SIDE = 5,
};

static void print_affine(FILE *out)
{
    static const char *const names[] = {"n", "x", "i", "j", "k"};
    fprintf(out, "(%d", between(-2, 5));
    for (int terms = between(1, 3); terms > 0; terms--)
        fprintf(out, " + %d*%s", between(0, 3) ? 2 * between(0, 1) - 1 : between(-3, 3),
                names[between(0, 4)]);
    fputc(')', out);
}

static void print_term(FILE *out)
{
    int shape = between(0, 5);
    fputs(shape == 0 ? "floor(" : "(", out);
    print_affine(out);
    fprintf(out, shape == 0 ? "/%d)" : shape == 1 ? " mod %d)" : ")", between(2, 4));
}

static isl_map *random_relation(isl_ctx *ctx)
{
    struct string_buffer buffer;
    FILE *out = string_buffer_open(&buffer);
    fputs("[n] -> { ", out);
    for (int pieces = between(1, 3); pieces > 0; pieces--) {
        fputs("[x] -> [s, t] : exists i, j, k : 0 <= i, j, k <= 4 and s = ", out);
        print_term(out);
        fputs(" and t = ", out);
        print_term(out);
        for (int conditions = between(1, 3); conditions > 0; conditions--) {
            fputs(" and ", out);
            print_term(out);
            fputs(between(0, 2) ? " >= 1" : " = 1", out);
        }
        fputs(pieces > 1 ? "; " : " }", out);
    }
    return written_map(ctx, &buffer);
}

static isl_set *image_at(isl_map *map, int point)
{
    map = isl_map_fix_si(isl_map_copy(map), isl_dim_param, 0, point / SIDE - 1);
    return isl_map_range(isl_map_fix_si(map, isl_dim_in, 0, point % SIDE - 1));
}

static void extremes_are_those_of_each_point(void **state)
{
    (void)state;
    isl_ctx *ctx = isl_ctx_alloc();
    int trials = getenv("PARE_SWEEP") ? 30 * TRIALS : TRIALS;
    for (int trial = 0; trial < trials; trial++) {
        seed = (uint32_t)trial;
        isl_map *relation = random_relation(ctx);
        isl_map *extreme = (trial % 2 ? greatest_images : least_images)(isl_map_copy(relation));
        for (int point = 0; point < SIDE * SIDE; point++) {
            isl_set *expected =
                (trial % 2 ? isl_set_lexmax : isl_set_lexmin)(image_at(relation, point));
            isl_set *found = image_at(extreme, point);
            assert_int_equal(isl_set_is_equal(found, expected), isl_bool_true);
            isl_set_free(found);
            isl_set_free(expected);
        }
        isl_map_free(extreme);
        isl_map_free(relation);
    }
    isl_ctx_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(extremes_are_those_of_each_point)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
