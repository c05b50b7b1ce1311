#include "report/analysis_json.h"

#include <string.h>

static void add_text(json_object *object, const char *key, const char *text)
{
    if (text)
        json_object_object_add(object, key, json_object_new_string(text));
}

static json_object *json_formula(struct formula formula)
{
    if (formula.certainty == CERTAINTY_NONE)
        return NULL;
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "exact",
                           json_object_new_boolean(formula.certainty == CERTAINTY_EXACT));
    add_text(entry, "isl", formula.isl);
    add_text(entry, "text", formula.text);
    add_text(entry, "leading", formula.leading);
    add_text(entry, "periodic", formula.periodic);
    return entry;
}

static json_object *json_vector(isl_val_list *coordinates)
{
    json_object *vector = coordinates ? json_object_new_array() : NULL;
    for (int i = 0; i < isl_val_list_size(coordinates); i++) {
        isl_val *coordinate = isl_val_list_get_at(coordinates, i);
        json_object_array_add(vector, json_integer(coordinate));
        isl_val_free(coordinate);
    }
    return vector;
}

static json_object *json_witness(struct witness witness)
{
    if (!witness.processor)
        return NULL;
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "processor", json_vector(witness.processor));
    json_object_object_add(entry, "time", json_vector(witness.time));
    return entry;
}

static void add_variable(json_object *entry, const struct analysis *analysis,
                         const struct variable *variable)
{
    const struct variable_analysis *own = &analysis->variables[variable->position];
    isl_val *bytes = bytes_at_peak(analysis, variable);
    json_object_object_add(entry, "witness", json_witness(own->witness));
    json_object_object_add(entry, "bytes_at_peak", json_integer(bytes));
    json_object_object_add(entry, "formula", json_formula(own->formula));
    isl_val_free(bytes);
}

static json_object *json_kind(struct kind kind)
{
    if (kind.reach == REACH_UNKNOWN)
        return NULL;
    json_object *entry = json_object_new_object();
    add_text(entry, "name", kind_name(kind));
    json_object_object_add(entry, "local", json_object_new_int(kind.local));
    json_object_object_add(entry, "true_broadcast", json_object_new_int(kind.simultaneous));
    json_object_object_add(entry, "anticipated_broadcast", json_object_new_int(kind.anticipated));
    if (kind.handed_on)
        json_object_object_add(entry, "pipeline", json_object_new_int(kind.handed_on));
    return entry;
}

static json_object *json_lines(const char *lines)
{
    json_object *list = json_object_new_array();
    for (const char *end = NULL; (end = strchr(lines, '\n')); lines = end + 1)
        json_object_array_add(list, json_object_new_string_len(lines, (int)(end - lines)));
    return list;
}

static void add_dependence(json_object *entry, const struct dependence_analysis *own)
{
    static const char *const aspects[ASPECT_COUNT] = {"emission_set", "utilization_set", "vertices",
                                                      "receiver_lifetimes", "emitter_lifetimes"};
    for (int i = 0; i < ASPECT_COUNT; i++) {
        if (own->geometry[i])
            json_object_object_add(entry, aspects[i], json_lines(own->geometry[i]));
    }
    json_object_object_add(entry, "witness", json_witness(own->receivers));
    json_object_object_add(entry, "emitter_witness", json_witness(own->emitters));
    json_object_object_add(entry, "kind", json_kind(own->kind));
    json_object_object_add(entry, "formula", json_formula(own->formula));
}

json_object *json_analysis(const struct model *model, const struct analysis *analysis)
{
    json_object *entry = json_figures(model, analysis->mapping, analysis->figures);
    json_object *variables = json_object_object_get(entry, "variables");
    json_object *dependences = json_object_object_get(entry, "dependences");
    for (int i = 0; i < model->variable_count; i++)
        add_variable(json_object_object_get(variables, model->variables[i].name), analysis,
                     &model->variables[i]);
    for (int i = 0; i < model->reference_count; i++)
        add_dependence(json_object_array_get_idx(dependences, (size_t)i),
                       &analysis->dependences[i]);
    json_object *witnesses = json_object_new_object();
    json_object *formulas = json_object_new_object();
    for (int i = 0; i < TOTAL_COUNT; i++) {
        json_object_object_add(witnesses, total_names[i], json_witness(analysis->witnesses[i]));
        json_object_object_add(formulas, total_names[i], json_formula(analysis->total_formulas[i]));
    }
    for (int i = 0; i < TALLY_REPORTED; i++)
        json_object_object_add(formulas, tally_names[i], json_formula(analysis->tally_formulas[i]));
    json_object_object_add(entry, "witnesses", witnesses);
    json_object_object_add(entry, "formulas", formulas);
    return entry;
}
