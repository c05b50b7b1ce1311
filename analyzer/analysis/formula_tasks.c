/* The figures as formulas, and cruder bounds for those that are out of reach. */
#include "analysis/tasks.h"
#include "count/count.h"

static int count_variables(const struct model *model)
{
    return model->variable_count;
}

static int count_totals(const struct model *model)
{
    (void)model;
    return TOTAL_COUNT;
}

static int count_tallies(const struct model *model)
{
    (void)model;
    return TALLY_REPORTED;
}

static void pass_formula(struct channel *channel, struct formula *formula)
{
    int certainty = (int)formula->certainty;
    pass_number(channel, &certainty);
    formula->certainty = (enum certainty)certainty;
    pass_text(channel, &formula->isl);
    pass_text(channel, &formula->text);
    pass_text(channel, &formula->leading);
    pass_text(channel, &formula->periodic);
}

static void pass_dependence(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->dependences[item].formula);
}

static void pass_variable(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->variables[item].formula);
}

static void pass_total(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->total_formulas[item]);
}

static void pass_tally(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->tally_formulas[item]);
}

static struct formula maximum(isl_pw_qpolynomial_list *sum, struct formula_scope scope)
{
    struct formula formula = formula_of_maximum(sum, &scope);
    isl_pw_qpolynomial_list_free(sum);
    return formula;
}

static struct formula_scope per_processor(const struct subject *subject)
{
    struct formula_scope scope = subject->scope;
    scope.is_per_processor = true;
    return scope;
}

/* Sizes are powers of two, so a total in bytes is a multiple of the least. */
static struct formula_scope of_total(const struct subject *subject, enum total total)
{
    struct formula_scope scope = subject->scope;
    for (int i = 0; total == TOTAL_BYTES && i < subject->model->variable_count; i++) {
        long weight = total_weight(&subject->model->variables[i], total);
        scope.unit = i == 0 || weight < scope.unit ? weight : scope.unit;
    }
    return scope;
}

static bool is_general(const struct subject *subject, int item)
{
    (void)item;
    return subject->general != NULL;
}

static bool find_dependence(struct subject *subject, int item)
{
    struct reads reads = reads_of_dependence(subject->general, &subject->model->dependences[item]);
    subject->analysis->dependences[item].formula =
        maximum(held_count(&reads, ROLE_RECEIVER), per_processor(subject));
    reads_free(reads);
    return true;
}

static bool find_variable(struct subject *subject, int item)
{
    struct reads reads = reads_of_variable(subject->general, &subject->model->variables[item]);
    subject->analysis->variables[item].formula =
        maximum(held_count(&reads, ROLE_ANY), subject->scope);
    reads_free(reads);
    return true;
}

static bool find_total(struct subject *subject, int item)
{
    struct contents contents = contents_find(subject->general);
    subject->analysis->total_formulas[item] =
        maximum(contents_total(&contents, (enum total)item), of_total(subject, (enum total)item));
    contents_free(contents);
    return true;
}

static bool find_tally(struct subject *subject, int item)
{
    subject->analysis->tally_formulas[item] =
        formula_of_count(tally_function(subject->general, (enum tally)item), &subject->scope);
    return true;
}

const struct task total_formula_tasks[] = {
    {count_totals, is_general, find_total, pass_total},
    {0},
};

const struct task detail_formula_tasks[] = {
    {count_variables, is_general, find_variable, pass_variable},
    {count_dependences, is_general, find_dependence, pass_dependence},
    {count_tallies, is_general, find_tally, pass_tally},
    {0},
};

static struct formula as_bound(struct formula formula)
{
    formula.certainty = formula.certainty == CERTAINTY_NONE ? CERTAINTY_NONE : CERTAINTY_BOUND;
    return formula;
}

static bool lacks_dependence(const struct subject *subject, int item)
{
    return !subject->analysis->dependences[item].formula.isl;
}

static bool lacks_variable(const struct subject *subject, int item)
{
    return !subject->analysis->variables[item].formula.isl;
}

static bool lacks_tally(const struct subject *subject, int item)
{
    return !subject->analysis->tally_formulas[item].isl;
}

static bool lacks_total(const struct subject *subject, int item)
{
    return !subject->analysis->total_formulas[item].isl;
}

/* No processor holds more than the emission set. */
static bool bound_dependence(struct subject *subject, int item)
{
    struct formula_scope scope = per_processor(subject);
 isl_set *emitted = isl_map_range(isl_map_copy(subject->model->dependences[item].reads));
    subject->analysis->dependences[item].formula =
        as_bound(formula_of_count(count_function(emitted), &scope));
    return true;
}

static bool bound_variable(struct subject *subject, int item)
{
    isl_set *elements = isl_set_copy(subject->model->variables[item].elements);
    subject->analysis->variables[item].formula =
        as_bound(formula_of_count(count_function(elements), &subject->scope));
    return true;
}

/* Each step and processor has a computation, and each broadcast a read. */
static bool bound_tally(struct subject *subject, int item)
{
    const struct model *model = subject->model;
    isl_pw_qpolynomial *most =
        count_function(isl_set_empty(isl_set_get_space(model->variables[0].elements)));
    for (int i = 0; i < model->equation_count; i++) {
        const struct equation *equation = &model->equations[i];
        long each = item == TALLY_STEPS || item == TALLY_PROCESSORS;
        for (int j = 0; j < equation->dependence_count && item >= TALLY_BROADCASTS; j++)
            each += equation->dependences[j].variable->is_input == (item == TALLY_INPUT_BROADCASTS);
        isl_pw_qpolynomial *count = count_function(isl_set_copy(equation->elements));
        most = isl_pw_qpolynomial_add(
            most, isl_pw_qpolynomial_scale_val(count, isl_val_int_from_si(model->ctx, each)));
    }
    subject->analysis->tally_formulas[item] = as_bound(formula_of_count(most, &subject->scope));
    return true;
}

/* As if all variables had their peaks on one processor at one time. */
static bool bound_total(struct subject *subject, int item)
{
    const struct model *model = subject->model;
    isl_pw_qpolynomial *most =
        count_function(isl_set_empty(isl_set_get_space(model->variables[0].elements)));
    for (int i = 0; i < model->variable_count; i++) {
        const char *text = subject->analysis->variables[i].formula.isl;
        isl_pw_qpolynomial *peak = text ? isl_pw_qpolynomial_read_from_str(model->ctx, text) : NULL;
        long weight = total_weight(&model->variables[i], (enum total)item);
        most = isl_pw_qpolynomial_add(
            most, isl_pw_qpolynomial_scale_val(peak, isl_val_int_from_si(model->ctx, weight)));
    }
    subject->analysis->total_formulas[item] = as_bound(formula_of_count(most, &subject->scope));
    return true;
}

const struct task detail_bound_tasks[] = {
    {count_variables, lacks_variable, bound_variable, pass_variable},
    {count_dependences, lacks_dependence, bound_dependence, pass_dependence},
    {count_tallies, lacks_tally, bound_tally, pass_tally},
    {0},
};

const struct task total_bound_tasks[] = {
    {count_totals, lacks_total, bound_total, pass_total},
    {0},
};
