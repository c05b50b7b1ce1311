#include "analysis/lifetimes.h"

#include "analysis/levels.h"
#include "base/effort.h"
#include "model/allocation.h"

#include <isl/space.h>
#include <isl/val.h>

/* { holder -> [t] }: the first read of the sending on any processor. */
static isl_map *first_reads(const struct reads *reads)
{
    return on_holders(reads, sending_times(reads));
}

/* { holder }: the producer of each value that is read, in the last period in which it sends it. */
static isl_set *emitters(const struct reads *reads)
{
    isl_map *home = isl_set_unwrap(reads_at_home(reads));
    if (reads_scheme(reads).period_rank == 0)
        return isl_map_wrap(home);
    if (is_spilled(reads->spacetime->mapping, reads->variable))
        return isl_map_wrap(isl_map_intersect_domain(home, sendings_at_birth(reads)));
    return isl_map_wrap(
        isl_map_intersect_domain(home, isl_map_wrap(reads_latest(reads, reads_periods(reads)))));
}

static struct span span_of(isl_map *from, enum span_edge start, isl_map *until, enum span_edge end)
{
    return (struct span){isl_map_range_product(from, until), start, end, false};
}

/* From just after t(v), or for an input from the start, through { holder -> [t] }. */
static struct span since_birth(const struct reads *reads, isl_map *until)
{
    if (reads->variable->is_input)
        return span_of(isl_map_copy(until), EDGE_NONE, until, EDGE_CLOSED);
    isl_map *times = isl_map_copy(reads->spacetime->times[reads->variable->position]);
    return span_of(on_holders(reads, on_sendings(reads, times)), EDGE_OPEN, until, EDGE_CLOSED);
}

/* `first` is `first_reads` under a lazy scheme. */
static struct span receiver_span(const struct reads *reads, isl_map *visits, isl_map *first)
{
    isl_map *last = reads_latest(reads, visits);
    return reads_scheme(reads).is_lazy ? span_of(first, EDGE_CLOSED, last, EDGE_CLOSED)
                                       : since_birth(reads, last);
}

static struct span emitter_span(const struct reads *reads, isl_set *holders, isl_map *first)
{
    return since_birth(reads, isl_map_intersect_domain(first, holders));
}

/* Through the last of `uses`, which is like `reads->own`. */
static struct span own_span(const struct reads *reads, isl_map *uses)
{
    struct span span = since_birth(reads, reads_latest(reads, uses));
    span.is_own = true;
    return span;
}

static struct span kept_span(const struct reads *reads)
{
    isl_map *productions = spacetime_productions(reads->spacetime, reads->variable);
    struct span span = since_birth(reads, outside_sendings(reads, isl_map_uncurry(productions)));
    span.until = EDGE_NONE;
    span.is_own = true;
    return span;
}

static struct lifetimes with_span(struct lifetimes lifetimes, struct span span)
{
    lifetimes.spans[lifetimes.count++] = span;
    return lifetimes;
}

static isl_map *visits_except(const struct reads *reads, isl_set *holders)
{
    return reads_tidy(reads, isl_map_subtract_domain(isl_map_copy(reads->visits), holders));
}

/* Keeping a result covers whatever else its producer does with it. */
static struct lifetimes kept_lifetimes(const struct reads *reads, isl_map *first)
{
    isl_map *elsewhere = visits_except(reads, reads_at_home(reads));
    return (struct lifetimes){2, {kept_span(reads), receiver_span(reads, elsewhere, first)}};
}

/*
 * Emitting covers the producer's own reads in earlier periods. In the last, it hands over to
 * receiving at the first read, if the producer is among the readers.
 */
static struct lifetimes lazy_lifetimes(const struct reads *reads, isl_map *first)
{
    isl_set *emitting = emitters(reads);
    isl_map *visits = isl_map_copy(reads->visits);
    if (reads_scheme(reads).period_rank > 0 &&
        !is_spilled(reads->spacetime->mapping, reads->variable)) {
        isl_map_free(visits);
        visits =
            visits_except(reads, isl_set_subtract(reads_at_home(reads), isl_set_copy(emitting)));
    }
    isl_set *receiving =
        isl_set_intersect(isl_map_domain(isl_map_copy(reads->visits)), isl_set_copy(emitting));
    struct span handed = emitter_span(reads, isl_set_copy(receiving), isl_map_copy(first));
    handed.until = EDGE_OPEN;
    struct span sent = emitter_span(reads, emitting, isl_map_copy(first));
    sent.ends = isl_map_subtract_domain(sent.ends, receiving);
    return (struct lifetimes){3, {handed, sent, receiver_span(reads, visits, first)}};
}

/* The lifetimes of `eager` and `lazy(K)`, but for those of replicas. */
static struct lifetimes period_lifetimes(const struct reads *reads, enum role role, bool keeps)
{
    bool is_lazy = reads_scheme(reads).is_lazy;
    bool is_emitted = is_lazy && reads->spacetime->emitters[reads->variable->position];
    if (role == ROLE_EMITTER && !is_emitted)
        return (struct lifetimes){0};
    isl_map *first = is_lazy ? first_reads(reads) : NULL;
    if (role == ROLE_EMITTER)
        return (struct lifetimes){1, {emitter_span(reads, emitters(reads), first)}};
    if (keeps)
        return kept_lifetimes(reads, first);
    if (role == ROLE_ANY && is_emitted)
        return lazy_lifetimes(reads, first);
    return (struct lifetimes){1, {receiver_span(reads, isl_map_copy(reads->visits), first)}};
}

/* The first hop of each value, as a use by its emitter. */
static isl_map *first_handovers(const struct reads *reads)
{
    isl_map *emitter = isl_map_copy(reads->spacetime->emitters[reads->variable->position]);
    isl_map *uses = isl_map_range_product(emitter, reads_earliest(reads, reads_periods(reads)));
    return outside_sendings(reads, isl_map_uncurry(uses));
}

/* { holder -> [t] }: when each relay hands the value on. */
static isl_map *later_handovers(const struct reads *reads)
{
    return isl_map_uncurry(isl_map_range_product(hop_relays(reads), next_hops(reads)));
}

/* The time that a relay waits after its last read. */
static struct span waiting_span(const struct reads *reads, isl_map *last_reads)
{
    isl_map *handovers = later_handovers(reads);
    isl_set *in_order = isl_map_wrap(isl_map_lex_lt(isl_space_range(isl_map_get_space(handovers))));
    struct span span = span_of(last_reads, EDGE_OPEN, handovers, EDGE_CLOSED);
    span.ends = isl_map_intersect_range(span.ends, in_order);
    return span;
}

/* What the producers of a value use it for in a role, like `reads->own`. */
static isl_map *own_uses(const struct reads *reads, enum role role)
{
    if (role == ROLE_EMITTER)
        return first_handovers(reads);
    isl_map *own = isl_map_copy(reads->own);
    return role == ROLE_RECEIVER ? own
                                 : isl_map_union(reads_latest(reads, own), first_handovers(reads));
}

static struct lifetimes pipeline_lifetimes(const struct reads *reads, enum role role, bool keeps)
{
    isl_space *sendings = isl_space_unwrap(isl_space_domain(isl_map_get_space(reads->times)));
    isl_map *hop = on_holders(reads, isl_map_range_map(isl_map_universe(sendings)));
    isl_map *last = role == ROLE_EMITTER ? later_handovers(reads)
                                         : reads_latest(reads, isl_map_copy(reads->visits));
    struct lifetimes lifetimes = {1, {span_of(hop, EDGE_CLOSED, isl_map_copy(last), EDGE_CLOSED)}};
    if (role == ROLE_ANY)
        lifetimes = with_span(lifetimes, waiting_span(reads, isl_map_copy(last)));
    isl_map_free(last);
    if (keeps)
        return with_span(lifetimes, kept_span(reads));
    return reads->own ? with_span(lifetimes, own_span(reads, own_uses(reads, role))) : lifetimes;
}

struct lifetimes lifetimes_find(const struct reads *reads, enum role role)
{
    bool keeps = role == ROLE_ANY && is_kept(reads->spacetime->mapping, reads->variable);
    if (is_built_in(reads->spacetime->mapping, reads->variable))
        return (struct lifetimes){0};
    if (reads_scheme(reads).is_pipeline)
        return pipeline_lifetimes(reads, role, keeps);
    struct lifetimes lifetimes = period_lifetimes(reads, role, keeps);
    if (!reads->own || keeps || role == ROLE_EMITTER)
        return lifetimes;
    return with_span(lifetimes, own_span(reads, isl_map_copy(reads->own)));
}

void lifetimes_free(struct lifetimes lifetimes)
{
    for (int i = 0; i < lifetimes.count; i++)
        isl_map_free(lifetimes.spans[i].ends);
}

bool is_sole_holding(const struct spacetime *spacetime, const struct dependence *reference)
{
    const struct variable *variable = reference->variable;
    struct scheme scheme = spacetime->mapping->schemes[variable->position];
    bool is_emitted = scheme.is_lazy && spacetime->emitters[variable->position];
    return is_sole_reference(reference) && !is_emitted && !scheme.is_pipeline &&
           !is_kept(spacetime->mapping, variable);
}

/* The search for a peak takes several times as long with each subscript that varies. */
static bool has_too_many_subscripts(const struct reads *reads)
{
    enum {
        MOST_VARYING = 16
    };
    isl_set *elements = reads->spacetime->elements[reads->variable->position];
    int varying = 0;
    for (int i = 0; reads->variable->rank > MOST_VARYING && i < reads->variable->rank; i++) {
        isl_val *only = isl_set_plain_get_val_if_fixed(elements, isl_dim_set, i);
        varying += isl_val_is_nan(only) == isl_bool_true;
        isl_val_free(only);
    }
    return varying > MOST_VARYING;
}

struct sum *held_count(const struct reads *reads, enum role role)
{
    if (has_too_many_subscripts(reads))
        effort_give_up();
    struct lifetimes lifetimes = lifetimes_find(reads, role);
    struct sum *sum = sum_counted(reads->spacetime->counting);
    for (int i = 0; i < lifetimes.count; i++) {
        struct span span = lifetimes.spans[i];
        sum = count_spans(sum, spacetime_with_lengths(reads->spacetime, isl_map_copy(span.ends)),
                          reads->spacetime->starts, span.from, span.until);
    }
    lifetimes_free(lifetimes);
    return reads->spacetime->starts ? sum_listed(sum, block_coordinates(reads->spacetime)) : sum;
}
