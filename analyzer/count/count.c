#include "count/count.h"

#include <barvinok/isl.h>

isl_val *count_points(isl_set *set)
{
    return isl_pw_qpolynomial_max(isl_set_card(set));
}

isl_val *count_largest_image(isl_map *map)
{
    return isl_pw_qpolynomial_max(isl_map_card(map));
}
