/* The guard around isl's coalescing. */
#include <cmocka.h>
#include <isl/set.h>
#include <isl/union_set.h>

/* The bound must stay at 6, past the last odd number, for isl to go wrong. */
static isl_set *low_or_odd(isl_ctx *ctx)
{
    isl_set *odd = isl_set_read_from_str(ctx, "{ [i] : (i + 1) mod 2 = 0 }");
    odd = isl_set_intersect(odd, isl_set_read_from_str(ctx, "{ [i] : 0 < i <= 6 }"));
    return isl_set_union(isl_set_read_from_str(ctx, "{ [i] : 0 < i <= 2 }"), odd);
}

static void assert_points(isl_set *set, const char *text)
{
    isl_set *expected = isl_set_read_from_str(isl_set_get_ctx(set), text);
    assert_int_equal(isl_set_is_equal(set, expected), isl_bool_true);
    isl_set_free(expected);
    isl_set_free(set);
}

static void coalescing_adds_no_points(void **state)
{
    (void)state;
    isl_ctx *ctx = isl_ctx_alloc();
    assert_points(isl_set_coalesce(low_or_odd(ctx)), "{ [1]; [2]; [3]; [5] }");
    isl_union_set *through_isl = isl_union_set_coalesce(isl_union_set_from_set(low_or_odd(ctx)));
    assert_points(isl_set_from_union_set(through_isl), "{ [1]; [2]; [3]; [5] }");
    isl_ctx_free(ctx);
}

static void neighbours_are_still_joined(void **state)
{
    (void)state;
    isl_ctx *ctx = isl_ctx_alloc();
    isl_set *joined = isl_set_coalesce(isl_set_read_from_str(ctx, "{ [0:4]; [5:9] }"));
    assert_int_equal(isl_set_n_basic_set(joined), 1);
    assert_points(joined, "{ [0:9] }");
    isl_ctx_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coalescing_adds_no_points),
        cmocka_unit_test(neighbours_are_still_joined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
