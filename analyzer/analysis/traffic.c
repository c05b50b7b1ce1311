#include "analysis/traffic.h"

#include "analysis/reads.h"
#include "count/count.h"
#include "count/sum.h"
#include "model/allocation.h"
#include "model/staging.h"

#include <isl/space.h>

/*
 * Counting all readers and taking some away leaves fewer pieces than counting the rest. A bound
 * cannot be taken away.
 */
static struct sum *add_unicasts(struct sum *sum, const struct reads *reads)
{
    isl_set *readers = reads_holders(reads);
    if (sum_counting(sum) == COUNT_FROM_ABOVE)
        return count_add(sum, isl_set_subtract(readers, unserved_holders(reads)), 1);
    isl_set *own = isl_set_intersect(isl_set_copy(readers), unserved_holders(reads));
    return count_add(count_add(sum, readers, 1), own, -1);
}

/* { [s] -> sending }: what each window sends to a processor outside it. */
static isl_map *window_broadcasts(const struct reads *reads, isl_map *served)
{
    isl_map *fold = reads->spacetime->fold;
    isl_map *apart = isl_map_complement(
        isl_map_apply_range(isl_map_reverse(isl_map_copy(fold)), isl_map_copy(fold)));
    isl_map *sent =
        isl_map_intersect(isl_set_unwrap(reads_at_home(reads)), isl_map_apply_range(served, apart));
    return isl_map_reverse(isl_map_coalesce(sent));
}

/* Adds up what each block sends or receives. */
static struct sum *add_by_blocks(struct sum *sum, const struct reads *reads, enum tally tally)
{
    isl_map *served =
        isl_set_unwrap(isl_set_subtract(reads_holders(reads), unserved_holders(reads)));
    isl_map *counted =
        tally == TALLY_UNICASTS ? isl_map_reverse(served) : window_broadcasts(reads, served);
    return count_at_all(sum, spacetime_with_lengths(reads->spacetime, counted),
                        reads->spacetime->starts);
}

static isl_set *computations(const struct spacetime *spacetime, const struct variable *variable)
{
    return replicated_axes(spacetime->mapping, variable)
               ? isl_map_wrap(spacetime_homes(spacetime, variable))
               : isl_set_copy(spacetime->elements[variable->position]);
}

/* For a set that does not depend on the blocks' lengths. */
static isl_set *in_sizes(const struct spacetime *spacetime, isl_set *set)
{
    int sizes = isl_set_dim(spacetime->elements[0], isl_dim_param);
    set = isl_set_align_params(set, isl_set_get_space(spacetime->elements[0]));
    int others = set ? isl_set_dim(set, isl_dim_param) - sizes : 0;
    return isl_set_project_out(set, isl_dim_param, (unsigned)sizes, (unsigned)others);
}

static struct sum *add_variable(struct sum *sum, const struct spacetime *spacetime,
                                const struct variable *variable, enum tally tally)
{
    bool is_sent = tally == TALLY_BROADCASTS || tally == TALLY_UNICASTS;
    if (!adds_to_tally(spacetime->mapping, variable, tally) ||
        (is_sent && spacetime->mapping->processor_rank == 0))
        return sum;
    if (tally == TALLY_COMPUTATIONS)
        return count_add(sum, computations(spacetime, variable), 1);
    struct reads reads = reads_to_count(spacetime_to_count(spacetime), variable, NULL);
    if (is_sent && reads.spacetime->starts)
        sum = add_by_blocks(sum, &reads, tally);
    else if (tally == TALLY_UNICASTS)
        sum = add_unicasts(sum, &reads);
    else if (tally == TALLY_BROADCASTS)
        sum = count_add(sum, sendings_between_processors(&reads), 1);
    else if (spacetime->mapping->schemes[variable->position].is_pipeline)
        sum = count_add(
            sum, isl_map_domain(isl_set_unwrap(isl_map_domain(isl_map_copy(reads.times)))), 1);
    else
        sum = count_add(sum, in_sizes(spacetime, isl_map_domain(isl_map_copy(reads.times))), 1);
    reads_free(reads);
    return sum;
}

bool adds_to_tally(const struct mapping *mapping, const struct variable *variable, enum tally tally)
{
    bool is_from_host = comes_from_host(mapping, variable);
    if (tally == TALLY_INPUT_BROADCASTS)
        return is_from_host;
    if (tally != TALLY_BROADCASTS && tally != TALLY_UNICASTS)
        return !variable->is_input;
    return is_from_host ? mapping->schemes[variable->position].is_pipeline
                        : !is_built_in(mapping, variable);
}

/* The union of the images of all values under `maps`, which is by variable and may have gaps. */
static isl_set *images(const struct spacetime *spacetime, isl_map *const *maps)
{
    isl_set *all = NULL;
    bool is_first = true;
    for (int i = 0; i < spacetime->model->variable_count; i++) {
        if (!maps[i])
            continue;
        isl_set *image = isl_set_apply(isl_set_copy(spacetime->elements[i]), isl_map_copy(maps[i]));
        all = is_first ? image : isl_set_coalesce(isl_set_union(all, image));
        is_first = false;
    }
    return all;
}

struct sum *tally_sum(const struct spacetime *spacetime, enum tally tally, enum counting counting)
{
    struct sum *sum = sum_counted(counting);
    if (tally == TALLY_STEPS)
        return count_add(sum, images(spacetime, spacetime->times), 1);
    if (tally == TALLY_PROCESSORS)
        return count_add(sum, images(spacetime, spacetime->processors), 1);
    if (tally == TALLY_BUSY_PROCESSOR_STEPS)
        return count_add(sum, spacetime_positions(spacetime), 1);
    for (int i = 0; i < spacetime->model->variable_count; i++)
        sum = add_variable(sum, spacetime, &spacetime->model->variables[i], tally);
    return sum;
}

isl_val *tally_value(const struct spacetime *spacetime, enum tally tally)
{
    return count_total(tally_sum(spacetime, tally, COUNT_TO_EVALUATE), spacetime->model->ctx);
}

isl_val *variable_broadcasts(const struct spacetime *spacetime, const struct variable *variable)
{
    struct sum *sum = add_variable(sum_new(), spacetime, variable, TALLY_INPUT_BROADCASTS);
    return count_total(add_variable(sum, spacetime, variable, TALLY_BROADCASTS),
                       spacetime->model->ctx);
}

isl_val *most_computations(const struct spacetime *spacetime)
{
    const struct model *model = spacetime->model;
    struct sum *sum = sum_new();
    for (int i = 0; i < model->variable_count; i++) {
        if (model->variables[i].is_input)
            continue;
        sum = count_images(sum, isl_map_reverse(spacetime_homes(spacetime, &model->variables[i])));
    }
    struct box box = box_around(images(spacetime, spacetime->processors));
    isl_val *most = sum_maximum(sum, box, NULL);
    box_free(box);
    sum_free(sum);
    return most;
}
