/* The results of `pare lccp`. */
#ifndef PARE_REPORT_LCCP_H
#define PARE_REPORT_LCCP_H

#include "report/json.h"
#include "transform/lccp/figures.h"

void lccp_print(const struct lccp_figures *figures, FILE *out);
json_object *lccp_json(const struct lccp_figures *figures);

#endif
