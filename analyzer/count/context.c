/*
 * barvinok's settings, and a guard against one of its faults.
 *
 * barvinok 0.41 counts the points of each chamber, to drop those that have none. For an unbounded
 * chamber with an equality that count can be 0 by mistake, and the result then lacks a piece. The
 * two functions below take the place of barvinok's, and look for one point instead.
 */
#include "count/context.h"

#include "base/memory.h"

#include <barvinok/barvinok.h>
#include <barvinok/options.h>
#include <barvinok/sample.h>
#include <dlfcn.h>
#include <stdbool.h>

#define REPLACES __attribute__((visibility("default")))

/* libbarvinok exports this, but no installed header declares it. */
Polyhedron *reduce_domain(Polyhedron *chamber, int chambers, Vector *inner,
                          struct barvinok_options *options);

static bool is_testing_chamber;

REPLACES Polyhedron *reduce_domain(Polyhedron *chamber, int chambers, Vector *inner,
                                   struct barvinok_options *options)
{
    static Polyhedron *(*original)(Polyhedron *, int, Vector *, struct barvinok_options *);
    if (!original)
        *(void **)&original = checked(dlsym(RTLD_NEXT, "reduce_domain"));
    is_testing_chamber = true;
    Polyhedron *reduced = original(chamber, chambers, inner, options);
    is_testing_chamber = false;
    return reduced;
}

static bool has_point(Polyhedron *polyhedron, struct barvinok_options *options)
{
    POL_ENSURE_VERTICES(polyhedron);
    for (unsigned i = 0; i < polyhedron->NbRays; i++) {
        if (mpz_cmp_ui(polyhedron->Ray[i][1 + polyhedron->Dimension], 1) == 0)
            return true; /* a vertex with the denominator 1 */
    }
    Vector *point = Polyhedron_Sample(polyhedron, options);
    bool found = point != NULL;
    if (point)
        Vector_Free(point);
    return found;
}

REPLACES void barvinok_count_with_options(Polyhedron *P, Value *result,
                                          struct barvinok_options *options)
{
    static void (*original)(Polyhedron *, Value *, struct barvinok_options *);
    if (!original)
        *(void **)&original = checked(dlsym(RTLD_NEXT, "barvinok_count_with_options"));
    if (is_testing_chamber)
        mpz_set_ui(*result, has_point(P, options));
    else
        original(P, result, options);
}

isl_ctx *count_context_new(void)
{
    struct barvinok_options *options = checked(barvinok_options_new_with_defaults());
    /* PolyLib's own way takes three times as long where there are many chambers. */
    options->chambers = BV_CHAMBERS_ISL;
    return checked(isl_ctx_alloc_with_options(&barvinok_options_args, options));
}
