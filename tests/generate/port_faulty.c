/*
 * The UDP port with faults, for `make PORT=faulty`. Each process draws its own, as frames arrive.
 *
 *   LOSE, REPEAT, DELAY   the percentage of frames that this happens to
 *   PAD                   frames are lengthened to this many bytes, as on CAN FD
 *   VICTIM, AFTER, FATE   after so many frames, this node meets the fate: die, deaf, or damage
 *   WIRE                  a file that gets a line for each frame sent: its first 16 bits, its
 * length
 */
#define pare_port_open udp_open
#define pare_port_broadcast udp_broadcast
#define pare_port_receive udp_receive
#include "port_udp.c" /* NOLINT(bugprone-suspicious-include): to wrap its functions */
#undef pare_port_open
#undef pare_port_broadcast
#undef pare_port_receive

#include "config.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    SLOTS = 16,
    LONGEST_DELAY = 40, /* in calls that receive */
};

struct frame {
    uint8_t bytes[PARE_FRAME_BYTES];
    unsigned length;
    long due;
};

static struct frame held[SLOTS];
static long calls;
static long data_frames;
static bool is_victim;
static FILE *wire;

static long setting(const char *name, long absent)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : absent;
}

static bool happens(const char *fault)
{
    return lrand48() % 100 < setting(fault, 0);
}

static bool meets(const char *fate)
{
    const char *chosen = getenv("FATE");
    return is_victim && data_frames >= setting("AFTER", 0) && chosen && strcmp(chosen, fate) == 0;
}

const char *pare_port_open(const char *address, unsigned node)
{
    const char *path = getenv("WIRE");
    srand48(node);
    is_victim = setting("VICTIM", -1) == node;
    wire = path ? fopen(path, "a") : NULL;
    return udp_open(address, node);
}

void pare_port_broadcast(const uint8_t *frame, unsigned length)
{
    if (wire) {
        fprintf(wire, "%d %u\n", frame[0] | frame[1] << 8, length);
        fflush(wire);
    }
    udp_broadcast(frame, length);
}

static void hold(struct frame frame)
{
    frame.due = calls + 1 + lrand48() % LONGEST_DELAY;
    held[lrand48() % SLOTS] = frame;
}

static struct frame next_frame(uint32_t milliseconds)
{
    struct frame frame = {.length = 0};
    calls++;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (held[slot].length > 0 && held[slot].due <= calls) {
            frame = held[slot];
            held[slot].length = 0;
            return frame;
        }
    }
    frame.length = udp_receive(frame.bytes, sizeof frame.bytes, milliseconds);
    if (frame.length == 0)
        return frame;
    bool is_data = frame.bytes[1] >> 6 == 0;
    data_frames += is_data;
    if (meets("die"))
        _exit(0);
    if (meets("damage") && is_data)
        frame.bytes[2] ^= 1;
    if (frame.length < setting("PAD", 0))
        frame.length = (unsigned)setting("PAD", 0);
    bool is_late = happens("DELAY");
    if (is_late || happens("REPEAT"))
        hold(frame);
    if (is_late || happens("LOSE") || meets("deaf"))
        frame.length = 0;
    return frame;
}

unsigned pare_port_receive(uint8_t *frame, unsigned capacity, uint32_t milliseconds)
{
    struct frame next = next_frame(milliseconds);
    unsigned length = next.length < capacity ? next.length : capacity;
    memcpy(frame, next.bytes, length);
    return length;
}
