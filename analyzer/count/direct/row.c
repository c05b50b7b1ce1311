#include "count/direct/row.h"

#include "base/effort.h"
#include "count/search/number.h"

#include <stdlib.h>

struct row *row_new(int64_t constant)
{
    struct row *row = scratch_allocate(1, sizeof *row);
    row->at[0] = constant;
    return row;
}

void row_set(struct row *row, int column, int64_t entry)
{
    row->at[column] = entry;
    row->used &= ~column_bit(column);
    row->used |= column && entry ? column_bit(column) : 0;
}

struct row *row_of_column(int column)
{
    struct row *row = row_new(0);
    row_set(row, column, 1);
    return row;
}

struct row *row_sum(int64_t m, const struct row *a, int64_t n, const struct row *b,
                    int64_t constant)
{
    if (!a || !b)
        return NULL;
    struct row *sum = row_new(0);
    for (uint64_t rest = a->used | b->used | 1; rest; rest &= rest - 1) {
        int column = first_column(rest);
        wide entry = (wide)m * a->at[column] + (wide)n * b->at[column] + (column ? 0 : constant);
        if (entry > LARGEST_ENTRY || entry < -LARGEST_ENTRY)
            return NULL;
        row_set(sum, column, (int64_t)entry);
    }
    return sum;
}

struct row *row_opposite(const struct row *row)
{
    return row_sum(-1, row, 0, row, -1);
}

const struct row *row_without(const struct row *row, const struct row *pivot, int column)
{
    if (!row || row->at[column] == 0)
        return row;
    int64_t factor = pivot->at[column] > 0 ? -row->at[column] : row->at[column];
    struct row *rest = row_sum(llabs(pivot->at[column]), row, factor, pivot, 0);
    if (rest)
        rest->is_equality = row->is_equality;
    return rest;
}

struct row *row_no_looser(const struct row *a, const struct row *b, int column)
{
    return row_sum(llabs(a->at[column]), b, -llabs(b->at[column]), a, 0);
}

int64_t row_content(const struct row *row, uint64_t columns)
{
    int64_t content = 0;
    for (columns &= row->used; columns && content != 1; columns &= columns - 1) {
        for (int64_t other = llabs(row->at[first_column(columns)]); other != 0;) {
            int64_t rest = content ? content % other : 0;
            content = other;
            other = rest;
        }
    }
    return content;
}

int row_least_column(const struct row *row, uint64_t columns)
{
    int best = 0;
    for (uint64_t rest = row->used & columns; rest; rest &= rest - 1) {
        int column = first_column(rest);
        best = !best || llabs(row->at[column]) <= llabs(row->at[best]) ? column : best;
    }
    return best;
}

int row_parallel(const struct row *a, const struct row *b)
{
    if (a->used != b->used || !a->used)
        return 0;
    int way = a->at[first_column(a->used)] == b->at[first_column(a->used)] ? 1 : -1;
    for (uint64_t rest = a->used; rest; rest &= rest - 1) {
        if (a->at[first_column(rest)] != way * b->at[first_column(rest)])
            return 0;
    }
    return way;
}

int64_t slab_width(const struct rows *rows, const struct row *row)
{
    for (int i = 0; i < rows->count; i++) {
        if (row_parallel(row, rows->items[i]) < 0)
            return row->at[0] + rows->items[i]->at[0];
    }
    return INT64_MAX;
}

const struct row *row_in_lowest_terms(const struct row *row)
{
    int64_t content = row_content(row, row->used);
    if (content <= 1)
        return row;
    if (row->is_equality && row->at[0] % content != 0)
        return NULL;
    struct row *lowest = row_new(row->at[0] / content - (row->at[0] % content < 0));
    lowest->is_equality = row->is_equality;
    for (uint64_t rest = row->used; rest; rest &= rest - 1)
        row_set(lowest, first_column(rest), row->at[first_column(rest)] / content);
    return lowest;
}

static enum addition holds_at(const struct row *row, int64_t value)
{
    return value < 0 || (row->is_equality && value > 0) ? ROW_CONTRADICTS : ROW_ADDED;
}

const struct row *rows_remove(struct rows *rows, int which)
{
    const struct row *row = rows->items[which];
    rows->items[which] = rows->items[--rows->count];
    return row;
}

enum addition rows_insert(struct rows *rows, const struct row *row)
{
    if (!row)
        return ROW_TOO_MUCH;
    if (!row->used)
        return holds_at(row, row->at[0]);
    row = row_in_lowest_terms(row);
    if (!row)
        return ROW_CONTRADICTS;
    for (int i = 0; i < rows->count; i++) {
        const struct row *old = rows->items[i];
        int way = old->used == row->used ? row_parallel(old, row) : 0;
        if (way == 0)
            continue;
        int64_t slack = row->at[0] - way * old->at[0]; /* the row's value where the old one is 0 */
        if (old->is_equality)
            return holds_at(row, slack);
        if (row->is_equality ? -way * slack < 0 : way < 0 && slack < 0)
            return ROW_CONTRADICTS;
        if (row->is_equality || (way > 0 && slack < 0)) {
            rows_remove(rows, i--);
        } else if (way > 0) {
            return ROW_ADDED;
        } else if (slack == 0) {
            struct row *plane = scratch_copy(row, 1, 1, sizeof *row);
            plane->is_equality = true;
            return rows_insert(rows, plane);
        }
    }
    if (rows->count == MOST_ROWS)
        return ROW_TOO_MUCH;
    rows->items[rows->count++] = row;
    return ROW_ADDED;
}

void rows_take(struct rows *rows, int column, struct rows *taken)
{
    taken->count = 0;
    for (int i = rows->count; i-- > 0;) {
        if (rows->items[i]->used & column_bit(column))
            taken->items[taken->count++] = rows_remove(rows, i);
    }
}

/* A row that `rows_may_hold` makes, with the rows that it is a sum of, as bits. */
static const struct row *derived(const struct row *row, const struct row *pivot, int column)
{
    const struct row *sum = row_without(row, pivot, column);
    const struct row *lowest = sum ? row_in_lowest_terms(sum) : NULL;
    if (lowest)
        ((struct row *)lowest)->sources = row->sources | (pivot->is_equality ? 0 : pivot->sources);
    return lowest ? lowest : sum;
}

/*
 * Fourier and Motzkin's step. After n of them, a sum of more than n + 1 rows follows from others
 * (Chernikov's rule). That, or a row that is too much, is left out, which at worst adds points.
 */
static bool eliminate(struct rows *rows, int column, const struct row *equality, int most_sources)
{
    struct rows bounds;
    rows_take(rows, column, &bounds);
    for (int i = 0; i < bounds.count; i++) {
        const struct row *row = bounds.items[i];
        if (equality && rows_insert(rows, derived(row, equality, column)) == ROW_CONTRADICTS)
            return false;
        for (int j = 0; !equality && row->at[column] > 0 && j < bounds.count; j++) {
            const struct row *other = bounds.items[j];
            if (other->at[column] < 0 &&
                __builtin_popcountll(row->sources | other->sources) <= most_sources &&
                rows_insert(rows, derived(row, other, column)) == ROW_CONTRADICTS)
                return false;
        }
        effort_spend(1 + (uint64_t)bounds.count / 2);
    }
    return true;
}

/* The column of an equality with the least entry, which is then `*equality`; or 0. */
static int equality_column(const struct rows *rows, const struct row **equality)
{
    int best = 0;
    for (int i = 0; i < rows->count; i++) {
        const struct row *row = rows->items[i];
        for (uint64_t rest = row->is_equality ? row->used : 0; rest; rest &= rest - 1) {
            int column = first_column(rest);
            if (!best || llabs(row->at[column]) < llabs((*equality)->at[best])) {
                best = column;
                *equality = row;
            }
        }
    }
    return best;
}

/* Whether the column has a value between its two rows, whatever the other columns are. */
static bool is_floor_between(const struct row *a, const struct row *b, int column)
{
    return row_parallel(a, b) < 0 && a->at[0] + b->at[0] >= llabs(a->at[column]) - 1;
}

/* One that makes few rows. A step adds no integer points if the entries on one side are all 1. */
static int cheapest_column(const struct rows *rows)
{
    uint8_t counts[2][MOST_COLUMNS] = {0};
    const struct row *last[2][MOST_COLUMNS];
    uint64_t steep[2] = {0};
    uint64_t used = 0;
    for (int i = 0; i < rows->count; i++) {
        used |= rows->items[i]->used;
        for (uint64_t rest = rows->items[i]->used; rest; rest &= rest - 1) {
            int column = first_column(rest);
            int64_t entry = rows->items[i]->at[column];
            counts[entry < 0][column]++;
            last[entry < 0][column] = rows->items[i];
            steep[entry < 0] |= llabs(entry) > 1 ? column_bit(column) : 0;
        }
    }
    int best = 0;
    int least = 0;
    for (; used; used &= used - 1) {
        int column = first_column(used);
        int cost = counts[0][column] * counts[1][column];
        if (cost == 1 && is_floor_between(last[0][column], last[1][column], column))
            return column;
        cost += steep[0] & steep[1] & column_bit(column) ? MOST_ROWS : 0;
        if (!best || cost < least) {
            best = column;
            least = cost;
        }
    }
    return best;
}

static void gather_tied(const struct rows *rows, uint64_t columns, struct rows *tied)
{
    for (uint64_t before = 0; before != columns;) {
        before = columns;
        for (int i = 0; i < rows->count; i++)
            columns |= rows->items[i]->used & columns ? rows->items[i]->used : 0;
    }
    tied->count = 0;
    for (int i = 0; i < rows->count; i++) {
        if (rows->items[i]->used & columns)
            tied->items[tied->count++] = rows->items[i];
    }
}

bool rows_may_hold(const struct rows *rows, uint64_t columns, const struct row *more)
{
    struct arena mark = scratch_mark();
    struct rows tied;
    gather_tied(rows, columns, &tied);
    bool may_hold = rows_insert(&tied, more) != ROW_CONTRADICTS;
    for (int i = 0; i < tied.count; i++)
        ((struct row *)tied.items[i])->sources = i < MOST_COLUMNS ? column_bit(i) : 0;
    for (int steps = 0; may_hold && tied.count > 1;) {
        const struct row *equality = NULL;
        int column = equality_column(&tied, &equality);
        steps += !equality;
        may_hold = eliminate(&tied, column ? column : cheapest_column(&tied), equality, steps + 1);
    }
    scratch_rewind(mark);
    return may_hold;
}

bool rows_allow(const struct rows *rows, const struct row *more)
{
    return !more || rows_may_hold(rows, more->used, more);
}

bool rows_drop_implied(struct rows *rows, uint64_t columns, int64_t size)
{
    int count = rows->count;
    for (int i = count; i-- > 0;) {
        bool is_meant = false;
        for (uint64_t rest = rows->items[i]->used & columns; rest; rest &= rest - 1)
            is_meant |= llabs(rows->items[i]->at[first_column(rest)]) >= size;
        const struct row *row =
            is_meant && !rows->items[i]->is_equality ? rows_remove(rows, i) : NULL;
        if (row && rows_allow(rows, row_opposite(row)))
            rows->items[rows->count++] = row;
    }
    return rows->count < count;
}
