#include "count/formula/maximum.h"

#include "count/formula/candidate.h"
#include "count/formula/envelope.h"

#include <isl/space.h>

enum {
    MOST_CANDIDATES = 64,
    /* Sizes up to about this show every shape of most sums, and keep the arithmetic short. */
    MODEST_SIZE = 997,
    MODEST_SPREAD = 186, /* between parameters, so that a corner is on no diagonal */
};

struct box box_prefix(struct box box, int rank)
{
    unsigned others = (unsigned)(isl_val_list_size(box.low) - rank);
    return (struct box){isl_val_list_drop(isl_val_list_copy(box.low), (unsigned)rank, others),
                        isl_val_list_drop(isl_val_list_copy(box.high), (unsigned)rank, others)};
}

static isl_val *clamped(isl_val *value, struct box box, int axis)
{
    return isl_val_min(isl_val_max(value, isl_val_list_get_at(box.low, axis)),
                       isl_val_list_get_at(box.high, axis));
}

static struct box modest_box(struct box whole, int sizes)
{
    struct box box = box_copy(whole);
    for (int i = 0; i < sizes; i++) {
        unsigned long reach = MODEST_SIZE + MODEST_SPREAD * (unsigned long)i;
        isl_val *centre = clamped(isl_val_zero(isl_val_list_get_ctx(whole.low)), whole, i);
        box.low = isl_val_list_set_at(
            box.low, i, clamped(isl_val_sub_ui(isl_val_copy(centre), reach), whole, i));
        box.high =
            isl_val_list_set_at(box.high, i, clamped(isl_val_add_ui(centre, reach), whole, i));
    }
    return box;
}

/* The sum less the formula. */
static isl_pw_qpolynomial_list *excess(isl_pw_qpolynomial_list *sum, struct pieces formula,
                                       int kept, struct box box)
{
    isl_space *space = isl_space_set_alloc(isl_val_list_get_ctx(box.low), 0, (unsigned)kept);
    isl_pw_qpolynomial *less = isl_pw_qpolynomial_neg(pieces_function(formula, space));
    less = isl_pw_qpolynomial_add_dims(less, isl_dim_in,
                                       (unsigned)(isl_val_list_size(box.low) - kept));
    return isl_pw_qpolynomial_list_add(isl_pw_qpolynomial_list_copy(sum), less);
}

/* Gives `*at` the point in the box at which the sum is furthest above the formula, if any. */
static bool find_shortfall(isl_pw_qpolynomial_list *sum, struct pieces formula, int kept,
                           struct box box, isl_val_list **at)
{
    isl_pw_qpolynomial_list *difference = excess(sum, formula, kept, box);
    isl_val *most = sum_maximum(difference, box, at);
    bool searched = most != NULL;
    isl_val_free(most);
    isl_pw_qpolynomial_list_free(difference);
    return searched;
}

enum certainty maximum_formula(isl_pw_qpolynomial_list *sum, struct ranks ranks, struct box box,
                               struct pieces *formula)
{
    *formula = (struct pieces){0};
    struct box modest = modest_box(box, ranks.sizes);
    struct box own = box_prefix(box, ranks.kept);
    bool is_modest = ranks.sizes > 0;
    bool is_exact = true;
    bool is_proved = false;
    for (int round = 0; round < MOST_CANDIDATES && !is_proved; round++) {
        isl_val_list *at = NULL;
        if (!find_shortfall(sum, *formula, ranks.kept, is_modest ? modest : box, &at))
            break;
        is_proved = !at && !is_modest;
        is_modest &= at != NULL;
        if (at)
            is_exact &= envelope_raise(formula, candidate_through(sum, ranks.kept, at), own);
        isl_val_list_free(at);
    }
    box_free(modest);
    box_free(own);
    return !is_proved ? CERTAINTY_NONE : is_exact ? CERTAINTY_EXACT : CERTAINTY_BOUND;
}
