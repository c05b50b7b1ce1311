/*
 * One work-group. Each work-item is a processing element, and keeps its buffers in local memory
 * from the first step to the last. Inputs come from `feed`, where the host has laid out each tile
 * in the order in which it is wanted. Values pass between elements over `wire`, and results go to
 * `results`. All elements walk all messages, so all of them reach each barrier.
 */
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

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
    int route;      /* of the current message */
    bool sends;
} link_state;

typedef link_state *pare_link;

static inline void pare_begin(pare_link link, int sender, int route)
{
    link->messages++;
    link->route = route;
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

#define PARE_MOVE(type, value)                                                                     \
    do {                                                                                           \
        pare_link link_ = node->link;                                                              \
        if (link_->route == PARE_INPUTS) {                                                         \
            value = *(__global const type *)(link_->feed + pare_take(&link_->fed, sizeof(type)));  \
            link_->moved[PARE_INPUTS] += get_local_id(0) == 0;                                     \
        } else if (link_->route == PARE_RESULTS) {                                                 \
            ulong offset_ = pare_take(&link_->returned, sizeof(type));                             \
            if (link_->sends)                                                                      \
                *(__global type *)(link_->results + offset_) = value;                              \
            link_->moved[PARE_RESULTS] += link_->sends;                                            \
        } else {                                                                                   \
            if (link_->sends)                                                                      \
                *(__local type *)link_->wire = value;                                              \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            value = *(__local type *)link_->wire;                                                  \
            barrier(CLK_LOCAL_MEM_FENCE);                                                          \
            link_->moved[PARE_VALUES] += link_->sends;                                             \
        }                                                                                          \
    } while (0)

#define PARE_LOCAL __local
#define PARE_BEGIN(sender, route) pare_begin(node->link, (int)(sender), route)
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
    link_state link = {feed, results, &wire, 0, 0, 0, {0, 0, 0}, ULONG_MAX, 0, false};
    pare_run_node(&memory[number], &link, number);
    vstore4((ulong4)(link.moved[0], link.moved[1], link.moved[2], link.failure), number, reports);
}
