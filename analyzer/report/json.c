#include "report/json.h"

#include <errno.h>
#include <stdlib.h>

json_object *json_integer(isl_val *value)
{
    if (!value)
        return NULL;
    /* json-c's integers stop at 64 bits, but it prints a number's given text as it is. */
    char *digits = checked(isl_val_to_str(value));
    json_object *number = json_object_new_double_s(isl_val_get_d(value), digits);
    free(digits);
    return number;
}

static json_object *size_entries(const struct parameter *sizes, int count)
{
    json_object *entries = json_object_new_object();
    for (int i = 0; i < count; i++)
        json_object_object_add(entries, sizes[i].name, json_object_new_int64(sizes[i].value));
    return entries;
}

json_object *json_report(const struct model *model)
{
    json_object *report = json_object_new_object();
    json_object_object_add(report, "model", json_object_new_string(model->name));
    json_object_object_add(report, "parameters",
                           size_entries(model->parameters, model->parameter_count));
    if (model->fixed_count > 0)
        json_object_object_add(report, "fixed", size_entries(model->fixed, model->fixed_count));
    return report;
}

static json_object *variable_entries(const struct model *model, const struct figures *figures)
{
    json_object *variables = json_object_new_object();
    for (int i = 0; i < model->variable_count; i++) {
        json_object *entry = json_object_new_object();
        json_object_object_add(entry, "peak", json_integer(figures->variable_peaks[i]));
        json_object_object_add(variables, model->variables[i].name, entry);
    }
    return variables;
}

static json_object *dependence_entries(const struct model *model, const struct figures *figures)
{
    json_object *dependences = json_object_new_array();
    for (int i = 0; i < model->reference_count; i++) {
        const struct dependence *dependence = &model->references[i];
        const struct dependence_figures *own = &figures->dependences[i];
        json_object *entry = json_object_new_object();
        json_object_object_add(entry, "equation", json_object_new_int(dependence->file_number));
        json_object_object_add(entry, "reference", json_object_new_string(dependence->text));
        json_object_object_add(entry, "emitted", json_integer(own->emitted));
        json_object_object_add(entry, "peak", json_integer(own->peak));
        json_object_object_add(entry, "emitter_peak", json_integer(own->emitter_peak));
        json_object_array_add(dependences, entry);
    }
    return dependences;
}

json_object *json_figures(const struct model *model, const struct mapping *mapping,
                          const struct figures *figures)
{
    const struct {
        const char *key;
        isl_val *value;
    } numbers[] = {
        {"steps", figures->steps},
        {"processors", figures->processors},
        {"peak_bytes", figures->peak_bytes},
        {"computed_peak", figures->computed_peak},
        {"broadcasts", figures->broadcasts},
        {"unicasts", figures->unicasts},
        {"input_broadcasts", figures->input_broadcasts},
        {"computations", figures->computations},
        {"most_computations", figures->most_computations},
        {"busy_processor_steps", figures->busy_processor_steps},
    };
    json_object *entry = json_object_new_object();
    json_object_object_add(entry, "name", json_object_new_string(mapping->name));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_object_object_add(entry, numbers[i].key, json_integer(numbers[i].value));
    json_object_object_add(entry, "variables", variable_entries(model, figures));
    json_object_object_add(entry, "dependences", dependence_entries(model, figures));
    return entry;
}

void json_print(json_object *object, FILE *out)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    errno = 0; /* json-c may leave out what it has no memory for, and still give a text */
    const char *text = json_object_to_json_string_ext(object, style);
    checked(text && errno != ENOMEM ? object : NULL);
    fprintf(out, "%s\n", text);
    json_object_put(object);
}
