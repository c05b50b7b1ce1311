/* The part of a text report that `analyze` and `simulate` have in common. */
#ifndef PARE_REPORT_COMPARISON_H
#define PARE_REPORT_COMPARISON_H

#include "analysis/figures.h"

/* One line with the model's name and sizes: "gauss at N = 64". */
void comparison_print_heading(const struct model *model, FILE *out);

/*
 * One table with a row for each mapping. It rounds the longest counts, and says so, if that keeps
 * it within 100 columns. `figures` is by mapping; a NULL entry or value is shown as "?".
 */
void comparison_print(const struct model *model, struct figures *const *figures, FILE *out);

/* A table of the variables and one of the dependences, for one mapping's figures. */
void comparison_print_details(const struct model *model, const struct figures *figures, FILE *out);

#endif
