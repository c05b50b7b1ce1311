/* What the JSON reports share: exact integers, the sizes, and the figures of a mapping. */
#ifndef PARE_REPORT_JSON_H
#define PARE_REPORT_JSON_H

#include "analysis/figures.h"

#include <json-c/json.h>

/* A number with all of its digits, however many; null for NULL. */
json_object *json_integer(__isl_keep isl_val *value);

/* {"model": ..., "parameters": {...}}, for the caller to add to. */
json_object *json_report(const struct model *model);

/* The entry of one mapping that `analyze` and `simulate` have in common. */
json_object *json_figures(const struct model *model, const struct mapping *mapping,
                          const struct figures *figures);

/* Prints the object and frees it. */
void json_print(json_object *object, FILE *out);

#endif
