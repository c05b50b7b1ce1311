/* The guard around barvinok's test of chambers. */
#include "count/count.h"

#include <barvinok/isl.h>
#include <cmocka.h>

/* The count at b = 0, t = -1 has a chamber of its own, which the free u makes unbounded. */
static void no_chamber_is_lost(void **state)
{
    (void)state;
    isl_ctx *ctx = count_context_new();
    isl_map *map =
        isl_map_read_from_str(ctx, "{ [b, t, u] -> [e, q] : 8 <= q <= 9 and -1 <= e <= 1 and "
                                   "7b - 4 <= 4e <= 7b + 1 and 4q <= 4e + t + 36 and q > t }");
    isl_set *at = isl_set_read_from_str(ctx, "{ [0, -1, 0] }");
    isl_val *count = isl_pw_qpolynomial_eval(isl_map_card(map), isl_set_sample_point(at));
    assert_int_equal(isl_val_get_num_si(count), 1);
    isl_val_free(count);
    isl_ctx_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_chamber_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
