#include "count/polylib/vertices.h"

#include "base/memory.h"
#include "count/polylib/convert.h"

#include <isl/space.h>
#include <isl/val_gmp.h>

static isl_multi_aff *coordinates_of(const Matrix *vertex, isl_space *space)
{
    isl_multi_aff *coordinates = isl_multi_aff_zero(space);
    for (unsigned i = 0; i < vertex->NbRows; i++) {
        isl_aff *aff = aff_of_row(vertex->p[i], isl_multi_aff_get_domain_space(coordinates));
        isl_val *denominator =
            isl_val_int_from_gmp(isl_aff_get_ctx(aff), vertex->p[i][vertex->NbColumns - 1]);
        coordinates =
            isl_multi_aff_set_at(coordinates, (int)i, isl_aff_scale_down_val(aff, denominator));
    }
    return coordinates;
}

void vertices_visit(isl_basic_map *map,
                    void (*visit)(isl_multi_aff *vertex, isl_set *where, void *user), void *user)
{
    map = checked(isl_basic_map_remove_divs(map));
    Polyhedron *polytope = polyhedron_of(map);
    Polyhedron *anywhere =
        Universe_Polyhedron(polytope->Dimension - (unsigned)isl_basic_map_dim(map, isl_dim_out));
    Param_Polyhedron *found = Polyhedron2Param_Vertices(polytope, anywhere, MOST_RAYS);
    for (Param_Vertices *vertex = found ? found->V : NULL; vertex; vertex = vertex->next) {
        isl_multi_aff *coordinates = coordinates_of(vertex->Vertex, isl_basic_map_get_space(map));
        isl_set *where =
            isl_set_from_basic_set(set_of_constraints(vertex->Domain->p, vertex->Domain->NbRows,
                                                      isl_multi_aff_get_domain_space(coordinates)));
        visit(coordinates, where, user);
        isl_set_free(where);
        isl_multi_aff_free(coordinates);
    }
    if (found)
        Param_Polyhedron_Free(found);
    Polyhedron_Free(anywhere);
    Polyhedron_Free(polytope);
    isl_basic_map_free(map);
}
