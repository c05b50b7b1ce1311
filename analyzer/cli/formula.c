/* The library's pare_evaluate: the value of one of a model's formulas. */
#include "base/suggest.h"
#include "cli/serve.h"
#include "report/json.h"

#include <isl/options.h>
#include <isl/polynomial.h>
#include <isl/space.h>
#include <isl/stream.h>
#include <stdlib.h>
#include <string.h>

/* What a formula may be in: the model's parameters, and then a processor's coordinates. */
struct names {
    size_t count;
    char **names;
    isl_val **values; /* NULL where none is known */
};

static isl_pw_qpolynomial *read_formula(struct invocation *call)
{
    isl_options_set_on_error(call->ctx, ISL_ON_ERROR_CONTINUE);
    isl_stream *stream = isl_stream_new_str(call->ctx, option_value(call, "--formula", 0));
    isl_pw_qpolynomial *formula = isl_stream_read_pw_qpolynomial(checked(stream));
    if (!formula || !isl_stream_is_empty(stream)) {
        report_error(&call->diagnostics, NOWHERE, "the formula is not in isl's notation");
        report_remedy(&call->diagnostics, "give a formula's 'isl', such as '[N] -> { 3 * N }'");
        formula = isl_pw_qpolynomial_free(formula);
    }
    isl_stream_free(stream);
    return formula;
}

static struct names list_names(const struct model *model, isl_pw_qpolynomial *formula)
{
    isl_space *space = checked(isl_pw_qpolynomial_get_domain_space(formula));
    int processor_rank = isl_space_dim(space, isl_dim_set);
    struct names all = {.count = (size_t)(model->parameter_count + processor_rank)};
    all.names = allocate(all.count, sizeof *all.names);
    all.values = allocate(all.count, sizeof(isl_val *));
    for (int i = 0; i < model->parameter_count; i++) {
        all.names[i] = format("%s", model->parameters[i].name);
        all.values[i] = isl_val_int_from_si(model->ctx, model->parameters[i].value);
    }
    for (int i = 0; i < processor_rank; i++) {
        const char *name = isl_space_get_dim_name(space, isl_dim_set, (unsigned)i);
        all.names[model->parameter_count + i] = name ? format("%s", name) : format("a%d", i);
    }
    isl_space_free(space);
    return all;
}

/* Gives the count if the name is not there. */
static size_t position_of(const struct names *all, const char *name)
{
    size_t at = 0;
    while (at < all->count && strcmp(name, all->names[at]) != 0)
        at++;
    return at;
}

/* `setting` is NAME=VALUE, as the library writes it. */
static void set_value(struct invocation *call, struct names *all, const char *setting)
{
    const char *sign = strrchr(setting, '=');
    char *name = format("%.*s", sign ? (int)(sign - setting) : 0, setting);
    size_t at = position_of(all, name);
    if (sign && at < all->count) {
        isl_val_free(all->values[at]);
        all->values[at] = isl_val_read_from_str(call->ctx, sign + 1);
    } else if (find_fixed(call->model, name)) {
        report_error(&call->diagnostics, NOWHERE, "a formula holds for one value of the fixed %s",
                     name);
        report_remedy(&call->diagnostics, "load the model with the other value, and analyze that");
    } else {
        report_error(&call->diagnostics, NOWHERE, "the formula is not in '%s'", name);
        suggest_name(&call->diagnostics, name, (const char *const *)all->names, all->count);
    }
    free(name);
}

/* Takes the space, whose parameters are all the model's. */
static isl_point *point_at(isl_space *space, const struct model *model, const struct names *all)
{
    isl_point *point = isl_point_zero(isl_space_copy(space));
    for (int i = 0; i < isl_space_dim(space, isl_dim_param); i++) {
        size_t at = position_of(all, isl_space_get_dim_name(space, isl_dim_param, (unsigned)i));
        point =
            isl_point_set_coordinate_val(point, isl_dim_param, i, isl_val_copy(all->values[at]));
    }
    for (int i = 0; i < isl_space_dim(space, isl_dim_set); i++)
        point = isl_point_set_coordinate_val(point, isl_dim_set, i,
                                             isl_val_copy(all->values[model->parameter_count + i]));
    isl_space_free(space);
    return point;
}

static void check_parameters(struct invocation *call, isl_pw_qpolynomial *formula)
{
    isl_space *space = isl_pw_qpolynomial_get_domain_space(formula);
    for (int i = 0; i < isl_space_dim(space, isl_dim_param); i++) {
        const char *name = isl_space_get_dim_name(space, isl_dim_param, (unsigned)i);
        if (!name || parameter_position(call->model, name) < 0)
            report_error(&call->diagnostics, NOWHERE,
                         "the model lacks the formula's parameter '%s'", name ? name : "");
    }
    isl_space_free(space);
}

/* A formula is simplified by `assume`, so elsewhere it would give a number that means nothing. */
static bool check_values(struct invocation *call, const struct names *all)
{
    for (size_t i = 0; i < all->count; i++) {
        if (!all->values[i])
            report_error(&call->diagnostics, NOWHERE,
                         "the formula is for one processor: give its coordinate %s", all->names[i]);
    }
    if (call->diagnostics.errors)
        return false;
    isl_set *allowed = call->model->assumptions;
    isl_set *sizes = isl_set_from_point(point_at(isl_set_get_space(allowed), call->model, all));
    if (isl_set_is_subset(sizes, allowed) != isl_bool_true)
        report_error(&call->diagnostics, NOWHERE, "the formula holds only where %s",
                     call->model->assume_text ? call->model->assume_text
                                              : "every parameter is at least 1");
    isl_set_free(sizes);
    return !call->diagnostics.errors;
}

/* Takes the formula. */
static void evaluate(struct invocation *call, isl_pw_qpolynomial *formula, const struct names *all)
{
    isl_point *point = point_at(isl_pw_qpolynomial_get_domain_space(formula), call->model, all);
    isl_val *value = isl_pw_qpolynomial_eval(formula, point);
    if (isl_val_is_rat(value) == isl_bool_true) {
        /* Figures are whole numbers, so a bound on one holds when it is rounded down. */
        value = isl_val_floor(value);
        json_object *answer = json_object_new_object();
        tree_put_value(answer, "value", value);
        answer_json(call, answer);
    } else {
        report_error(&call->diagnostics, NOWHERE, "the formula has no finite value there");
    }
    isl_val_free(value);
}

static enum pare_status run(struct invocation *call)
{
    isl_pw_qpolynomial *formula = read_formula(call);
    if (!formula)
        return PARE_BAD_INPUT;
    struct names all = list_names(call->model, formula);
    check_parameters(call, formula);
    const char *setting = NULL;
    for (int nth = 0; (setting = option_value(call, "--at", nth)); nth++)
        set_value(call, &all, setting);
    if (check_values(call, &all))
        evaluate(call, isl_pw_qpolynomial_copy(formula), &all);
    isl_pw_qpolynomial_free(formula);
    while (all.count > 0) {
        free(all.names[--all.count]);
        isl_val_free(all.values[all.count]);
    }
    free(all.names);
    free(all.values);
    return PARE_OK;
}

static const struct option_spec options[] = {
    {"--formula", "TEXT", .required = true},
    {"--at", "NAME=VALUE", .repeats = true},
    {0},
};

const struct command formula_command = {
    .name = "formula", .reads_model = true, .options = options, .run = run};
