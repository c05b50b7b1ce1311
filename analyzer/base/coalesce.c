/*
 * isl 0.26 now and then coalesces a union into a larger set: it makes 1 <= i <= 6 of
 * { [i] : 0 < i <= 6 and (i <= 2 or i mod 2 = 1) }. barvinok is tied to that release.
 *
 * These two take the place of isl's functions, for pare and for isl's own calls, and keep a result
 * only if it is the same set.
 */
#include "base/memory.h"

#include <dlfcn.h>
#include <isl/map.h>
#include <isl/set.h>

static isl_map *coalesce_unchecked(isl_map *map)
{
    static isl_map *(*original)(isl_map *);
    if (!original)
        *(void **)&original = checked(dlsym(RTLD_NEXT, "isl_map_coalesce"));
    return original(map);
}

__attribute__((visibility("default"))) isl_map *isl_map_coalesce(isl_map *map)
{
    int pieces = isl_map_n_basic_map(map);
    if (pieces <= 1)
        return coalesce_unchecked(map);
    isl_map *joined = coalesce_unchecked(isl_map_copy(map));
    isl_bool is_same =
        isl_map_n_basic_map(joined) == pieces ? isl_bool_true : isl_map_is_equal(joined, map);
    isl_map_free(is_same == isl_bool_true ? map : joined);
    return is_same == isl_bool_true ? joined : is_same == isl_bool_false ? map : isl_map_free(map);
}

/* In isl a set is a map by another name. */
__attribute__((visibility("default"))) isl_set *isl_set_coalesce(isl_set *set)
{
    return (isl_set *)isl_map_coalesce((isl_map *)set);
}
