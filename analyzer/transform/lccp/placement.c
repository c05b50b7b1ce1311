/*
 * Temporaries are placed one at a time, readers first, so the search grows with their number and
 * not with their combinations. Operands that are still unplaced are expected to follow.
 */
#include "transform/lccp/placement.h"

#include "transform/lccp/prices.h"

#include <math.h>

enum {
    MOST_OPERAND_CANDIDATES = 4,
    REPLICATES = 0, /* until a model can have "*" in an allocation */
};

struct candidate {
    isl_map *homes; /* { T[v] -> [a] } at all sizes, before the fold */
    uint64_t replicated;
};

struct contest {
    const struct extension *extension;
    struct mapping *mapping;
    struct site *site;
    const struct variable *temporary;
    isl_map_list *operands;
    isl_map_list *tried;
    struct candidate best;
    isl_map *places; /* of the best, as in the site */
    struct price price;
};

/* { T[v] -> [t] }: the time of its earliest reader */
static isl_map *first_read(const struct model *model, const struct mapping *mapping,
                           const struct variable *temporary)
{
    isl_map *all = NULL;
    for (int i = 0; i < model->dependence_count; i++) {
        const struct dependence *dependence = &model->dependences[i];
        if (dependence->variable != temporary)
            continue;
        isl_map *times = mapping->schedules[dependence->equation->variable->position].map;
        times = isl_map_apply_range(isl_map_reverse(isl_map_copy(dependence->reads)),
                                    isl_map_copy(times));
        all = all ? isl_map_union(all, times) : times;
    }
    return isl_map_coalesce(isl_map_lexmin(isl_map_coalesce(all)));
}

/*
 * { T[v] -> [a] }: the processor of one of its readers. Any reader needs the same traffic, and the
 * first in the file has a simpler formula than the earliest.
 */
static isl_map *reader_home(const struct model *model, const struct mapping *mapping,
                            const struct variable *temporary)
{
    if (mapping->processor_rank == 0)
        return isl_map_from_domain(isl_set_copy(temporary->elements));
    isl_map *homes = NULL;
    for (int i = 0; i < model->dependence_count; i++) {
        const struct dependence *dependence = &model->dependences[i];
        if (dependence->variable != temporary)
            continue;
        isl_map *readers = isl_map_reverse(isl_map_copy(dependence->reads));
        if (homes)
            readers = isl_map_subtract_domain(readers, isl_map_domain(isl_map_copy(homes)));
        isl_map *own = mapping->allocations[dependence->equation->variable->position].map;
        own = isl_map_apply_range(isl_map_lexmin(readers), isl_map_copy(own));
        homes = isl_map_coalesce(homes ? isl_map_union(homes, own) : own);
    }
    return homes;
}

/* { T[v] -> [p] } at the given sizes, after the fold */
static isl_map *places_of(const struct contest *contest, struct candidate candidate)
{
    const struct model *model = contest->extension->model;
    struct assignment *own = &contest->mapping->allocations[contest->temporary->position];
    isl_map *standing = own->map;
    own->map = candidate.homes;
    struct site site = site_open(model, contest->mapping, NULL, NULL);
    own->map = standing;
    isl_map *places = isl_map_copy(site.processors[contest->temporary->position]);
    isl_set *used = isl_map_range(isl_map_copy(places));
    for (int i = 0; candidate.replicated && i < model->variable_count; i++)
        if (site.processors[i])
            used = isl_set_union(used, isl_map_range(isl_map_copy(site.processors[i])));
    site_close(&site);
    for (unsigned axis = 0; candidate.replicated >> axis; axis++)
        if (candidate.replicated >> axis & 1)
            places = isl_map_eliminate(places, isl_dim_out, axis, 1);
    if (candidate.replicated)
        return isl_map_intersect_range(places, isl_set_coalesce(used));
    isl_set_free(used);
    return places;
}

static bool was_tried(const struct contest *contest, isl_map *places)
{
    bool is_same = false;
    for (int i = 0; i < isl_map_list_size(contest->tried) && !is_same; i++) {
        isl_map *other = isl_map_list_get_at(contest->tried, i);
        is_same = isl_map_is_equal(places, other) == isl_bool_true;
        isl_map_free(other);
    }
    return is_same;
}

/* Takes the candidate's map. A later candidate must be cheaper to win. */
static void enter(struct contest *contest, struct candidate candidate)
{
    isl_map *places = places_of(contest, candidate);
    double best = contest->places ? price_total(contest->price) : INFINITY;
    struct price price = {.work = INFINITY};
    if (!was_tried(contest, places)) {
        contest->tried = isl_map_list_add(contest->tried, isl_map_copy(places));
        price =
            price_of_storing(contest->site, contest->temporary, places, contest->operands, best);
    }
    bool wins = !contest->places || price_total(price) < best;
    isl_map_free(wins ? contest->best.homes : candidate.homes);
    isl_map_free(wins ? contest->places : places);
    if (wins) {
        contest->best = candidate;
        contest->places = places;
        contest->price = price;
    }
}

/* Each value where an operand of it is computed; or at `otherwise`, if it has no such operand. */
static void enter_operands(struct contest *contest, isl_map *otherwise)
{
    int entered = 0;
    for (int i = 0; i < isl_map_list_size(contest->operands); i++) {
        isl_map *reads = isl_map_list_get_at(contest->operands, i);
        const struct variable *operand = variable_read(contest->extension->model, reads);
        if (!operand->is_input && entered++ < MOST_OPERAND_CANDIDATES) {
            isl_map *homes = isl_map_apply_range(
                isl_map_copy(reads),
                isl_map_copy(contest->mapping->allocations[operand->position].map));
            isl_map *rest = isl_map_subtract_domain(isl_map_copy(otherwise),
                                                    isl_map_domain(isl_map_copy(homes)));
            enter(contest, (struct candidate){isl_map_coalesce(isl_map_union(homes, rest)), 0});
        }
        isl_map_free(reads);
    }
}

/* Replication along each axis on which a value has several readers, and along all of those. */
static void enter_replicas(struct contest *contest, isl_map *homes)
{
    isl_map *readers = site_readers(contest->site, contest->temporary);
    unsigned rank = (unsigned)contest->mapping->processor_rank;
    uint64_t all = 0;
    for (unsigned axis = 0; axis < rank; axis++) {
        isl_map *along =
            isl_map_project_out(isl_map_copy(readers), isl_dim_out, axis + 1, rank - axis - 1);
        along = isl_map_project_out(along, isl_dim_out, 0, axis);
        if (isl_map_is_single_valued(along) == isl_bool_false) {
            all |= (uint64_t)1 << axis;
            enter(contest, (struct candidate){isl_map_copy(homes), (uint64_t)1 << axis});
        }
        isl_map_free(along);
    }
    if (all & (all - 1))
        enter(contest, (struct candidate){isl_map_copy(homes), all});
    isl_map_free(readers);
}

/* Puts the cheapest candidate into the mapping and the site, and gives its replicated axes. */
static uint64_t place_cheapest(struct contest contest)
{
    const struct extension *extension = contest.extension;
    int position = contest.temporary->position;
    contest.operands =
        operand_reads(extension->model, extension->is_temporary, contest.temporary, true);
    contest.tried = isl_map_list_alloc(extension->model->ctx, 1);
    isl_map *first = reader_home(extension->model, contest.mapping, contest.temporary);
    enter(&contest, (struct candidate){isl_map_copy(first), 0});
    if (contest.price.traffic > 0) {
        enter_operands(&contest, first);
        if (REPLICATES)
            enter_replicas(&contest, first);
    }
    isl_map_free(first);
    isl_map_list_free(contest.operands);
    isl_map_list_free(contest.tried);
    isl_map_free(contest.mapping->allocations[position].map);
    contest.mapping->allocations[position].map = contest.best.homes;
    isl_map_free(contest.site->processors[position]);
    contest.site->processors[position] = contest.places;
    return contest.best.replicated;
}

void temporaries_place(const struct extension *extension, struct mapping *mapping,
                       uint64_t *replicated)
{
    const struct model *model = extension->model;
    for (int i = model->variable_count; i-- > 0;) {
        if (!extension->is_temporary[i])
            continue;
        mapping->schedules[i].map = first_read(model, mapping, &model->variables[i]);
        mapping->allocations[i].map = reader_home(model, mapping, &model->variables[i]);
    }
    if (!extension->target || mapping->processor_rank == 0)
        return;
    struct site site = site_open(model, mapping, extension->target, extension->is_temporary);
    for (int i = model->variable_count; i-- > 0;)
        if (extension->is_temporary[i])
            replicated[i] = place_cheapest((struct contest){.extension = extension,
                                                            .mapping = mapping,
                                                            .site = &site,
                                                            .temporary = &model->variables[i]});
    site_close(&site);
}
