/* What the JSON reports share: the sizes, and the figures of a mapping. */
#ifndef PARE_REPORT_JSON_H
#define PARE_REPORT_JSON_H

#include "analysis/figures.h"
#include "report/tree.h"

/* {"model": ..., "parameters": {...}}, for the caller to add to. */
json_object *json_report(const struct model *model);

/* The entry of one mapping that `analyze` and `simulate` have in common. */
json_object *json_figures(const struct model *model, const struct mapping *mapping,
                          const struct figures *figures);

#endif
