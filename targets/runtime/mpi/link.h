/* Messages between the ranks, and the macros through which their steps use them. */
#ifndef PARE_LINK_H
#define PARE_LINK_H

#include "config.h"
#include "pare_arithmetic.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct pare_link {
    uint64_t sent[2]; /* values, by this rank: broadcast ones, and results */
    uint64_t messages;
    int64_t failure; /* INT64_MAX, or the first: the count of messages then, and the equation */
    uint16_t rank;
    uint16_t sender; /* of the current message */
    uint16_t used;   /* bytes of the current frame */
    uint8_t route;
    bool receives;
    unsigned char frame[PARE_FRAME_BYTES];
};

typedef struct pare_link *pare_link;

void pare_node(pare_link link);

/* Sends or receives the frame. */
void pare_exchange(pare_link link);

static inline void pare_begin(pare_link link, int sender, int route)
{
    link->messages++;
    link->sender = (uint16_t)sender;
    link->route = (uint8_t)route;
    link->receives = sender != link->rank && (route == PARE_RESULTS) == (link->rank == PARE_HOST);
    link->used = link->receives ? PARE_FRAME_BYTES : 0;
}

/* A value never straddles two frames. */
static inline void pare_move(pare_link link, int route, void *value, unsigned bytes)
{
    if (!link->receives && link->sender != link->rank)
        return;
    if (link->used + bytes > PARE_FRAME_BYTES)
        pare_exchange(link);
    if (link->receives) {
        memcpy(value, link->frame + link->used, bytes);
    } else {
        memcpy(link->frame + link->used, value, bytes);
        link->sent[route == PARE_RESULTS]++;
    }
    link->used = (uint16_t)(link->used + bytes);
}

static inline void pare_end(pare_link link)
{
    if (!link->receives && link->used > 0)
        pare_exchange(link);
}

/* The run goes on, so that all ranks end together. A failure that follows from it is later. */
static inline void pare_fail(pare_link link, int equation)
{
    if (link->failure == INT64_MAX)
        link->failure = (int64_t)link->messages * (PARE_EQUATIONS + 1) + equation;
}

#define PARE_LOCAL
#define PARE_BEGIN(sender, route) pare_begin(node->link, (int)(sender), route)
#define PARE_MOVE(route, type, value) pare_move(node->link, route, &(value), sizeof(type))
#define PARE_END() pare_end(node->link)
#define PARE_TICK() ((void)0)
#define PARE_FAIL(equation) pare_fail(node->link, equation)

#endif
