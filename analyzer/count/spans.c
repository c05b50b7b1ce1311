/*
 * A moment is after the start of a span if the two agree up to some coordinate, and the moment's is
 * greater there. With the same for the end, that gives convex cases that do not overlap. Most are
 * empty, which mostly shows at their first coordinates.
 */
#include "count/spans.h"

#include "count/images.h"

#include <isl/space.h>

enum {
    FROM,
    UNTIL,
    END_COUNT,
    TIED = -1
};

typedef isl_basic_map *ordering(isl_basic_map *, enum isl_dim_type, int, enum isl_dim_type, int);

struct walk {
    struct sum *sum;
    isl_basic_map *piece; /* { [parameters, p] -> [V, from, until] } */
    int time_rank;
    enum span_edge edges[END_COUNT];
    int levels[END_COUNT]; /* the coordinate that decides each comparison, or TIED so far */
};

/* The position of a coordinate of one end among the piece's outputs. */
static int output_of(const struct walk *walk, int end, int level)
{
    return isl_basic_map_dim(walk->piece, isl_dim_out) - (END_COUNT - end) * walk->time_rank +
           level;
}

/* By how much the coordinate that decides must differ. */
static int least_gap(const struct walk *walk, int end, int level)
{
    return level < walk->time_rank - 1 || walk->edges[end] == EDGE_OPEN;
}

/* { [parameters, p, t] -> [V] } in the present case. */
static isl_basic_map *case_map(const void *context)
{
    const struct walk *walk = context;
    int first = isl_basic_map_dim(walk->piece, isl_dim_in);
    isl_basic_map *map = isl_basic_map_add_dims(isl_basic_map_copy(walk->piece), isl_dim_in,
                                                (unsigned)walk->time_rank);
    for (int end = FROM; end < END_COUNT; end++) {
        for (int level = 0; walk->edges[end] != EDGE_NONE && level <= walk->levels[end]; level++) {
            int output = output_of(walk, end, level);
            ordering *order = level < walk->levels[end]     ? isl_basic_map_equate
                              : least_gap(walk, end, level) ? isl_basic_map_order_gt
                                                            : isl_basic_map_order_ge;
            map = end == FROM ? order(map, isl_dim_in, first + level, isl_dim_out, output)
                              : order(map, isl_dim_out, output, isl_dim_in, first + level);
        }
    }
    return isl_basic_map_project_out(map, isl_dim_out, (unsigned)output_of(walk, FROM, 0),
                                     END_COUNT * (unsigned)walk->time_rank);
}

static void visit(struct walk *walk, const struct system *system, int level, int end);

/* Goes on with the case that this coordinate decides the comparison, or that it is tied. */
static void compare_at(struct walk *walk, const struct system *system, int level, int end,
                       bool decides)
{
    struct arena mark = scratch_mark();
    struct system *own = system_copy(system);
    if (!own->has_failed) {
        int way = end == FROM ? 1 : -1;
        struct row *gap = row_sum(way, row_of_column(1 + own->rank - walk->time_rank + level), -way,
                                  own->tracked[end * walk->time_rank + level],
                                  decides ? -least_gap(walk, end, level) : 0);
        if (gap)
            gap->is_equality = !decides;
        own->is_empty = !rows_allow(&own->rows, gap);
        system_add(own, gap);
        system_settle(own);
    }
    walk->levels[end] = decides ? level : TIED;
    if (!own->is_empty)
        visit(walk, own, level + end, end == FROM ? UNTIL : FROM);
    walk->levels[end] = TIED;
    scratch_rewind(mark);
}

static void visit(struct walk *walk, const struct system *system, int level, int end)
{
    if (level == walk->time_rank) {
        walk->sum =
            count_system(walk->sum, system, isl_basic_map_get_ctx(walk->piece), case_map, walk);
    } else if (walk->edges[end] == EDGE_NONE || walk->levels[end] != TIED) {
        visit(walk, system, level + end, end == FROM ? UNTIL : FROM);
    } else {
        compare_at(walk, system, level, end, true);
        if (level < walk->time_rank - 1)
            compare_at(walk, system, level, end, false);
    }
}

static isl_stat count_piece(isl_basic_map *piece, void *user)
{
    struct walk *walk = user;
    walk->piece = piece;
    struct arena mark = scratch_mark();
    struct system system;
    system_read(&system, piece, walk->time_rank);
    if (!system.has_failed) {
        system.tracked_count = END_COUNT * walk->time_rank;
        system.tracked = scratch_allocate(system.tracked_count, sizeof(struct row *));
        for (int i = 0; i < system.tracked_count; i++)
            system.tracked[i] = row_of_column(1 + system.rank + output_of(walk, FROM, i));
    }
    system_settle(&system);
    if (!system.is_empty)
        visit(walk, &system, 0, FROM);
    scratch_rewind(mark);
    isl_basic_map_free(piece);
    return walk->sum ? isl_stat_ok : isl_stat_error;
}

struct sum *count_spans(struct sum *sum, isl_map *ends, isl_pw_multi_aff *starts,
                        enum span_edge from, enum span_edge until)
{
    struct walk walk = {sum, NULL, isl_map_dim(ends, isl_dim_out) / 2, {from, until}, {TIED, TIED}};
    ends = isl_map_curry(isl_map_reverse(isl_map_range_reverse(isl_map_reverse(ends))));
    if (images_foreach(ends, starts, count_piece, &walk) == isl_stat_ok)
        return walk.sum;
    sum_free(walk.sum);
    return NULL;
}
