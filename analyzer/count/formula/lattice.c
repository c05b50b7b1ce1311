/*
 * For a max of mins, each piece needs a clause that equals it on its own domain and is no greater
 * than the function elsewhere. A min of maxes is the same with above and below exchanged.
 */
#include "count/formula/lattice.h"

/* By piece: the values that are never below it, or never above it, on its domain. */
struct order {
    int count;
    uint32_t above[MOST_LATTICE_PIECES];
    uint32_t below[MOST_LATTICE_PIECES];
};

/* Gives false if a piece has no value to compare. */
static bool order_of(struct pieces pieces, struct box box, struct order *order)
{
    isl_qpolynomial *values[MOST_LATTICE_PIECES];
    bool has_all = true;
    for (int i = 0; i < pieces.count; i++)
        has_all &= (values[i] = piece_meaning(pieces.items[i])) != NULL;
    for (int i = 0; i < pieces.count && has_all; i++) {
        isl_set *domain = pieces.items[i].domain;
        for (int j = 0; j < pieces.count; j++) {
            if (j == i || quasi_exceeds(values[i], values[j], domain, box) == isl_bool_false)
                order->above[i] |= 1U << j;
            if (j == i || quasi_exceeds(values[j], values[i], domain, box) == isl_bool_false)
                order->below[i] |= 1U << j;
        }
    }
    for (int i = 0; i < pieces.count; i++)
        isl_qpolynomial_free(values[i]);
    return has_all;
}

static bool stays_under(uint32_t clause, const uint32_t *below, int count)
{
    for (int i = 0; i < count; i++) {
        if (!(clause & below[i]))
            return false;
    }
    return true;
}

/* Gives the number of values named, or 0 if there is no such form. */
static int clauses_of(const uint32_t *above, const uint32_t *below, int count,
                      struct lattice *lattice)
{
    int named = 0;
    lattice->clause_count = 0;
    for (int i = 0; i < count; i++) {
        bool is_served = false;
        for (int c = 0; c < lattice->clause_count; c++)
            is_served |= !(lattice->clauses[c] & ~above[i]);
        if (is_served)
            continue;
        uint32_t clause = above[i];
        if (!stays_under(clause, below, count))
            return 0;
        for (int j = count - 1; j >= 0; j--) {
            if (stays_under(clause & ~(1U << j), below, count))
                clause &= ~(1U << j);
        }
        lattice->clauses[lattice->clause_count++] = clause;
        named += __builtin_popcount(clause);
    }
    return named;
}

bool lattice_find(struct pieces pieces, struct box box, struct lattice *lattice)
{
    struct order order = {.count = pieces.count};
    if (pieces.count > MOST_LATTICE_PIECES || !order_of(pieces, box, &order))
        return false;
    struct lattice dual = {.is_max_of_mins = false};
    *lattice = (struct lattice){.is_max_of_mins = true};
    int named = clauses_of(order.above, order.below, order.count, lattice);
    int dual_named = clauses_of(order.below, order.above, order.count, &dual);
    if (dual_named && (!named || dual_named < named)) {
        *lattice = dual;
        named = dual_named;
    }
    return named && named <= pieces.count + 2;
}
