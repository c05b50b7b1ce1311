/* The cross-check must tell a wrong count from a right one. */
#include "count/polylib/audit.h"

#include <cmocka.h>

static void audit_halves(isl_ctx *ctx, const char *claim)
{
    isl_basic_map *halves = isl_basic_map_read_from_str(ctx, "{ [n] -> [k] : 0 <= 2k <= n }");
    isl_pw_qpolynomial *count = isl_pw_qpolynomial_read_from_str(ctx, claim);
    audit_count(halves, count);
    isl_pw_qpolynomial_free(count);
    isl_basic_map_free(halves);
}

static void a_wrong_count_is_refuted(void **state)
{
    (void)state;
    isl_ctx *ctx = isl_ctx_alloc();
    audit_start(&(struct limits){
        .seconds = 600, .deadline = seconds_now() + 600, .memory = 1ULL << 32, .jobs = 1});
    audit_halves(ctx, "{ [n] -> floor(n/2) + 1 : n >= 0 }");
    assert_int_equal(audit_findings(FINDING_CONFIRMED), 1);
    assert_int_equal(audit_findings(FINDING_REFUTED), 0);
    audit_halves(ctx, "{ [n] -> floor((n + 1)/2) + 1 : n >= 0 }");
    assert_int_equal(audit_findings(FINDING_CONFIRMED), 1);
    assert_int_equal(audit_findings(FINDING_REFUTED), 1);
    isl_ctx_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_wrong_count_is_refuted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
