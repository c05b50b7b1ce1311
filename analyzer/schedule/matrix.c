#include "schedule/matrix.h"

#include "schedule/rows.h"

#include <isl/val.h>
#include <stdlib.h>

int64_t small_number(isl_val *value, bool *is_huge)
{
    bool is_small = isl_val_is_int(value) == isl_bool_true &&
                    isl_val_cmp_si(value, MOST_ROW_NUMBER) <= 0 &&
                    isl_val_cmp_si(value, -MOST_ROW_NUMBER) >= 0;
    int64_t number = is_small ? isl_val_get_num_si(value) : 0;
    *is_huge |= !is_small;
    isl_val_free(value);
    return number;
}

struct tuples matrix_read(isl_mat *matrix, bool *is_huge)
{
    struct tuples rows = {.width = isl_mat_cols(checked(matrix))};
    for (int i = 0; i < isl_mat_rows(matrix); i++) {
        int64_t *row = tuples_add(&rows);
        for (int j = 0; j < rows.width; j++)
            row[j] = small_number(isl_mat_get_element_val(matrix, i, j), is_huge);
    }
    isl_mat_free(matrix);
    return rows;
}

isl_mat *matrix_of(isl_ctx *ctx, const struct tuples *rows)
{
    isl_mat *matrix = isl_mat_alloc(ctx, (unsigned)rows->count, (unsigned)rows->width);
    for (int i = 0; i < (int)rows->count; i++) {
        const int64_t *row = tuple_at(rows, (size_t)i);
        for (int j = 0; j < rows->width; j++)
            matrix = llabs(row[j]) <= MOST_ROW_NUMBER
                         ? isl_mat_set_element_si(matrix, i, j, (int)row[j])
                         : isl_mat_set_element_val(matrix, i, j, isl_val_int_from_si(ctx, row[j]));
    }
    return matrix;
}

int matrix_rank(isl_ctx *ctx, const struct tuples *rows)
{
    isl_mat *matrix = matrix_of(ctx, rows);
    int rank = isl_mat_rank(matrix);
    isl_mat_free(matrix);
    return rank;
}
