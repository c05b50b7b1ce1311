/* Counts, and the search for a sum's maximum, against a visit to every point. */
#include "base/effort.h"
#include "base/memory.h"
#include "count/count.h"
#include "drawing.h"

#include <cmocka.h>
#include <isl/point.h>
#include <isl/space.h>
#include <stdlib.h>

enum {
    TRIALS = 150
};

static void print_affine(FILE *out, int rank)
{
    fprintf(out, "(%d", between(-6, 12));
    for (int i = 0; i < rank; i++)
        fprintf(out, " + %d*x%d", between(-2, 2), i);
    if (between(0, 3) == 0) {
        fprintf(out, " + floor((%d", between(0, 5));
        for (int i = 0; i < rank; i++)
            fprintf(out, " + %d*x%d", between(-3, 3), i);
        fprintf(out, ")/%d)", between(2, 7));
    }
    fputc(')', out);
}

static isl_pw_qpolynomial *random_term(isl_ctx *ctx, int rank)
{
    struct string_buffer buffer;
    FILE *out = string_buffer_open(&buffer);
    fprintf(out, "{ [%.*s] -> ", 3 * rank - 1, "x0,x1,x2");
    for (int factors = between(1, 3); factors > 0; factors--) {
        print_affine(out, rank);
        fputs(factors > 1 ? " * " : " : ", out);
    }
    for (int conditions = between(1, 3); conditions > 0; conditions--) {
        print_affine(out, rank);
        fputs(between(0, 7) ? " >= 0" : " = 0", out);
        fputs(conditions > 1 ? " and " : " }", out);
    }
    return written_function(ctx, &buffer);
}

static long visit_all(isl_pw_qpolynomial *sum, int rank, int reach)
{
    isl_ctx *ctx = isl_pw_qpolynomial_get_ctx(sum);
    int side = 2 * reach + 1;
    int points = rank == 1 ? side : rank == 2 ? side * side : side * side * side;
    long best = 0;
    for (int point = 0; point < points; point++) {
        isl_val_list *at = isl_val_list_alloc(ctx, rank);
        for (int i = 0, rest = point; i < rank; i++, rest /= side)
            at = isl_val_list_add(at, isl_val_int_from_si(ctx, rest % side - reach));
        isl_val *value = isl_pw_qpolynomial_eval(
            isl_pw_qpolynomial_copy(sum), point_at(isl_pw_qpolynomial_get_domain_space(sum), at));
        best = isl_val_get_num_si(value) > best ? isl_val_get_num_si(value) : best;
        isl_val_free(value);
        isl_val_list_free(at);
    }
    return best;
}

static void check_maximum(struct sum *sum, struct box box, const char *expected)
{
    isl_val_list *at = NULL;
    isl_val *found = sum_maximum(sum, box, &at);
    char *digits = isl_val_to_str(found);
    assert_non_null(digits);
    assert_string_equal(digits, expected);
    assert_int_equal(sum_exceeds_zero(sum, box, 0, NULL), isl_val_is_pos(found));
    if (isl_val_is_pos(found)) {
        isl_val *witnessed = sum_value(sum, at);
        assert_int_equal(isl_val_eq(witnessed, found), isl_bool_true);
        isl_val_free(witnessed);
    }
    free(digits);
    isl_val_free(found);
    isl_val_list_free(at);
    sum_free(sum);
    box_free(box);
}

static void random_sums_have_the_maximum_of_their_points(void **state)
{
    (void)state;
    static const int reaches[] = {0, 150, 12, 4};
    isl_ctx *ctx = isl_ctx_alloc();
    for (int trial = 0; trial < TRIALS; trial++) {
        seed = (uint32_t)trial * 7919U;
        int rank = between(1, 3);
        struct sum *sum = sum_new();
        isl_pw_qpolynomial *whole = NULL;
        for (int terms = between(1, 4); terms > 0; terms--) {
            isl_pw_qpolynomial *term = random_term(ctx, rank);
            sum = sum_add_function(sum, isl_pw_qpolynomial_copy(term));
            whole = whole ? isl_pw_qpolynomial_add(whole, term) : term;
        }
        struct box box = {isl_val_list_alloc(ctx, rank), isl_val_list_alloc(ctx, rank)};
        for (int i = 0; i < rank; i++) {
            box.low = isl_val_list_add(box.low, isl_val_int_from_si(ctx, -reaches[rank]));
            box.high = isl_val_list_add(box.high, isl_val_int_from_si(ctx, reaches[rank]));
        }
        char *expected = format("%ld", visit_all(whole, rank, reaches[rank]));
        check_maximum(sum, box, expected);
        free(expected);
        isl_pw_qpolynomial_free(whole);
    }
    isl_ctx_free(ctx);
}

static void print_cyclic_floor(FILE *out, int period)
{
    fprintf(out, "floor((%d*x0 + %d*x1 + x2 + %d)/%d)", between(-2, 2), between(-2, 2),
            between(0, 9), period * between(1, 3));
}

/* As under a cyclic fold: a hump along the time x2, with ripples that depend on the processor. */
static isl_pw_qpolynomial *random_hump(isl_ctx *ctx, int period)
{
    struct string_buffer buffer;
    FILE *out = string_buffer_open(&buffer);
    fputs("{ [x0, x1, x2] -> ", out);
    print_cyclic_floor(out, period);
    fprintf(out, " * (%d - %d*x2 + %d*x0) + %d*", between(300, 900), between(1, 2), between(-9, 9),
            between(-20, 20));
    print_cyclic_floor(out, period);
    fprintf(out, " : x2 + %d*", period * between(0, 1));
    print_cyclic_floor(out, period);
    fprintf(out, between(0, 1) ? " >= %d }" : " <= 2 * %d }", between(50, 300));
    return written_function(ctx, &buffer);
}

static void humps_with_long_periods_have_the_maximum_of_their_points(void **state)
{
    (void)state;
    enum {
        SIDE = 9,
        STEPS = 400
    };
    isl_ctx *ctx = isl_ctx_alloc();
    for (int trial = 0; trial < (getenv("PARE_SWEEP") ? 4 * TRIALS : TRIALS / 6); trial++) {
        seed = (uint32_t)trial * 7919U;
        struct sum *sum = sum_new();
        for (int period = between(3, 12), terms = between(1, 4); terms > 0; terms--)
            sum = sum_add_function(sum, random_hump(ctx, period));
        isl_val *best = isl_val_zero(ctx);
        for (int point = 0; point < SIDE * SIDE * STEPS; point++) {
            isl_val_list *at = isl_val_list_from_val(isl_val_int_from_si(ctx, point % SIDE));
            at = isl_val_list_add(at, isl_val_int_from_si(ctx, point / SIDE % SIDE));
            at = isl_val_list_add(at, isl_val_int_from_si(ctx, point / SIDE / SIDE));
            best = isl_val_max(best, sum_value(sum, at));
            isl_val_list_free(at);
        }
        char *expected = isl_val_to_str(best);
        const char *box = "{ [x0, x1, x2] : 0 <= x0, x1 < 9 and 0 <= x2 < 400 }";
        check_maximum(sum, box_around(isl_set_read_from_str(ctx, box)), expected);
        free(expected);
        isl_val_free(best);
    }
    isl_ctx_free(ctx);
}

/* The second function's first piece excludes the first function, and its second does not. */
static void functions_that_partly_exclude_each_other_add_up(void **state)
{
    (void)state;
    static const char *const functions[] = {"{ [x] -> 4 : x >= 5 }",
                                            "{ [x] -> 5 : x <= 4; [x] -> 3 : 7 <= x <= 8 }",
                                            "{ [x] -> 1 : x <= 4 }"};
    isl_ctx *ctx = isl_ctx_alloc();
    struct sum *sum = sum_new();
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        sum = sum_add_function(sum, isl_pw_qpolynomial_read_from_str(ctx, functions[i]));
    check_maximum(sum, box_around(isl_set_read_from_str(ctx, "{ [x] : 0 <= x <= 9 }")), "7");
    isl_ctx_free(ctx);
}

static void a_maximum_past_128_bits_is_exact(void **state)
{
    (void)state;
    isl_ctx *ctx = isl_ctx_alloc();
    /* x y z with x + y + z = 3 * 10^15 is greatest where all three are equal. */
    const char *product = "{ [x, y] -> x * y * (3000000000000000 - x - y) }";
    const char *square = "{ [x, y] : 0 <= x, y <= 3000000000000000 }";
    check_maximum(sum_add_function(sum_new(), isl_pw_qpolynomial_read_from_str(ctx, product)),
                  box_around(isl_set_read_from_str(ctx, square)),
                  "1000000000000000000000000000000000000000000000");
    isl_ctx_free(ctx);
}

/* { [x0, x1] -> [x2, ...] } within a box, with a few planes and strides through it. */
static isl_map *random_map(isl_ctx *ctx)
{
    struct string_buffer buffer;
    FILE *out = string_buffer_open(&buffer);
    int rank = between(3, 5);
    fprintf(out, "{ [x0, x1] -> [%.*s] : ", 3 * (rank - 2) - 1, "x2,x3,x4");
    for (int i = 2; i < rank; i++)
        fprintf(out, "%d <= x%d <= %d + %d*x%d and ", between(-3, 0), i, between(2, 6),
                between(0, 2), between(0, i - 1));
    for (int conditions = between(1, 2); conditions > 0; conditions--) {
        print_affine(out, rank);
        fputs(between(0, 4) ? " >= 0" : between(0, 1) ? " = 0" : " mod 3 = 1", out);
        fputs(conditions > 1 ? " and " : " }", out);
    }
    return written_map(ctx, &buffer);
}

static double points_at(isl_map *map, isl_val_list *at)
{
    isl_point *point = point_at(isl_space_domain(isl_map_get_space(map)), at);
    isl_set *image = isl_set_apply(isl_set_from_point(point), isl_map_copy(map));
    isl_val *listed = isl_set_count_val(image);
    double points = isl_val_get_d(listed);
    isl_val_free(listed);
    isl_set_free(image);
    return points;
}

static double sum_at(const struct sum *sum, isl_val_list *at)
{
    isl_val *counted = sum_value(sum, at);
    assert_non_null(counted);
    double value = isl_val_get_d(counted);
    isl_val_free(counted);
    return value;
}

static isl_val_list *random_point(isl_ctx *ctx, int low, int high)
{
    isl_val_list *at = isl_val_list_alloc(ctx, 2);
    for (int i = 0; i < 2; i++)
        at = isl_val_list_add(at, isl_val_int_from_si(ctx, between(low, high)));
    return at;
}

static void random_maps_have_the_counts_of_their_images(void **state)
{
    (void)state;
    isl_ctx *ctx = count_context_new();
    for (int trial = 0; trial < TRIALS; trial++) {
        seed = (uint32_t)trial * 7919U;
        isl_map *map = random_map(ctx);
        struct sum *sum = count_images(sum_new(), isl_map_copy(map));
        for (int sample = 0; sample < 6; sample++) {
            isl_val_list *at = random_point(ctx, -3, 6);
            assert_true(sum_at(sum, at) == points_at(map, at));
            isl_val_list_free(at);
        }
        sum_free(sum);
        isl_map_free(map);
    }
    isl_ctx_free(ctx);
}

/* A polygon that grows with x0 and x1, with holes and slabs of long periods. */
static isl_map *random_holes(isl_ctx *ctx)
{
    struct string_buffer buffer;
    FILE *out = string_buffer_open(&buffer);
    fprintf(out, "{ [x0,x1] -> [i,j] : 0 <= i <= x0 and 0 <= j <= x1 + %d*i and %d*i + %d*j <= 3x0",
            between(0, 2), between(-2, 3), between(1, 3));
    for (int holes = between(1, 2); holes > 0; holes--) {
        fprintf(out, " and floor((%d*i + %d*j + %d*x1)/%d) mod %d = 1", between(0, 2),
                between(1, 2), between(0, 1), between(1, 3), between(2, 6));
    }
    fputs(" }", out);
    return written_map(ctx, &buffer);
}

static void volumes_are_never_below_a_count_and_close_to_a_large_one(void **state)
{
    (void)state;
    isl_ctx *ctx = count_context_new();
    for (int trial = 0; trial < TRIALS / 3; trial++) {
        seed = (uint32_t)trial * 7919U;
        isl_map *map = random_holes(ctx);
        struct sum *above = count_images(sum_counted(COUNT_FROM_ABOVE), isl_map_copy(map));
        for (int sample = 0; sample < 6; sample++) {
            isl_val_list *at = random_point(ctx, -2, 10 * sample);
            assert_true(sum_at(above, at) >= points_at(map, at));
            isl_val_list_free(at);
        }
        struct sum *exact = count_images(sum_new(), map);
        isl_val_list *at = random_point(ctx, 1000000, 2000000);
        assert_true(sum_at(above, at) >= sum_at(exact, at));
        assert_true(sum_at(above, at) <= 1.01 * sum_at(exact, at));
        isl_val_list_free(at);
        sum_free(exact);
        sum_free(above);
    }
    isl_ctx_free(ctx);
}

int main(void)
{
    effort_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sums_have_the_maximum_of_their_points),
        cmocka_unit_test(random_maps_have_the_counts_of_their_images),
        cmocka_unit_test(volumes_are_never_below_a_count_and_close_to_a_large_one),
        cmocka_unit_test(humps_with_long_periods_have_the_maximum_of_their_points),
        cmocka_unit_test(functions_that_partly_exclude_each_other_add_up),
        cmocka_unit_test(a_maximum_past_128_bits_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
