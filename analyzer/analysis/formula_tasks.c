/* The figures as exact formulas. */
#include "analysis/formula_tasks.h"

int count_variables(const struct model *model)
{
    return model->variable_count;
}

int count_totals(const struct model *model)
{
    (void)model;
    return TOTAL_COUNT;
}

int count_tallies(const struct model *model)
{
    (void)model;
    return TALLY_REPORTED;
}

/* The certainty comes last, so that an answer cut short has none. */
void pass_formula(struct channel *channel, struct formula *formula)
{
    int certainty = (int)formula->certainty;
    int is_rough = formula->is_rough;
    pass_text(channel, &formula->isl);
    pass_text(channel, &formula->text);
    pass_text(channel, &formula->leading);
    pass_text(channel, &formula->usual);
    pass_text(channel, &formula->periodic);
    pass_number(channel, &is_rough);
    pass_number(channel, &certainty);
    formula->is_rough = is_rough;
    formula->certainty = (enum certainty)certainty;
}

void pass_dependence_formula(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->dependences[item].formula);
}

void pass_variable_formula(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->variables[item].formula);
}

void pass_total_formula(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->total_formulas[item]);
}

void pass_tally_formula(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->tally_formulas[item]);
}

struct formula_scope per_processor(const struct subject *subject)
{
    struct formula_scope scope = subject->scope;
    scope.is_per_processor = true;
    return scope;
}

/* Sizes are powers of two, so a total in bytes is a multiple of the least. */
struct formula_scope scope_of_peak(const struct subject *subject, int item)
{
    int total = item - subject->model->variable_count;
    struct formula_scope scope = subject->scope;
    for (int i = 0; total == TOTAL_BYTES && i < subject->model->variable_count; i++) {
        long weight = total_weight(&subject->model->variables[i], TOTAL_BYTES);
        scope.unit = i == 0 || weight < scope.unit ? weight : scope.unit;
    }
    return scope;
}

static bool is_general(const struct subject *subject, int item)
{
    (void)item;
    return subject->general != NULL;
}

static bool wants_dependence(const struct subject *subject, int item)
{
    return !subject->is_brief && is_general(subject, item);
}

struct sum *held_by_receivers(struct subject *subject, int item)
{
    const struct dependence *dependence = &subject->model->references[item];
    if (is_sole_holding(subject->general, dependence))
        return held_for_peak(subject, dependence->variable->position);
    struct reads reads =
        reads_to_count(spacetime_to_count(subject->general), dependence->variable, dependence);
    struct sum *held = held_count(&reads, ROLE_RECEIVER);
    reads_free(reads);
    return held;
}

static bool find_dependence(struct subject *subject, int item)
{
    struct sum *held = held_by_receivers(subject, item);
    struct formula_scope scope = per_processor(subject);
    subject->analysis->dependences[item].formula = formula_of_maximum(held, &scope);
    sum_free(held);
    return true;
}

int count_peaks(const struct model *model)
{
    return model->variable_count + TOTAL_COUNT;
}

struct formula *peak_formula(const struct subject *subject, int item)
{
    int total = item - subject->model->variable_count;
    return total < 0 ? &subject->analysis->variables[item].formula
                     : &subject->analysis->total_formulas[total];
}

void pass_peak_formula(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, peak_formula(subject, item));
}

bool has_parts(const struct subject *subject, int item)
{
    int variables = subject->model->variable_count;
    bool has_all = true;
    for (int i = 0; i < variables && item >= variables; i++)
        has_all &= peak_formula(subject, i)->certainty != CERTAINTY_NONE;
    return has_all;
}

static bool is_in_reach(const struct subject *subject, int item)
{
    return subject->general && has_parts(subject, item);
}

struct sum *held_for_peak(struct subject *subject, int item)
{
    const struct model *model = subject->model;
    if (!subject->contents.spacetime)
        subject->contents = contents_new(subject->general);
    return item >= model->variable_count
               ? contents_total(&subject->contents, (enum total)(item - model->variable_count))
               : sum_add(sum_new(), contents_count(&subject->contents, &model->variables[item]), 1);
}

static bool find_peak_formula(struct subject *subject, int item)
{
    struct sum *held = held_for_peak(subject, item);
    struct formula_scope scope = scope_of_peak(subject, item);
    *peak_formula(subject, item) = formula_of_maximum(held, &scope);
    sum_free(held);
    return true;
}

bool find_tally_formula(struct subject *subject, int item)
{
    struct sum *tally = tally_sum(subject->general, (enum tally)item, COUNT_TO_WRITE);
    subject->analysis->tally_formulas[item] = formula_of_sum(tally, &subject->scope);
    sum_free(tally);
    return true;
}

const struct task formula_tasks[] = {
    {true, ALL_ITEMS, count_peaks, is_in_reach, find_peak_formula, pass_peak_formula},
    {true, FEW_ITEMS, count_dependences, wants_dependence, find_dependence,
     pass_dependence_formula},
    {true, FEW_ITEMS, count_tallies, is_general, find_tally_formula, pass_tally_formula},
    {0},
};
