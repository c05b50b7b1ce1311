#include "model/write.h"
#include "report/lccp.h"

#include <stdlib.h>

static json_object *integer_or_null(isl_val *value)
{
    return value ? json_integer(value) : NULL;
}

static json_object *before_and_after(isl_val *const values[STAGE_COUNT])
{
    json_object *pair = json_object_new_object();
    json_object_object_add(pair, "before", integer_or_null(values[STAGE_BEFORE]));
    json_object_object_add(pair, "after", integer_or_null(values[STAGE_AFTER]));
    return pair;
}

static void add_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, text ? json_object_new_string(text) : NULL);
}

static json_object *formula_entry(struct formula formula)
{
    if (!formula.text)
        return NULL;
    json_object *entry = json_object_new_object();
    add_text(entry, "text", formula.text);
    add_text(entry, "isl", formula.isl);
    return entry;
}

static json_object *temporary_entry(const struct lccp_figures *figures, int position)
{
    const struct model *model = figures->lccp->model;
    const struct variable *variable = figures->lccp->temporaries[position].variable;
    json_object *entry = json_object_new_object();
    json_object *equations = json_object_new_array();
    add_text(entry, "name", variable->name);
    for (int i = 0; i < model->equation_count; i++) {
        if (model->equations[i].variable != variable)
            continue;
        if (json_object_array_length(equations) == 0) {
            char *expression = write_value(model->equations[i].value, NULL);
            add_text(entry, "expression", expression);
            free(expression);
        }
        json_object_array_add(equations, json_object_new_string(model->equations[i].text));
    }
    json_object_object_add(entry, "equations", equations);
    add_text(entry, "type", type_facts[variable->type].name);
    json_object_object_add(entry, "dimensions", json_object_new_int(variable->rank));
    json_object_object_add(entry, "iterations", json_integer(figures->iterations[position]));
    json_object_object_add(entry, "values", json_integer(figures->values[position]));
    return entry;
}

static json_object *storage_entry(const struct variable *variable, const struct storage *storage)
{
    json_object *entry = json_object_new_object();
    isl_val *change = storage_traffic_change(storage);
    add_text(entry, "name", variable->name);
    json_object_object_add(entry, "peak", integer_or_null(storage->peak));
    json_object_object_add(entry, "cells", integer_or_null(storage->cells));
    json_object_object_add(entry, "broadcasts", integer_or_null(storage->broadcasts));
    json_object_object_add(entry, "operand_broadcasts",
                           before_and_after(storage->operand_broadcasts));
    json_object_object_add(entry, "traffic_change", integer_or_null(change));
    isl_val_free(change);
    return entry;
}

static json_object *edge_entry(struct lccp_edge edge)
{
    json_object *entry = json_object_new_object();
    const struct equation *equation = edge.dependence->equation;
    json_object_object_add(entry, "equation", json_object_new_int(equation->file_number));
    add_text(entry, "reader", equation->variable->name);
    add_text(entry, "reference", edge.dependence->text);
    add_text(entry, "class", edge_class_names[edge.class]);
    return entry;
}

static json_object *mapping_entry(const struct lccp_figures *figures, int mapping)
{
    const struct lccp *lccp = figures->lccp;
    const struct mapping_effect *effect = &figures->effects[mapping];
    json_object *entry = json_object_new_object();
    add_text(entry, "name", lccp->model->mappings[mapping].name);
    json_object_object_add(entry, "peak_bytes", before_and_after(effect->peak_bytes));
    json_object_object_add(entry, "broadcasts", before_and_after(effect->broadcasts));
    json_object_object_add(entry, "input_broadcasts", before_and_after(effect->input_broadcasts));
    json_object *storages = json_object_new_array();
    for (int i = 0; i < lccp->temporary_count; i++)
        json_object_array_add(storages,
                              storage_entry(lccp->temporaries[i].variable, &effect->storages[i]));
    json_object_object_add(entry, "temporaries", storages);
    json_object *edges = json_object_new_array();
    for (int i = 0; i < effect->edge_count; i++)
        json_object_array_add(edges, edge_entry(effect->edges[i]));
    json_object_object_add(entry, "edges", edges);
    return entry;
}

static json_object *refusal_entry(const struct lccp_refusal *refusal)
{
    json_object *entry = json_object_new_object();
    add_text(entry, "expression", refusal->expression);
    add_text(entry, "cause", refusal->cause);
    add_text(entry, "reason", refusal->reason);
    return entry;
}

json_object *lccp_json(const struct lccp_figures *figures)
{
    const struct lccp *lccp = figures->lccp;
    json_object *report = json_report(lccp->model);
    json_object_object_add(report, "operations", before_and_after(figures->operations));
    json_object *formulas = json_object_new_object();
    json_object_object_add(formulas, "before", formula_entry(figures->formulas[STAGE_BEFORE]));
    json_object_object_add(formulas, "after", formula_entry(figures->formulas[STAGE_AFTER]));
    json_object_object_add(report, "formulas", formulas);
    json_object *temporaries = json_object_new_array();
    for (int i = 0; i < lccp->temporary_count; i++)
        json_object_array_add(temporaries, temporary_entry(figures, i));
    json_object_object_add(report, "temporaries", temporaries);
    json_object *refusals = json_object_new_array();
    for (int i = 0; i < lccp->refusal_count; i++)
        json_object_array_add(refusals, refusal_entry(&lccp->refusals[i]));
    json_object_object_add(report, "left_out", refusals);
    json_object *mappings = json_object_new_array();
    for (int i = 0; figures->effects && i < lccp->model->mapping_count; i++)
        json_object_array_add(mappings, mapping_entry(figures, i));
    json_object_object_add(report, "mappings", mappings);
    return report;
}
