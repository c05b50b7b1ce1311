/* Reads `parameters` and `assume`, and the sizes that the command line asks for. */
#include "base/suggest.h"
#include "model/affine.h"
#include "model/resolve.h"
#include "model/witness.h"

#include <inttypes.h>
#include <isl/id.h>
#include <isl/space.h>
#include <isl/val.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int parameter_position(const struct model *model, const char *name)
{
    for (int i = 0; i < model->parameter_count; i++)
        if (strcmp(name, model->parameters[i].name) == 0)
            return i;
    return -1;
}

/* Formulas in the parameters are given in isl's notation, whose words have any letter case. */
static void check_not_reserved(struct loader *loader, const struct node *key)
{
    static const char *const words[] = {"and",   "or",    "not", "implies", "exists", "true",
                                        "false", "min",   "max", "mod",     "floor",  "floord",
                                        "ceil",  "ceild", "rat", "nan",     "infty",  "infinity"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(key->text, words[i]) == 0) {
            report_error(
                loader->diagnostics, key->place,
                "'%s' cannot name a parameter, since isl would read it as '%s' in a formula",
                key->text, words[i]);
            report_remedy(loader->diagnostics, "rename it, as in %s_N", key->text);
        }
    }
}

static bool declare_parameters(struct loader *loader, const struct node *map)
{
    struct model *model = loader->model;
    if (!within_dimensions(loader, map->count, map->place, "parameters"))
        return false;
    model->parameters = loader_allocate(loader, map->count, sizeof *model->parameters);
    for (int i = 0; i < map->count; i++) {
        const struct node *key = map->keys[i];
        if (!is_name(key->text)) {
            report_error(loader->diagnostics, key->place, "'%s' cannot name a parameter",
                         key->text);
            report_remedy(loader->diagnostics, "write {N: 1000, K: 8}: a name in ASCII, a ':' and "
                                               "a space, and digits without commas");
            continue;
        }
        check_not_reserved(loader, key);
        struct parameter *parameter = &model->parameters[model->parameter_count++];
        *parameter = (struct parameter){key->text, 0, key->place};
        node_integer(map->items[i], key->text, &parameter->value, loader->diagnostics);
    }
    return model->parameter_count == map->count;
}

static const char *trimmed(struct loader *loader, const char *text, size_t length)
{
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return arena_format(&loader->model->arena, "%.*s", (int)length, text);
}

static void apply_setting(struct loader *loader, const char *setting)
{
    struct model *model = loader->model;
    const char *sign = strchr(setting, '=');
    if (!sign) {
        report_error(loader->diagnostics, NOWHERE, "--set needs NAME=VALUE, not '%s'", setting);
        report_remedy(loader->diagnostics, "write it as in --set N=64");
        return;
    }
    const char *name = trimmed(loader, setting, (size_t)(sign - setting));
    int position = parameter_position(model, name);
    if (position < 0) {
        const char *names[MOST_DIMENSIONS];
        for (int i = 0; i < model->parameter_count; i++)
            names[i] = model->parameters[i].name;
        report_error(loader->diagnostics, NOWHERE, "--set %s: the model has no parameter '%s'",
                     setting, name);
        suggest_name(loader->diagnostics, name, names, (size_t)model->parameter_count);
    } else if (strchr(sign + 1, '=')) {
        report_error(loader->diagnostics, NOWHERE, "--set %s: it takes one parameter", setting);
        report_remedy(loader->diagnostics, "repeat it, as in --set N=64 --set K=8");
    } else {
        struct node value = {.kind = NODE_TEXT,
                             .text = trimmed(loader, sign + 1, strlen(sign + 1))};
        node_integer(&value, arena_format(&model->arena, "the value of --set %s", name),
                     &model->parameters[position].value, loader->diagnostics);
    }
}

static isl_set *all_sizes(const struct model *model)
{
    isl_space *space = isl_space_params_alloc(model->ctx, (unsigned)model->parameter_count);
    for (int i = 0; i < model->parameter_count; i++)
        space = isl_space_set_dim_id(space, isl_dim_param, (unsigned)i,
                                     isl_id_alloc(model->ctx, model->parameters[i].name, NULL));
    return isl_set_universe(space);
}

static isl_set *read_assumption(struct loader *loader, const struct node *node)
{
    if (!node_expect(node, NODE_TEXT, "an assumption", loader->diagnostics))
        return NULL;
    struct parser parser = loader_parser(loader, node);
    struct syntax *syntax = parse_condition(&parser);
    if (!syntax || !parser_finish(&parser, "an operator"))
        return NULL;
    struct scope scope = {.loader = loader};
    struct expr *condition = resolve_condition(&scope, syntax);
    if (!condition)
        return NULL;
    isl_space *space = model_space(loader->model, NULL, 0);
    isl_set *sizes = condition_set(condition, space, loader->diagnostics);
    isl_space_free(space);
    return sizes ? isl_set_params(sizes) : NULL;
}

/* One condition that stands for all items of `assume`, which are texts. */
static const char *join_assumptions(struct loader *loader, const struct node *list)
{
    struct memo memo;
    FILE *out = memo_open(&memo);
    for (int i = 0; i < list->count; i++)
        fprintf(out, list->count > 1 ? "%s(%s)" : "%s%s", i > 0 ? " and " : "",
                loader_one_line(loader, list->items[i]));
    char *text = memo_close(&memo);
    const char *kept = arena_format(&loader->model->arena, "%s", text);
    free(text);
    return kept;
}

static void read_assumptions(struct loader *loader, const struct node *list)
{
    struct model *model = loader->model;
    model->assumptions = all_sizes(model);
    if (!list) {
        loader->has_unsure_sizes = true;
        return;
    }
    if (list->count == 0)
        model->assumptions = sizes_at_least(model->assumptions, 1);
    for (int i = 0; i < list->count; i++) {
        isl_set *sizes = read_assumption(loader, list->items[i]);
        if (sizes)
            model->assumptions = isl_set_coalesce(isl_set_intersect(model->assumptions, sizes));
        loader->has_unsure_sizes |= !sizes;
    }
    if (!loader->has_unsure_sizes && list->count > 0)
        model->assume_text = join_assumptions(loader, list);
}

static void check_sizes(struct loader *loader, const struct node *assume, struct place parameters)
{
    struct model *model = loader->model;
    isl_set *asked = set_at_sizes(isl_set_copy(model->assumptions), model);
    bool is_allowed = isl_set_is_empty(asked) == isl_bool_false;
    isl_set_free(asked);
    if (is_allowed)
        return;
    if (isl_set_is_empty(model->assumptions)) {
        report_error(loader->diagnostics, assume->place, "no sizes meet 'assume'");
        loader->has_unsure_sizes = true;
        return;
    }
    const char *sizes = "";
    for (int i = 0; i < model->parameter_count; i++)
        sizes = arena_format(&model->arena, "%s%s%s=%" PRId64, sizes, i ? ", " : "",
                             model->parameters[i].name, model->parameters[i].value);
    if (assume->count > 0) {
        report_error(loader->diagnostics, assume->place, "the sizes %s do not meet 'assume'",
                     sizes);
        report_remedy(loader->diagnostics, "choose others, under 'parameters' or with --set");
    } else {
        report_error(loader->diagnostics, parameters, "the sizes %s are not all positive", sizes);
        report_remedy(loader->diagnostics,
                      "choose others, or say under 'assume' which are allowed");
    }
}

bool read_parameters(struct loader *loader, const struct node *root,
                     const struct model_choices *choices)
{
    int errors = loader->diagnostics->errors;
    const struct node *map = node_find(root, "parameters");
    if (loader_has_map(loader, map, "'parameters'") ? !declare_parameters(loader, map)
                                                    : loader->diagnostics->errors > errors)
        return false;
    for (int i = 0; i < choices->setting_count; i++)
        apply_setting(loader, choices->settings[i]);
    const struct node *assume = loader_list(loader, node_find(root, "assume"), "'assume'");
    read_assumptions(loader, assume);
    if (assume && loader->diagnostics->errors == errors && !loader->has_unsure_sizes)
        check_sizes(loader, assume, map ? map->place : root->place);
    return true;
}

isl_set *set_at_sizes(isl_set *set, const struct model *model)
{
    for (int i = 0; i < model->parameter_count && set; i++) {
        const struct parameter *parameter = &model->parameters[i];
        int position = isl_set_find_dim_by_name(set, isl_dim_param, parameter->name);
        if (position < 0)
            continue;
        set = isl_set_fix_val(set, isl_dim_param, (unsigned)position,
                              isl_val_int_from_si(model->ctx, parameter->value));
        set = isl_set_project_out(set, isl_dim_param, (unsigned)position, 1);
    }
    return set;
}

isl_map *map_at_sizes(isl_map *map, const struct model *model)
{
    return isl_set_unwrap(set_at_sizes(isl_map_wrap(map), model));
}
