/*
 * One work-group. Each work-item is a processing element, and keeps its buffers in local memory
 * from the first step to the last. Inputs come from `feed`, where the host has laid out each tile
 * in the order in which it is wanted. Values pass between elements over `wire`, and results go to
 * `results`. All elements walk all messages, so all of them reach each barrier.
 */
#include "config.h"

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

typedef struct {
    __global const uchar *feed;
    __global uchar *results;
    __local ulong *wire;
    ulong fed;      /* bytes so far */
    ulong returned; /* likewise */
    ulong messages;
    ulong moved[3]; /* values, by route */
    ulong failure;  /* ULONG_MAX, or the first: the count of messages then, and the equation */
    bool sends;     /* the current message */
} link_state;

typedef link_state *pare_link;

static inline void pare_begin(pare_link link, int sender)
{
    link->messages++;
    link->sends = sender == (int)get_local_id(0);
}

/* Gives the offset of the next value in a stream, where each is aligned to its size. */
static inline ulong pare_take(ulong *used, ulong bytes)
{
    ulong offset = (*used + bytes - 1) & ~(bytes - 1);
    *used = offset + bytes;
    return offset;
}

static inline void pare_fail(pare_link link, int equation)
{
    if (link->failure == ULONG_MAX)
        link->failure = link->messages * (PARE_EQUATIONS + 1) + equation;
}

/* Each route has its own macro, since every barrier in the text costs compile time. */
#define PARE_MOVE(route, type, value) MOVE_##route(node->link, type, value)

#define MOVE_PARE_INPUTS(link, type, value)                                                        \
    do {                                                                                           \
        value = *(__global const type *)(link->feed + pare_take(&link->fed, sizeof(type)));        \
        link->moved[PARE_INPUTS] += get_local_id(0) == 0;                                          \
    } while (0)

#define MOVE_PARE_VALUES(link, type, value)                                                        \
    do {                                                                                           \
        if (link->sends)                                                                           \
            *(__local type *)link->wire = value;                                                   \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        value = *(__local type *)link->wire;                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                              \
        link->moved[PARE_VALUES] += link->sends;                                                   \
    } while (0)

#define MOVE_PARE_RESULTS(link, type, value)                                                       \
    do {                                                                                           \
        ulong pare_place = pare_take(&link->returned, sizeof(type));                               \
        if (link->sends)                                                                           \
            *(__global type *)(link->results + pare_place) = value;                                \
        link->moved[PARE_RESULTS] += link->sends;                                                  \
    } while (0)

#define PARE_LOCAL __local
#define PARE_BEGIN(sender, route) pare_begin(node->link, (int)(sender))
#define PARE_END() ((void)0)
#define PARE_TICK() ((void)0)
#define PARE_FAIL(equation) pare_fail(node->link, equation)

#include "pare_arithmetic.h"

#include "node_steps.h"

PARE_ASSERT(element_is_within_allocated_bytes,
            sizeof(struct pare_memory) + sizeof(ulong) <= PARE_ALLOCATED_BYTES);

/* `reports` gets four numbers from each element: the values it moved by route, and its failure. */
__kernel __attribute__((reqd_work_group_size(PARE_NODES, 1, 1))) void
pare_array(__global const uchar *feed, __global uchar *results, __global ulong *reports)
{
    __local struct pare_memory memory[PARE_NODES];
    __local ulong wire;
    int number = (int)get_local_id(0);
    link_state link = {feed, results, &wire, 0, 0, 0, {0, 0, 0}, ULONG_MAX, false};
    pare_run_node(&memory[number], &link, number);
    vstore4((ulong4)(link.moved[0], link.moved[1], link.moved[2], link.failure), number, reports);
}
