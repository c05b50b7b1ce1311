/* An analysis as text. */
#ifndef PARE_REPORT_ANALYSIS_TEXT_H
#define PARE_REPORT_ANALYSIS_TEXT_H

#include "analysis/analysis.h"

/* Compares the mappings. With only one, or if verbose, it goes on to each one's details. */
void analysis_print(const struct model *model, const struct analysis *analyses, bool is_verbose,
                    FILE *out);

/* "on processor [3, 4] at time 17". The caller frees it. */
char *witness_text(struct witness witness);

/* Its name with its dimensions: "true broadcast (2-D)". The caller frees it. */
char *kind_text(struct kind kind);

#endif
