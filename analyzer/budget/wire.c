/*
 * A message's last frame is seldom full, so exact figures take a walk through the messages. Where
 * they are too many for that, those of one group of variables are taken to be equally long.
 */
#include "budget/wire.h"

#include "budget/points.h"
#include "count/count.h"
#include "plan/transfers.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_WALKED = 20000, /* messages, each counted once for each variable that it may carry */
};

static const double USUAL_ACKNOWLEDGING = 0.06;
static const double MOST_EXACT_BYTES = 0x1p40; /* keeps every sum of bits exact as a double */

/* One variable's values in some messages. */
struct part {
    int kind; /* of the messages; within a step, kinds take the bus in the order of these numbers */
    int value_bytes;
    double bytes;
    isl_map *values;   /* { [t, sender, receiver if any] -> X[v] } */
    isl_set *messages; /* its domain */
    size_t group;      /* the first part that may share messages with it, also through others */

    /* These are in the first part of each group. */
    isl_set *group_messages;
    double message_count, group_bytes;
};

struct wire {
    const struct placed_mapping *placed;
    struct links links;
    isl_val *bytes[ROUTE_COUNT];
    size_t part_count;
    struct part *parts;
};

/* A pass over the messages. */
struct sending {
    const struct links *links;
    const struct bus_windows *windows; /* none has channels but those of the back end `bus` */
    struct channel_load {
        double messages, cells, seconds;
        struct point_list keys; /* of the messages, if they are walked and may overlap */
    } loads[MOST_CHANNELS];
    struct wire_totals totals;
};

enum delivery used_delivery(const struct setup *setup)
{
    bool is_direct = is_point_to_point(setup->backend) ||
                     (setup->target->bus.repeats_broadcasts && setup->backend != BACKEND_BUS);
    return is_direct ? DELIVERY_POINT_TO_POINT : DELIVERY_BROADCAST;
}

/* Only the `bus` back end makes its own frames. For the others, they are the fewest possible. */
struct links setup_links(const struct setup *setup, struct runtime_size runtime,
                         enum delivery delivery)
{
    struct links links = plain_links(setup->target);
    if (setup->backend != BACKEND_BUS)
        return links;
    links.protocol = (struct protocol){
        .frame_bytes = (int)runtime.frame_bytes,
        .header_bytes = BUS_HEADER_BYTES,
        .greeting_bytes = BUS_GREETING_BYTES,
        .usual_share = USUAL_ACKNOWLEDGING,
    };
    /* In that protocol, all the other nodes and the host hear each frame. */
    links.repeats_frames = setup->target->bus.repeats_broadcasts && delivery == DELIVERY_BROADCAST;
    return links;
}

double least_protocol_seconds(const struct links *links, int senders)
{
    if (links->protocol.greeting_bytes == 0)
        return 0;
    double ending = frame_use(links, BUS_SEAL_BYTES).bus_seconds +
                    frame_use(links, BUS_HEADER_BYTES + 1).bus_seconds;
    return greetings_use(links).bus_seconds + frame_use(links, BUS_GO_BYTES).bus_seconds +
           senders * ending;
}

static int message_kind(const struct transfer *transfer)
{
    return ((int)transfer->epoch * PHASE_COUNT + (int)transfer->phase) * ROUTE_COUNT +
           (int)transfer->route;
}

bool is_in_each_call(const struct placed_mapping *placed, const struct transfer *transfer)
{
    return transfer->condition == TRANSFER_ALWAYS ||
           (transfer->condition == TRANSFER_TO_OWNERS && placed->setup.backend != BACKEND_BUS);
}

/* Stages that run at different times are plainly apart, and then need no union of their sets. */
static void join_groups(struct part *parts, size_t last)
{
    for (size_t i = 0; i < last; i++) {
        if (parts[i].kind != parts[last].kind || parts[i].group == parts[last].group ||
            isl_set_plain_is_disjoint(parts[i].messages, parts[last].messages) == isl_bool_true)
            continue;
        size_t kept = MIN(parts[i].group, parts[last].group);
        size_t dropped = MAX(parts[i].group, parts[last].group);
        for (size_t j = dropped; j <= last; j++)
            parts[j].group = parts[j].group == dropped ? kept : parts[j].group;
    }
}

/* A transfer's pieces overlap in many ways, so joining them first leaves far fewer to count. */
static isl_val *count_joined(isl_set *set)
{
    return count_value(count_function(set));
}

static void add_part(struct wire *wire, const struct transfer *transfer, enum delivery delivery)
{
    isl_map *values = delivery == DELIVERY_POINT_TO_POINT && transfer->route != ROUTE_RESULTS
                          ? transfer_by_receiver(wire->placed->plan, transfer)
                          : isl_map_flatten_domain(isl_map_copy(transfer->values));
    int size = type_facts[transfer->variable->type].bytes;
    isl_val *bytes =
        isl_val_mul_ui(count_joined(isl_map_wrap(isl_map_copy(values))), (unsigned long)size);
    size_t last = wire->part_count++;
    wire->parts = grow(wire->parts, last, sizeof *wire->parts);
    wire->parts[last] = (struct part){message_kind(transfer),
                                      size,
                                      real_of(isl_val_copy(bytes)),
                                      values,
                                      isl_map_domain(isl_map_copy(values)),
                                      .group = last};
    wire->bytes[transfer->route] = isl_val_add(wire->bytes[transfer->route], bytes);
    join_groups(wire->parts, last);
}

/* From the last part back, so that each group is whole when its first part is reached. */
static void count_messages(struct wire *wire)
{
    for (size_t i = wire->part_count; i-- > 0;) {
        struct part *first = &wire->parts[wire->parts[i].group];
        isl_set *own = isl_set_copy(wire->parts[i].messages);
        first->group_messages =
            first->group_messages ? isl_set_union(first->group_messages, own) : own;
        first->group_bytes += wire->parts[i].bytes;
        if (first != &wire->parts[i])
            continue;
        first->group_messages = isl_set_coalesce(first->group_messages);
        first->message_count = real_of(count_joined(isl_set_copy(first->group_messages)));
    }
}

struct wire *wire_new(const struct placed_mapping *placed, enum delivery delivery)
{
    struct wire *wire = allocate(1, sizeof *wire);
    wire->placed = placed;
    wire->links = setup_links(&placed->setup, placed->runtime, delivery);
    wire->links.nodes = isl_val_get_d(placed->plan->processor_count);
    for (int route = 0; route < ROUTE_COUNT; route++)
        wire->bytes[route] = isl_val_zero(placed->setup.model->ctx);
    for (int i = 0; i < placed->plan->transfer_count; i++) {
        if (is_in_each_call(placed, &placed->plan->transfers[i]))
            add_part(wire, &placed->plan->transfers[i], delivery);
    }
    count_messages(wire);
    return wire;
}

void wire_free(struct wire *wire)
{
    for (size_t i = 0; i < wire->part_count; i++) {
        isl_map_free(wire->parts[i].values);
        isl_set_free(wire->parts[i].messages);
        isl_set_free(wire->parts[i].group_messages);
    }
    for (int route = 0; route < ROUTE_COUNT; route++)
        isl_val_free(wire->bytes[route]);
    free(wire->parts);
    free(wire);
}

static double all_bytes(const struct wire *wire)
{
    double bytes = 0;
    for (size_t i = 0; i < wire->part_count; i++)
        bytes += wire->parts[i].bytes;
    return bytes;
}

bool wire_can_be_walked(const struct wire *wire)
{
    double evaluations = 0;
    for (size_t i = 0; i < wire->part_count; i++)
        evaluations += wire->parts[wire->parts[i].group].message_count;
    return evaluations <= MOST_WALKED && all_bytes(wire) <= MOST_EXACT_BYTES;
}

/* Adds the time of `count` such uses, and gives their frames. */
static double occupy(struct wire_totals *totals, struct link_use use, double count)
{
    totals->bus_bits += count * use.bus_bits;
    totals->bus_seconds += count * use.bus_seconds;
    totals->host_seconds += count * use.host_seconds;
    return count * use.frames;
}

/* `key` is that of a message. */
static int channel_of(const struct wire *wire, enum route route, isl_val_list *key)
{
    const struct plan *plan = wire->placed->plan;
    const struct bus_windows *windows = &wire->placed->runtime.windows;
    if (windows->count <= 1 || route == ROUTE_INPUTS)
        return 0;
    int sender = readership_number(&plan->readership, key, plan->mapping->time_rank);
    int number = windows->count - 1;
    while (number > 0 && !(windows->channels[number].who.senders >> sender & 1))
        number--;
    return number;
}

static double cells_of(const struct bus_windows *windows, double bytes)
{
    double payload = windows->frame_bytes - BUS_HEADER_BYTES;
    return floor(bytes / payload) * ceil(payload / windows->cell_bytes) +
           ceil(fmod(bytes, payload) / windows->cell_bytes);
}

/* Sends `count` messages of `bytes` each, on the channel of the one with this key. */
static void send_messages(struct sending *sending, const struct wire *wire, enum route route,
                          isl_val_list *key, double count, double bytes)
{
    struct link_use use = message_use(sending->links, path_of(route), bytes);
    sending->totals.frames[route] += occupy(&sending->totals, use, count);
    if (sending->windows->count == 0)
        return;
    struct channel_load *load = &sending->loads[channel_of(wire, route, key)];
    if (count == 1 && sending->windows->count > 1) {
        load->keys.items = grow(load->keys.items, load->keys.count, sizeof *load->keys.items);
        load->keys.items[load->keys.count++] = isl_val_list_copy(key);
    }
    load->messages += count;
    load->cells += count * cells_of(sending->windows, bytes);
    load->seconds += count * use.bus_seconds;
}

static void estimate(struct sending *sending, const struct wire *wire)
{
    for (const struct part *part = wire->parts; part < wire->parts + wire->part_count; part++) {
        if (part->message_count == 0)
            continue;
        isl_val_list *key =
            point_coordinates(isl_set_sample_point(isl_set_copy(part->group_messages)));
        send_messages(sending, wire, part->kind % ROUTE_COUNT, key, part->message_count,
                      round(part->group_bytes / part->message_count));
        isl_val_list_free(key);
    }
}

/* { [t, sender, receiver if any] -> bytes }, as a sum */
static struct sum *message_bytes(const struct wire *wire, size_t group)
{
    struct sum *bytes = sum_new();
    for (size_t i = group; i < wire->part_count; i++) {
        if (wire->parts[i].group != group)
            continue;
        struct sum *values = count_images(sum_new(), isl_map_copy(wire->parts[i].values));
        bytes = sum_add(bytes, values, wire->parts[i].value_bytes);
        sum_free(values);
    }
    return bytes;
}

/* Gives the bytes of the group's messages. */
static double walk_group(struct sending *sending, const struct wire *wire, size_t group)
{
    const struct part *first = &wire->parts[group];
    struct point_list keys = point_list_of(isl_set_copy(first->group_messages));
    struct sum *lengths = message_bytes(wire, group);
    double sent = 0;
    for (size_t i = 0; i < keys.count; i++) {
        double bytes = real_of(sum_value(lengths, keys.items[i]));
        send_messages(sending, wire, first->kind % ROUTE_COUNT, keys.items[i], 1, bytes);
        sent += bytes;
    }
    sum_free(lengths);
    point_list_free(keys);
    return sent;
}

static void walk(struct sending *sending, const struct wire *wire)
{
    double sent = 0;
    for (size_t i = 0; i < wire->part_count; i++)
        sent += wire->parts[i].group == i ? walk_group(sending, wire, i) : 0;
    if (sent != all_bytes(wire))
        sending->totals.bus_bits = NAN;
}

static void add_protocol(struct sending *sending, struct link_use use, double in_run,
                         double in_each_call)
{
    sending->totals.protocol_frames += occupy(&sending->totals, use, in_run);
    sending->totals.once_seconds += (in_run - in_each_call) * use.bus_seconds;
}

static void add_protocols(struct sending *sending)
{
    const struct bus_windows *windows = sending->windows;
    const struct links *links = sending->links;
    if (windows->count == 0)
        return;
    add_protocol(sending, greetings_use(links), 1, 0);
    add_protocol(sending, frame_use(links, BUS_GO_BYTES), 1, 0);
    for (int i = 0; i < windows->count; i++) {
        const struct bus_channel *channel = &windows->channels[i];
        double periods = (sending->loads[i].cells + channel->senders) / channel->period;
        add_protocol(sending, frame_use(links, BUS_SEAL_BYTES), channel->senders, channel->senders);
        add_protocol(sending, frame_use(links, windows->acknowledgement_bytes),
                     ceil(periods) * channel->acknowledgers, periods * channel->acknowledgers);
    }
}

/* On average half a period of a window is used, and not yet acknowledged. */
static double waited_seconds(const struct bus_channel *channel, const struct channel_load *load)
{
    double room = channel->cells - channel->period / 2.0;
    return load->seconds * fmax(1 - room * load->messages / load->cells, 0);
}

static bool is_earlier(isl_val_list *a, isl_val_list *b, int time_rank)
{
    return compare_coordinates(a, b, 0, time_rank) < 0;
}

/* The share of one channel's messages that a stage takes in before its first on the next. */
static double lag_between(const struct channel_load *in, const struct channel_load *out,
                          int time_rank)
{
    if (in->keys.count == 0 || (double)in->keys.count < in->messages ||
        (double)out->keys.count < out->messages)
        return 1;
    isl_val_list *first = out->keys.items[0];
    for (size_t i = 1; i < out->keys.count; i++)
        first = is_earlier(out->keys.items[i], first, time_rank) ? out->keys.items[i] : first;
    double before = 0;
    for (size_t i = 0; i < in->keys.count; i++)
        before += !is_earlier(first, in->keys.items[i], time_rank);
    return fmax(before, 1) / in->messages;
}

/* The first stage counts only if it is alone, as the host does not compute. */
static double mean_lag(const struct sending *sending, int time_rank)
{
    int count = sending->windows->count, first = count > 2 ? 2 : 1;
    double sum = 0;
    for (int i = first; i < count; i++) {
        const struct channel_load *out = &sending->loads[i];
        sum += out->messages > 0 ? lag_between(out - 1, out, time_rank) : 1;
    }
    return sum / (count - first);
}

static struct overlap overlap_of(const struct sending *sending, const struct plan *plan)
{
    int nodes = plan->readership.nodes;
    const struct bus_windows *windows = sending->windows;
    double waited[MOST_PIPED_NODES] = {0}, cells[MOST_PIPED_NODES] = {0}, all_cells = 0;
    struct overlap overlap = {0};
    for (int i = 0; i < windows->count; i++) {
        const struct bus_channel *channel = &windows->channels[i];
        const struct channel_load *load = &sending->loads[i];
        if (load->messages == 0)
            continue;
        double each = fmax(load->messages / channel->senders, 1);
        all_cells += load->cells;
        overlap.first_seconds += load->seconds / each;
        for (int node = 0; node < nodes; node++) {
            bool is_member = channel->who.members >> node & 1;
            waited[node] += is_member ? waited_seconds(channel, load) : 0;
            cells[node] += is_member ? load->cells : 0;
            overlap.share = fmax(overlap.share, cells[node]);
            overlap.waited_seconds = fmax(overlap.waited_seconds, waited[node]);
        }
    }
    overlap.share /= fmax(all_cells, 1);
    overlap.lag = mean_lag(sending, plan->mapping->time_rank);
    return overlap;
}

struct wire_use wire_use_of(const struct wire *wire, bool is_exact)
{
    struct sending sending = {&wire->links, .windows = &wire->placed->runtime.windows};
    (is_exact ? walk : estimate)(&sending, wire);
    add_protocols(&sending);
    if (sending.windows->count > 1)
        sending.totals.overlap = overlap_of(&sending, wire->placed->plan);
    for (int i = 0; i < sending.windows->count; i++)
        point_list_free(sending.loads[i].keys);
    struct wire_use use = {.is_exact = is_exact, .totals = sending.totals};
    for (int route = 0; route < ROUTE_COUNT; route++)
        use.bytes[route] = isl_val_copy(wire->bytes[route]);
    return use;
}

struct wire_use wire_use_find(const struct placed_mapping *placed, enum delivery delivery)
{
    struct wire *wire = wire_new(placed, delivery);
    struct wire_use use = wire_use_of(wire, wire_can_be_walked(wire));
    wire_free(wire);
    return use;
}

void wire_use_free(struct wire_use *use)
{
    for (int route = 0; route < ROUTE_COUNT; route++)
        isl_val_free(use->bytes[route]);
    *use = (struct wire_use){0};
}

isl_val *wire_bytes(const struct wire_use *use)
{
    isl_val *bytes = isl_val_copy(use->bytes[0]);
    for (int route = 1; route < ROUTE_COUNT; route++)
        bytes = isl_val_add(bytes, isl_val_copy(use->bytes[route]));
    return bytes;
}

double wire_frames(const struct wire_totals *totals)
{
    double frames = totals->protocol_frames;
    for (int route = 0; route < ROUTE_COUNT; route++)
        frames += totals->frames[route];
    return frames;
}
