/*
 * Affine constraints on integers, in machine words. Nearly all that is counted has small
 * coefficients, and what has not is left to barvinok. Rows live in the scratch arena.
 */
#ifndef PARE_COUNT_DIRECT_ROW_H
#define PARE_COUNT_DIRECT_ROW_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_COLUMNS = 64, /* a bit of a word each; column 0 has the constant */
    MOST_ROWS = 160,
};

#define LARGEST_ENTRY ((int64_t)1 << 60)

/* It says that its form is at least 0, or that it is 0. */
struct row {
    uint64_t used;    /* the columns after the first whose entries are not 0 */
    uint64_t sources; /* a note that `rows_may_hold` writes, even on a const row */
    bool is_equality;
    int64_t at[MOST_COLUMNS];
};

struct rows {
    int count;
    const struct row *items[MOST_ROWS];
};

static inline uint64_t column_bit(int column)
{
    return (uint64_t)1 << column;
}

static inline int first_column(uint64_t columns)
{
    return __builtin_ctzll(columns);
}

/* All that give a row give NULL if an entry gets too large, and take NULL for it. */

struct row *row_new(int64_t constant);
struct row *row_of_column(int column);
void row_set(struct row *row, int column, int64_t entry);

/* m * a + n * b + constant, as an inequality */
struct row *row_sum(int64_t m, const struct row *a, int64_t n, const struct row *b,
                    int64_t constant);

/* The inequality that holds where this one does not. */
struct row *row_opposite(const struct row *row);

/* The row less a multiple of `pivot`, so that it lacks the column. */
const struct row *row_without(const struct row *row, const struct row *pivot, int column);

/*
 * For two bounds on one side of a column, the row that holds where `a` is at least as tight as `b`.
 * Comparing them before they are rounded keeps floors out of the conditions.
 */
struct row *row_no_looser(const struct row *a, const struct row *b, int column);

/* The greatest common divisor of the entries in these columns. */
int64_t row_content(const struct row *row, uint64_t columns);

/* The one of these columns whose entry is the smallest but not 0; or 0. */
int row_least_column(const struct row *row, uint64_t columns);

/* NULL for an equality that no integers meet. */
const struct row *row_in_lowest_terms(const struct row *row);

/* 1 or -1 if, but for the constants, one is that multiple of the other; else 0. */
int row_parallel(const struct row *a, const struct row *b);

/* The greatest value that a parallel row on its other side leaves the row; INT64_MAX if none. */
int64_t slab_width(const struct rows *rows, const struct row *row);

enum addition {
    ROW_ADDED,
    ROW_CONTRADICTS,
    ROW_TOO_MUCH, /* it is NULL, or there is no room */
};

/* Adds a row in lowest terms. Parallel rows are merged, into an equality if they meet. */
enum addition rows_insert(struct rows *rows, const struct row *row);

/* The last row takes its place. */
const struct row *rows_remove(struct rows *rows, int which);

/* Moves the rows that have the column from `rows` to `taken`. */
void rows_take(struct rows *rows, int column, struct rows *taken);

/*
 * Gives false only if no integer point meets the rows and `more`, which may be NULL. It looks at
 * the rows that are tied to `columns`.
 */
bool rows_may_hold(const struct rows *rows, uint64_t columns, const struct row *more);

/* The same for the rows that are tied to `more`. */
bool rows_allow(const struct rows *rows, const struct row *more);

/*
 * Drops the inequalities that the other rows imply, of those that have an entry of at least that
 * size in one of the columns. Gives whether there were any.
 */
bool rows_drop_implied(struct rows *rows, uint64_t columns, int64_t size);

#endif
