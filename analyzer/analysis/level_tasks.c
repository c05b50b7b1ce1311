/* The figures of levels, at the given sizes and as formulas. An item is one figure of one row. */
#include "analysis/levels.h"
#include "analysis/tasks.h"
#include "count/count.h"

static int count_items(const struct model *model)
{
    int most = 0;
    for (int i = 0; i < model->mapping_count; i++) {
        int own = level_figure_count(&model->mappings[i]);
        most = own > most ? own : most;
    }
    return most;
}

static struct level_row row_of(const struct subject *subject, int item)
{
    return level_row(subject->analysis->mapping, item / LEVEL_FIGURE_COUNT);
}

static bool exists(const struct subject *subject, int item)
{
    return item < level_figure_count(subject->analysis->mapping);
}

static bool find_number(struct subject *subject, int item)
{
    isl_val **number = &subject->analysis->figures->levels[item];
    *number = level_figure_value(subject->given, row_of(subject, item), item % LEVEL_FIGURE_COUNT);
    return *number != NULL;
}

static void pass_number_of(struct channel *channel, struct subject *subject, int item)
{
    pass_value(channel, &subject->analysis->figures->levels[item]);
}

const struct task level_number_tasks[] = {
    {false, 4 * LEVEL_FIGURE_COUNT, count_items, exists, find_number, pass_number_of},
    {0},
};

/* Only deliveries depend on the processors, so a fold is no hindrance to the others. */
static const struct spacetime *at_all_sizes(const struct subject *subject, bool is_folded,
                                            struct spacetime **made, struct mapping *unfolded)
{
    if (subject->general || is_folded)
        return subject->general;
    *unfolded = *subject->analysis->mapping;
    unfolded->folds = NULL;
    return *made = spacetime_new(subject->model, unfolded, ALL_SIZES);
}

static struct formula_scope scope_of(const struct subject *subject)
{
    return (struct formula_scope){.assumptions = subject->model->assumptions,
                                  .unit = 1,
                                  .longest_period = subject->scope.longest_period};
}

static struct formula peak_formula(const struct spacetime *spacetime, struct level_row row,
                                   struct formula_scope scope)
{
    struct sum *contents = level_contents(spacetime, row);
    scope.box = level_box(spacetime, row);
    struct formula formula = formula_of_maximum(contents, &scope);
    formula = formula.isl ? formula : bound_of_maximum(contents, &scope);
    box_free(scope.box);
    sum_free(contents);
    return formula;
}

static bool find_formula(struct subject *subject, int item)
{
    enum level_figure figure = item % LEVEL_FIGURE_COUNT;
    struct level_row row = row_of(subject, item);
    struct formula_scope scope = scope_of(subject);
    struct spacetime *made = NULL;
    struct mapping unfolded;
    const struct spacetime *spacetime =
        at_all_sizes(subject, figure == LEVEL_DELIVERIES, &made, &unfolded);
    if (!spacetime)
        return false;
    subject->analysis->level_formulas[item] =
        figure == LEVEL_PEAK ? peak_formula(spacetime, row, scope)
                             : formula_of_count(level_traffic(spacetime, row, figure), &scope);
    spacetime_free(made);
    return true;
}

static void pass_formula_of(struct channel *channel, struct subject *subject, int item)
{
    pass_formula(channel, &subject->analysis->level_formulas[item]);
}

const struct task level_formula_tasks[] = {
    {false, 4 * LEVEL_FIGURE_COUNT, count_items, exists, find_formula, pass_formula_of},
    {0},
};

static bool lacks_peak(const struct subject *subject, int item)
{
    return exists(subject, item) && item % LEVEL_FIGURE_COUNT == LEVEL_PEAK &&
           subject->analysis->level_formulas[item].certainty == CERTAINTY_NONE;
}

/* The cells of a box that holds any one tile. */
static isl_pw_qpolynomial *box_cells(const struct spacetime *spacetime,
                                     const struct staging *staging)
{
    const struct variable *variable = variable_named(spacetime->model, staging->variable);
    isl_map *cells = tile_cells(spacetime, variable, staging->depth);
    isl_pw_qpolynomial *count =
        count_function(isl_set_from_params(isl_map_params(isl_map_copy(cells))));
    for (int i = 0; i < variable->rank; i++) {
        isl_map *along =
            isl_map_project_out(isl_map_copy(cells), isl_dim_out, i + 1, variable->rank - i - 1);
        along = isl_map_reset_tuple_id(isl_map_project_out(along, isl_dim_out, 0, i), isl_dim_out);
        isl_map *back = isl_map_reverse(isl_map_copy(along));
        isl_set *widest = isl_set_lexmax(isl_map_deltas(isl_map_apply_range(back, along)));
        isl_map *below = isl_map_lex_ge(isl_set_get_space(widest));
        count =
            isl_pw_qpolynomial_mul(count, count_function(isl_set_lower_bound_si(
                                              isl_set_apply(widest, below), isl_dim_set, 0, 0)));
    }
    isl_map_free(cells);
    return count;
}

/* As if each variable had its largest tile, or the box around that, at one time. */
static bool bound_peak(struct subject *subject, int item)
{
    const struct model *model = subject->model;
    const struct mapping *mapping = subject->analysis->mapping;
    struct level_row row = row_of(subject, item);
    struct spacetime *made = NULL;
    struct mapping unfolded;
    const struct spacetime *spacetime = at_all_sizes(subject, false, &made, &unfolded);
    isl_pw_qpolynomial *most =
        count_function(isl_set_empty(isl_set_get_space(spacetime->elements[0])));
    for (const struct staging *staging = row.stagings.first; staging < row.stagings.end;
         staging++) {
        const char *known =
            subject->analysis->level_formulas[(staging - mapping->stagings) * LEVEL_FIGURE_COUNT]
                .isl;
        isl_pw_qpolynomial *own = known ? isl_pw_qpolynomial_read_from_str(model->ctx, known)
                                        : box_cells(spacetime, staging);
        most = isl_pw_qpolynomial_add(
            most, isl_pw_qpolynomial_scale_val(
                      own, isl_val_int_from_si(model->ctx, level_row_weight(model, row, staging))));
    }
    struct formula_scope scope = scope_of(subject);
    scope.unit = 0;
    struct formula *formula = &subject->analysis->level_formulas[item];
    *formula = formula_of_count(most, &scope);
    *formula = as_rough_bound(*formula);
    spacetime_free(made);
    return true;
}

const struct task level_bound_tasks[] = {
    {false, 4 * LEVEL_FIGURE_COUNT, count_items, lacks_peak, bound_peak, pass_formula_of},
    {0},
};
