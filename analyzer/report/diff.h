/* The result of `pare diff`, as text or as Markdown. */
#ifndef PARE_REPORT_DIFF_H
#define PARE_REPORT_DIFF_H

#include "report/tree.h"

void diff_print(json_object *result, bool is_markdown, isl_ctx *ctx, FILE *out);

#endif
