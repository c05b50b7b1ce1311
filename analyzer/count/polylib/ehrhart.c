#include "count/polylib/ehrhart.h"

#include "count/polylib/convert.h"

#include <isl/space.h>
#include <isl/val_gmp.h>
#include <stdbool.h>

/* Interpolation lists the points of some instances, and needs one for each residue. */
enum {
    LARGEST_COEFFICIENT = 8,
    LARGEST_CONSTANT = 1000,
};

static bool is_small(const Polyhedron *polytope)
{
    for (unsigned i = 0; i < polytope->NbConstraints; i++) {
        for (unsigned j = 0; j <= polytope->Dimension; j++) {
            unsigned long limit = j < polytope->Dimension ? LARGEST_COEFFICIENT : LARGEST_CONSTANT;
            if (mpz_cmpabs_ui(polytope->Constraint[i][1 + j], limit) > 0)
                return false;
        }
    }
    return true;
}

/* floor((x - shift) / period) */
static isl_aff *periods_since(isl_space *space, int axis, int shift, int period)
{
    isl_aff *x = isl_aff_set_coefficient_si(isl_aff_zero_on_domain_space(isl_space_copy(space)),
                                            isl_dim_in, axis, 1);
    return isl_aff_floor(
        isl_aff_scale_down_ui(isl_aff_add_constant_si(x, -shift), (unsigned)period));
}

/* What the node's `nth` entry is multiplied by: a power of x, or 1 just where x has that residue.
 */
static isl_qpolynomial *basis(const enode *node, int nth, isl_space *space)
{
    int axis = node->pos - 1;
    if (node->type == polynomial)
        return isl_qpolynomial_pow(
            isl_qpolynomial_var_on_domain(isl_space_copy(space), isl_dim_set, (unsigned)axis),
            (unsigned)nth);
    return isl_qpolynomial_from_aff(isl_aff_sub(periods_since(space, axis, nth, node->size),
                                                periods_since(space, axis, nth + 1, node->size)));
}

static isl_qpolynomial *value_of(evalue *value, isl_space *space)
{
    if (mpz_sgn(value->d) != 0)
        return isl_qpolynomial_val_on_domain(
            isl_space_copy(space),
            isl_val_from_gmp(isl_space_get_ctx(space), value->x.n, value->d));
    enode *node = value->x.p;
    evalue *entries = node->arr;
    isl_qpolynomial *sum = isl_qpolynomial_zero_on_domain(isl_space_copy(space));
    for (int i = 0; i < node->size; i++)
        sum = isl_qpolynomial_add(
            sum, isl_qpolynomial_mul(value_of(&entries[i], space), basis(node, i, space)));
    return sum;
}

/* PolyLib's chambers share their borders, where the first one counts. */
static isl_pw_qpolynomial *function_of(Enumeration *chambers, isl_space *space)
{
    isl_pw_qpolynomial *count =
        isl_pw_qpolynomial_from_qpolynomial(isl_qpolynomial_zero_on_domain(isl_space_copy(space)));
    isl_set *left = isl_set_universe(isl_space_copy(space));
    for (Enumeration *chamber = chambers; chamber; chamber = chamber->next) {
        for (Polyhedron *part = chamber->ValidityDomain; part; part = part->next) {
            isl_set *domain = isl_set_from_basic_set(
                set_of_constraints(part->Constraint, part->NbConstraints, isl_space_copy(space)));
            domain = isl_set_intersect(domain, isl_set_copy(left));
            left = isl_set_subtract(left, isl_set_copy(domain));
            count = isl_pw_qpolynomial_add_disjoint(
                count, isl_pw_qpolynomial_alloc(domain, value_of(&chamber->EP, space)));
        }
    }
    isl_set_free(left);
    isl_space_free(space);
    return count;
}

isl_pw_qpolynomial *ehrhart_count(isl_basic_map *map)
{
    Polyhedron *polytope = polyhedron_of(map);
    isl_pw_qpolynomial *count = NULL;
    if (is_small(polytope)) {
        Polyhedron *anywhere = Universe_Polyhedron((unsigned)isl_basic_map_dim(map, isl_dim_in));
        Enumeration *chambers = Polyhedron_Enumerate(polytope, anywhere, MOST_RAYS, NULL);
        count = function_of(chambers, isl_space_domain(isl_basic_map_get_space(map)));
        Enumeration_Free(chambers);
        Polyhedron_Free(anywhere);
    }
    Polyhedron_Free(polytope);
    return count;
}
