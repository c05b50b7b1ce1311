#include "count/polylib/convert.h"

#include "base/memory.h"

#include <isl/mat.h>
#include <isl/space.h>
#include <isl/val.h>
#include <isl/val_gmp.h>

/* In PolyLib's rows, a first 0 means an equality and 1 an inequality. */
static void copy_rows(Value **rows, isl_mat *from, int mark)
{
    for (int i = 0; i < isl_mat_rows(from); i++) {
        mpz_set_si(rows[i][0], mark);
        for (int j = 0; j < isl_mat_cols(from); j++) {
            isl_val *entry = isl_mat_get_element_val(from, i, j);
            isl_val_get_num_gmp(entry, rows[i][1 + j]);
            isl_val_free(entry);
        }
    }
    isl_mat_free(from);
}

Polyhedron *polyhedron_of(isl_basic_map *map)
{
    isl_mat *equalities = checked(isl_basic_map_equalities_matrix(
        map, isl_dim_out, isl_dim_div, isl_dim_param, isl_dim_in, isl_dim_cst));
    isl_mat *inequalities = checked(isl_basic_map_inequalities_matrix(
        map, isl_dim_out, isl_dim_div, isl_dim_param, isl_dim_in, isl_dim_cst));
    int first = isl_mat_rows(equalities);
    Matrix *rows = checked(Matrix_Alloc((unsigned)(first + isl_mat_rows(inequalities)),
                                        1 + (unsigned)isl_mat_cols(equalities)));
    copy_rows(rows->p, equalities, 0);
    copy_rows(rows->p + first, inequalities, 1);
    Polyhedron *polyhedron = checked(Constraints2Polyhedron(rows, MOST_RAYS));
    Matrix_Free(rows);
    return polyhedron;
}

isl_aff *aff_of_row(Value *row, isl_space *space)
{
    isl_ctx *ctx = isl_space_get_ctx(space);
    int parameters = isl_space_dim(space, isl_dim_param);
    int rank = parameters + isl_space_dim(space, isl_dim_set);
    isl_aff *aff = isl_aff_val_on_domain_space(space, isl_val_int_from_gmp(ctx, row[rank]));
    for (int i = 0; i < rank; i++)
        aff = isl_aff_set_coefficient_val(aff, i < parameters ? isl_dim_param : isl_dim_in,
                                          i < parameters ? i : i - parameters,
                                          isl_val_int_from_gmp(ctx, row[i]));
    return aff;
}

isl_basic_set *set_of_constraints(Value **rows, unsigned count, isl_space *space)
{
    isl_basic_set *set = isl_basic_set_universe(isl_space_copy(space));
    for (unsigned i = 0; i < count; i++) {
        isl_aff *aff = aff_of_row(rows[i] + 1, isl_space_copy(space));
        isl_aff *zero = isl_aff_zero_on_domain_space(isl_space_copy(space));
        set = isl_basic_set_intersect(set, mpz_sgn(rows[i][0]) ? isl_aff_ge_basic_set(aff, zero)
                                                               : isl_aff_eq_basic_set(aff, zero));
    }
    isl_space_free(space);
    return set;
}
