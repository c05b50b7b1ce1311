#include "base/volume.h"

#include <isl/ilp.h>
#include <isl/val.h>

double box_volume(isl_set *set)
{
    double volume = isl_set_is_empty(set) ? 0 : 1;
    for (int i = 0; volume > 0 && i < isl_set_dim(set, isl_dim_set); i++) {
        isl_val *span = isl_val_sub(isl_set_dim_max_val(isl_set_copy(set), i),
                                    isl_set_dim_min_val(isl_set_copy(set), i));
        volume *= isl_val_get_d(span) + 1;
        isl_val_free(span);
    }
    isl_set_free(set);
    return volume;
}
