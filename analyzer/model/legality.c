/* Checks that a schedule produces each value strictly after all that it reads. */
#include "model/witness.h"

#include <isl/space.h>

/* { [X[reader] -> Y[value]] -> [[reader's time] -> [value's time]] } */
static isl_map *times_of(const struct mapping *mapping, const struct dependence *dependence,
                         isl_map *reads)
{
    isl_map *reader = mapping->schedules[dependence->equation->variable->position].map;
    isl_map *value = mapping->schedules[dependence->variable->position].map;
    return isl_map_intersect_domain(isl_map_product(isl_map_copy(reader), isl_map_copy(value)),
                                    isl_map_wrap(reads));
}

static bool check_dependence(struct loader *loader, const struct mapping *mapping,
                             const struct dependence *dependence)
{
    const struct variable *variable = dependence->equation->variable;
    isl_map *too_early = isl_map_lex_le_map(
        isl_map_copy(mapping->schedules[variable->position].map),
        isl_map_copy(mapping->schedules[dependence->variable->position].map));
    too_early = isl_map_intersect(isl_map_copy(dependence->reads), too_early);
    if (isl_map_is_empty(too_early)) {
        isl_map_free(too_early);
        return true;
    }
    struct witness witness;
    witness_find(&witness, loader, isl_map_wrap(times_of(mapping, dependence, too_early)));
    const char *reader = witness_element(&witness, variable);
    const char *value = witness_element(&witness, dependence->variable);
    const char *reader_time = witness_take(&witness, "", mapping->time_rank);
    const char *value_time = witness_take(&witness, "", mapping->time_rank);
    report_error(loader->diagnostics, mapping->schedules[variable->position].rules[0].place,
                 "the schedule of '%s' is illegal for %s in equation %d: %s%s at time %s reads %s, "
                 "which is produced at time %s",
                 mapping->name, dependence->text, dependence->equation->number, witness.sizes,
                 reader, reader_time, value, value_time);
    witness_close(&witness);
    return false;
}

void check_legality(struct loader *loader, const struct mapping *mapping)
{
    const struct model *model = loader->model;
    bool is_legal = true;
    for (int i = 0; i < model->dependence_count; i++) {
        const struct dependence *dependence = &model->dependences[i];
        if (!dependence->variable->is_input && !loader->is_faulty[dependence->variable->position] &&
            !loader->is_faulty[dependence->equation->variable->position])
            is_legal &= check_dependence(loader, mapping, dependence);
    }
    loader->has_legal_schedule |= is_legal;
}
