#include "count/formula/maximum.h"

#include "count/formula/candidate.h"
#include "count/formula/envelope.h"

#include <isl/space.h>

enum {
    MOST_CANDIDATES = 64
};

struct box box_prefix(struct box box, int rank)
{
    unsigned others = (unsigned)(isl_val_list_size(box.low) - rank);
    return (struct box){isl_val_list_drop(isl_val_list_copy(box.low), (unsigned)rank, others),
                        isl_val_list_drop(isl_val_list_copy(box.high), (unsigned)rank, others)};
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

enum certainty maximum_formula(isl_pw_qpolynomial_list *sum, int kept, struct box box,
                               struct pieces *formula)
{
    struct box own = box_prefix(box, kept);
    bool is_exact = true;
    bool is_proved = false;
    for (int round = 0; round < MOST_CANDIDATES && !is_proved; round++) {
        isl_val_list *at = NULL;
        if (!find_shortfall(sum, *formula, kept, box, &at))
            break;
        is_proved = !at;
        if (at)
            is_exact &= envelope_raise(formula, candidate_through(sum, kept, at), own);
        isl_val_list_free(at);
    }
    box_free(own);
    return !is_proved ? CERTAINTY_NONE : is_exact ? CERTAINTY_EXACT : CERTAINTY_BOUND;
}
