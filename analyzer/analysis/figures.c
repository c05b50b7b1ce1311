#include "analysis/figures.h"

#include <stdlib.h>

struct figures *figures_new(const struct model *model)
{
    struct figures *figures = allocate(1, sizeof *figures);
    figures->variable_peaks = allocate((size_t)model->variable_count, sizeof(isl_val *));
    figures->dependences = allocate((size_t)model->reference_count, sizeof *figures->dependences);
    return figures;
}

void figures_free(struct figures *figures, const struct model *model)
{
    if (!figures)
        return;
    isl_val_free(figures->steps);
    isl_val_free(figures->processors);
    isl_val_free(figures->peak_bytes);
    isl_val_free(figures->computed_peak);
    isl_val_free(figures->broadcasts);
    isl_val_free(figures->unicasts);
    isl_val_free(figures->input_broadcasts);
    isl_val_free(figures->computations);
    isl_val_free(figures->most_computations);
    isl_val_free(figures->busy_processor_steps);
    for (int i = 0; i < model->variable_count; i++)
        isl_val_free(figures->variable_peaks[i]);
    for (int i = 0; i < model->reference_count; i++) {
        isl_val_free(figures->dependences[i].emitted);
        isl_val_free(figures->dependences[i].peak);
        isl_val_free(figures->dependences[i].emitter_peak);
    }
    free(figures->variable_peaks);
    free(figures->dependences);
    free(figures);
}
