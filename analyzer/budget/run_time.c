#include "budget/run_time.h"

#include <math.h>

/* In 99 of 100 images, the counted instructions have exceeded the predicted by less than this. */
static const double KNOWN_ERROR = 0.5;

const char *timing_lacks(const struct target *target)
{
    if (target->clock == 0)
        return "'clock'";
    if (target->kind == TARGET_GPU)
        return target->gpu.byte_rate == 0 ? "'bandwidth' under 'gpu'" : NULL;
    return target->processors > 1 && target->bus.bit_rate == 0 ? "'bit_rate' under 'bus'" : NULL;
}

/*
 * A pipeline takes what its slowest part does, and for one call also the time for one piece to pass
 * through all the others.
 */
static void overlap_parts(struct run_time *time, const struct placed_mapping *placed,
                          const struct wire_totals *wire, double protocol_cycles)
{
    const struct image_estimate *image = &placed->verdict.image;
    const struct overlap *overlap = &wire->overlap;
    double clock = placed->setup.target->clock;
    int stages = placed->runtime.windows.count - 1;
    /* The nodes of one stage wait for each other in each step. */
    double slowest = stages == 1 ? time->computing : (image->cycles + protocol_cycles) / clock;
    double all = fmax(stages * (image->mean_cycles + protocol_cycles) / clock, time->computing);
    double bus = wire->bus_seconds - wire->once_seconds;
    double others = time->host_link + time->levels;
    double busiest = slowest + overlap->waited_seconds;
    double first = overlap->first_seconds + overlap->lag * all;
    double rest = fmax(bus - overlap->first_seconds, (1 - overlap->lag) * busiest);
    time->total = wire->once_seconds + first + rest + others;
    time->period = fmax(bus, busiest) + others;
}

double own_frames(const struct placed_mapping *placed, const struct wire_totals *wire)
{
    if (placed->setup.backend != BACKEND_BUS)
        return 0;
    return wire_frames(wire) * (wire->overlap.lag > 0 ? wire->overlap.share : 1);
}

struct run_time run_time_of(const struct placed_mapping *placed, struct computing computing,
                            const struct wire_totals *wire)
{
    const struct target *target = placed->setup.target;
    const struct image_estimate *image = &placed->verdict.image;
    struct run_time time = {
        .cycles = computing.cycles, .bus = wire->bus_seconds, .host_link = wire->host_seconds};
    double frames = own_frames(placed, wire);
    double others = placed->setup.backend == BACKEND_BUS ? wire_frames(wire) - frames : 0;
    double protocol_cycles = 0;
    if (image->is_known) {
        const struct instruction_cost *costs = core_costs(target->core)->of;
        time.instructions = round(image->instructions + frames * costs[OP_BUS_FRAME].instructions +
                                  others * costs[OP_BUS_OTHER_FRAME].instructions);
        protocol_cycles = frames * machine_cycles(target->core, OP_BUS_FRAME) +
                          others * machine_cycles(target->core, OP_BUS_OTHER_FRAME);
        time.cycles = round(time.cycles + protocol_cycles);
    }
    time.computing = time.cycles / target->clock;
    time.levels = computing.levels.seconds;
    time.total = time.computing + time.bus + time.host_link + time.levels;
    time.period = time.total - wire->once_seconds;
    if (image->is_known && wire->overlap.lag > 0)
        overlap_parts(&time, placed, wire, protocol_cycles);
    time.margin =
        image->is_known ? KNOWN_ERROR * time.computing + image->slower_cycles / target->clock : 0;
    return time;
}

isl_val *traffic_bytes(const struct wire_use *wire, const struct computing *computing)
{
    isl_val *bytes = wire_bytes(wire);
    return isl_val_add_ui(bytes, (unsigned long)fmin(computing->levels.outermost, 0x1p63));
}
