/* The last bounds that are tried, which need only the sizes of sets and nothing of lifetimes. */
#include "analysis/formula_tasks.h"
#include "count/count.h"
#include "model/allocation.h"
#include "model/stage.h"

#include <isl/constraint.h>

struct formula as_rough_bound(struct formula formula)
{
    formula.certainty = formula.certainty == CERTAINTY_NONE ? CERTAINTY_NONE : CERTAINTY_BOUND;
    formula.is_rough = formula.certainty == CERTAINTY_BOUND;
    return formula;
}

/* Replicas and the owners of inputs are processors and readers that no equation accounts for. */
static bool has_rough_bound(const struct subject *subject, enum tally tally)
{
    const struct mapping *mapping = subject->analysis->mapping;
    for (int i = 0; i < subject->model->variable_count; i++) {
        const struct variable *variable = &subject->model->variables[i];
        bool is_owned = variable->is_input && mapping->allocations[i].map;
        if (replicated_axes(mapping, variable)
                ? tally == TALLY_PROCESSORS || tally == TALLY_UNICASTS
                : is_owned && tally == TALLY_PROCESSORS)
            return false;
    }
    return true;
}

static bool lacks_tally(const struct subject *subject, int item)
{
    return subject->analysis->tally_formulas[item].certainty == CERTAINTY_NONE &&
           has_rough_bound(subject, (enum tally)item);
}

static bool lacks_total(const struct subject *subject, int item)
{
    return subject->analysis->total_formulas[item].certainty == CERTAINTY_NONE;
}

/* No processor holds more than the emission set. */
static bool bound_dependence(struct subject *subject, int item)
{
    struct formula_scope scope = per_processor(subject);
    isl_set *emitted = emission_set(&subject->model->references[item]);
    subject->analysis->dependences[item].formula =
        as_rough_bound(formula_of_count(count_function(emitted), &scope));
    return true;
}

/* A single processor ends with all of a result that it keeps. */
static bool bound_variable(struct subject *subject, int item)
{
    const struct variable *variable = &subject->model->variables[item];
    const struct mapping *mapping = subject->analysis->mapping;
    struct formula all =
        formula_of_count(count_function(isl_set_copy(variable->elements)), &subject->scope);
    bool is_reached = mapping->processor_rank == 0 && is_kept(mapping, variable);
    subject->analysis->variables[item].formula = is_reached ? all : as_rough_bound(all);
    return true;
}

static isl_pw_qpolynomial *grid_size(const struct subject *subject)
{
    const struct mapping *mapping = subject->analysis->mapping;
    isl_pw_qpolynomial *size =
        count_function(isl_set_from_params(isl_set_copy(subject->model->assumptions)));
    for (int axis = 0; axis < mapping->processor_rank; axis++)
        size = isl_pw_qpolynomial_scale_val(
            size, isl_val_int_from_si(subject->model->ctx, mapping->folds[axis].processors));
    return size;
}

/* Each step and processor has a computation, and each broadcast a read. */
static isl_pw_qpolynomial *most_of_tally(const struct subject *subject, int item)
{
    const struct model *model = subject->model;
    isl_pw_qpolynomial *most =
        count_function(isl_set_empty(isl_set_get_space(model->variables[0].elements)));
    for (int i = 0; i < model->definition_count; i++) {
        const struct definition *definition = &model->definitions[i];
        long each = item == TALLY_STEPS || item == TALLY_PROCESSORS;
        bool has_link = false; /* an element reads through at most one */
        for (int j = 0; j < definition->dependence_count && item >= TALLY_BROADCASTS; j++) {
            const struct read *read = definition->dependences[j].read;
            bool adds = !has_link &&
                        adds_to_tally(subject->analysis->mapping, read->variable, (enum tally)item);
            if (adds && read->reference->gathered)
                most = isl_pw_qpolynomial_add(
                    most,
                    count_function(isl_map_wrap(isl_map_copy(definition->dependences[j].reads))));
            else
                each += adds;
            has_link = read->is_link;
        }
        isl_pw_qpolynomial *count = count_function(isl_set_copy(definition->elements));
        most = isl_pw_qpolynomial_add(
            most, isl_pw_qpolynomial_scale_val(count, isl_val_int_from_si(model->ctx, each)));
    }
    return most;
}

static isl_pw_qpolynomial *box_count(isl_set *set);

static bool bound_tally(struct subject *subject, int item)
{
    const struct mapping *mapping = subject->analysis->mapping;
    bool is_grid = item == TALLY_PROCESSORS && mapping->folds;
    bool is_span = item == TALLY_STEPS && mapping->time_rank == 1 && subject->general;
    isl_pw_qpolynomial *most = is_grid   ? grid_size(subject)
                               : is_span ? box_count(spacetime_moments(subject->general))
                                         : most_of_tally(subject, item);
    subject->analysis->tally_formulas[item] =
        as_rough_bound(formula_of_count(most, &subject->scope));
    return true;
}

static isl_pw_qpolynomial *add_multiple(isl_pw_qpolynomial *sum, struct formula formula,
                                        long factor)
{
    if (!sum || factor == 0)
        return sum;
    isl_ctx *ctx = isl_pw_qpolynomial_get_ctx(sum);
    isl_pw_qpolynomial *own =
        formula.isl ? isl_pw_qpolynomial_read_from_str(ctx, formula.isl) : NULL;
    return isl_pw_qpolynomial_add(
        sum, isl_pw_qpolynomial_scale_val(own, isl_val_int_from_si(ctx, factor)));
}

/* What each computed value weighs at least, if their number has a formula; or else 0. */
static long weight_in_common(const struct subject *subject, enum total total)
{
    if (subject->analysis->total_formulas[TOTAL_COMPUTED_VALUES].certainty == CERTAINTY_NONE)
        return 0;
    long least = 0;
    for (int i = 0; i < subject->model->variable_count; i++) {
        const struct variable *variable = &subject->model->variables[i];
        long own = total_weight(variable, total);
        least = !variable->is_input && (least == 0 || own < least) ? own : least;
    }
    return least;
}

/*
 * As if all parts had their peaks together: the least weight times `computed_peak`, plus the rest
 * of each variable's weight times its own peak.
 */
static bool bound_total(struct subject *subject, int item)
{
    const struct model *model = subject->model;
    long common = weight_in_common(subject, (enum total)item);
    isl_pw_qpolynomial *most =
        count_function(isl_set_empty(isl_set_get_space(model->variables[0].elements)));
    most = add_multiple(most, subject->analysis->total_formulas[TOTAL_COMPUTED_VALUES], common);
    for (int i = 0; i < model->variable_count; i++) {
        const struct variable *variable = &model->variables[i];
        long weight = total_weight(variable, (enum total)item) - (variable->is_input ? 0 : common);
        most = add_multiple(most, subject->analysis->variables[i].formula, weight);
    }
    struct formula_scope scope = subject->scope;
    scope.unit = 0;
    subject->analysis->total_formulas[item] = as_rough_bound(formula_of_count(most, &scope));
    return true;
}

const struct task detail_bound_tasks[] = {
    {false, FEW_ITEMS, count_variables, lacks_variable, bound_variable, pass_variable_formula},
    {false, FEW_ITEMS, count_dependences, lacks_dependence, bound_dependence,
     pass_dependence_formula},
    {false, FEW_ITEMS, count_tallies, lacks_tally, bound_tally, pass_tally_formula},
    {0},
};

/* The first constraint from below or from above on a set of one dimension, as an integer bound. */
static isl_aff *some_bound(isl_basic_set *shadow, bool is_upper)
{
    isl_constraint_list *all = isl_basic_set_get_constraint_list(shadow);
    isl_aff *bound = NULL;
    for (int i = 0; !bound && i < isl_constraint_list_size(all); i++) {
        isl_constraint *one = isl_constraint_list_get_at(all, i);
        bool is_equality = isl_constraint_is_equality(one) == isl_bool_true;
        if ((is_equality &&
             isl_constraint_involves_dims(one, isl_dim_set, 0, 1) == isl_bool_true) ||
            (is_upper ? isl_constraint_is_upper_bound
                      : isl_constraint_is_lower_bound)(one, isl_dim_set, 0) == isl_bool_true)
            bound = isl_constraint_get_bound(one, isl_dim_set, 0);
        isl_constraint_free(one);
    }
    isl_constraint_list_free(all);
    bound = isl_aff_project_domain_on_params(bound);
    return is_upper ? isl_aff_floor(bound) : isl_aff_ceil(bound);
}

/* The points of a box around the set. It has one piece, and so is quick to write out. */
static isl_pw_qpolynomial *box_count(isl_set *set)
{
    isl_basic_set *hull = isl_set_polyhedral_hull(isl_set_remove_divs(set));
    if (!hull)
        return NULL;
    unsigned rank = (unsigned)isl_basic_set_dim(hull, isl_dim_set);
    isl_set *sizes = isl_set_from_basic_set(isl_basic_set_params(
        isl_basic_set_remove_dims(isl_basic_set_copy(hull), isl_dim_set, 0, rank)));
    isl_qpolynomial *count = isl_qpolynomial_one_on_domain(isl_set_get_space(sizes));
    for (unsigned axis = 0; axis < rank; axis++) {
        isl_basic_set *shadow = isl_basic_set_remove_dims(isl_basic_set_copy(hull), isl_dim_set,
                                                          axis + 1, rank - axis - 1);
        shadow = isl_basic_set_remove_dims(shadow, isl_dim_set, 0, axis);
        isl_aff *span = isl_aff_sub(some_bound(shadow, true), some_bound(shadow, false));
        sizes = isl_set_intersect(sizes,
                                  isl_pw_aff_nonneg_set(isl_pw_aff_from_aff(isl_aff_copy(span))));
        count =
            isl_qpolynomial_mul(count, isl_qpolynomial_from_aff(isl_aff_add_constant_si(span, 1)));
        isl_basic_set_free(shadow);
    }
    isl_basic_set_free(hull);
    return isl_pw_qpolynomial_alloc(sizes, count);
}

static bool box_dependence(struct subject *subject, int item)
{
    struct formula_scope scope = per_processor(subject);
    isl_set *emitted = emission_set(&subject->model->references[item]);
    subject->analysis->dependences[item].formula =
        as_rough_bound(formula_of_count(box_count(emitted), &scope));
    return true;
}

static bool box_variable(struct subject *subject, int item)
{
    isl_set *elements = isl_set_copy(subject->model->variables[item].elements);
    subject->analysis->variables[item].formula =
        as_rough_bound(formula_of_count(box_count(elements), &subject->scope));
    return true;
}

const struct task box_bound_tasks[] = {
    {false, FEW_ITEMS, count_variables, lacks_variable, box_variable, pass_variable_formula},
    {false, FEW_ITEMS, count_dependences, lacks_dependence, box_dependence,
     pass_dependence_formula},
    {0},
};

const struct task total_bound_tasks[] = {
    {false, FEW_ITEMS, count_totals, lacks_total, bound_total, pass_total_formula},
    {0},
};
