#include "simulate/points.h"

#include <isl/ilp.h>
#include <isl/point.h>
#include <isl/val.h>
#include <stdlib.h>

struct tally {
    size_t count;
    size_t most;
};

/* The part of `set` whose coordinate `i` is within 2^doublings[i] of the centre's. */
static isl_set *window(isl_set *set, isl_point *centre, const int *doublings)
{
    isl_ctx *ctx = isl_set_get_ctx(set);
    isl_set *part = isl_set_copy(set);
    for (int i = 0; i < isl_set_dim(set, isl_dim_set); i++) {
        isl_val *middle = isl_point_get_coordinate_val(centre, isl_dim_set, i);
        isl_val *reach = isl_val_pow2(isl_val_int_from_si(ctx, doublings[i]));
        reach = isl_val_sub_ui(reach, 1);
        isl_val *least = isl_val_sub(isl_val_copy(middle), isl_val_copy(reach));
        part = isl_set_lower_bound_val(part, isl_dim_set, (unsigned)i, least);
        part = isl_set_upper_bound_val(part, isl_dim_set, (unsigned)i, isl_val_add(middle, reach));
    }
    return part;
}

/*
 * isl counts row by row and cannot be told to stop. So count in a window around one point, and
 * double one side at a time until it holds the whole piece or too many points.
 */
static size_t count_in_windows(isl_set *piece, size_t most)
{
    int rank = isl_set_dim(piece, isl_dim_set);
    int *doublings = allocate((size_t)rank, sizeof *doublings);
    isl_point *centre = isl_set_sample_point(isl_set_copy(piece));
    size_t count = 0;
    bool whole = isl_point_is_void(centre);
    for (int turn = 0; !whole && count <= most; turn++) {
        if (rank > 0)
            doublings[turn % rank]++;
        isl_set *part = window(piece, centre, doublings);
        isl_val *inside = checked(isl_set_count_val(part));
        count =
            isl_val_cmp_si(inside, (long)most) > 0 ? most + 1 : (size_t)isl_val_get_num_si(inside);
        whole = isl_set_is_subset(piece, part);
        isl_val_free(inside);
        isl_set_free(part);
    }
    isl_point_free(centre);
    free(doublings);
    return count;
}

static size_t count_set(__isl_take isl_set *set, size_t most);

/* Rows are short where there are many axes, so an axis that is free of the rest is a factor. */
static size_t count_piece(isl_set *piece, size_t most)
{
    unsigned rank = (unsigned)isl_set_dim(piece, isl_dim_set);
    for (unsigned i = 0; rank > 2 && i < rank; i++) {
        isl_set *axis = isl_set_eliminate(isl_set_copy(piece), isl_dim_set, 0, i);
        axis = isl_set_eliminate(axis, isl_dim_set, i + 1, rank - i - 1);
        isl_set *rest = isl_set_eliminate(isl_set_copy(piece), isl_dim_set, i, 1);
        isl_set *product = isl_set_intersect(isl_set_copy(axis), isl_set_copy(rest));
        bool is_free = isl_set_is_subset(product, piece) == isl_bool_true;
        isl_set_free(product);
        if (is_free) {
            axis = isl_set_project_out(axis, isl_dim_set, i + 1, rank - i - 1);
            size_t length = count_set(isl_set_project_out(axis, isl_dim_set, 0, i), most);
            rest = isl_set_project_out(rest, isl_dim_set, i, 1);
            return length * count_set(rest, length > 0 ? most / length : 0);
        }
        isl_set_free(axis);
        isl_set_free(rest);
    }
    return count_in_windows(piece, most);
}

static isl_stat add_piece(isl_basic_set *basic, void *user)
{
    struct tally *tally = user;
    isl_set *piece = isl_set_from_basic_set(basic);
    if (tally->count <= tally->most)
        tally->count += count_piece(piece, tally->most - tally->count);
    isl_set_free(piece);
    return isl_stat_ok;
}

static size_t count_set(isl_set *set, size_t most)
{
    isl_set *pieces = checked(isl_set_make_disjoint(isl_set_compute_divs(set)));
    struct tally tally = {.most = most};
    isl_set_foreach_basic_set(pieces, add_piece, &tally);
    isl_set_free(pieces);
    return tally.count > most ? most + 1 : tally.count;
}

size_t points_count(isl_set *set, const struct model *model, size_t most)
{
    return count_set(set_at_sizes(isl_set_copy(set), model), most);
}

static isl_stat add_point(isl_point *point, void *user)
{
    struct tuples *points = user;
    int64_t *coordinates = tuples_add(points);
    bool fits = true;
    for (int i = 0; i < points->width && fits; i++) {
        isl_val *value = checked(isl_point_get_coordinate_val(point, isl_dim_set, i));
        fits = isl_val_cmp_si(value, INT64_MIN) >= 0 && isl_val_cmp_si(value, INT64_MAX) <= 0;
        coordinates[i] = fits ? isl_val_get_num_si(value) : 0;
        isl_val_free(value);
    }
    isl_point_free(point);
    return fits ? isl_stat_ok : isl_stat_error;
}

bool points_list(isl_set *set, const struct model *model, struct tuples *points)
{
    isl_set *sized = checked(set_at_sizes(isl_set_copy(set), model));
    isl_stat listed = isl_set_foreach_point(sized, add_point, points);
    isl_set_free(sized);
    return listed == isl_stat_ok;
}
