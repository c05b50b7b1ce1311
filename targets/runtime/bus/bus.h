/* Messages between the nodes and the host, and the macros through which their steps use them. */
#ifndef PARE_BUS_H
#define PARE_BUS_H

#include "config.h"

#include <stdint.h>

/* Runs one node, numbered from 0, to the end of the program. A board calls this. */
void pare_node(unsigned number);

/* A run starts and finishes with a roll call. In between, all walk the same messages. */
void pare_start(unsigned self);
void pare_begin(unsigned sender);
void pare_move(void *value, unsigned bytes);
void pare_end(void);
void pare_finish(void);

/* Keeps the others waiting during a long computation. */
void pare_heartbeat(void);
extern uint32_t pare_ticks;

void pare_divided_by_zero(unsigned equation);

/* The host counts what crosses the bus. A node has no memory to spare for that. */
#ifdef PARE_IS_HOST
struct pare_tally {
    uint64_t values[3]; /* by route */
    uint64_t data_frames;
    uint64_t roll_calls;
};
extern struct pare_tally pare_tally;
#define PARE_TALLY(change) (pare_tally.change)
#else
#define PARE_TALLY(change) ((void)0)
#endif

typedef int pare_link; /* unused: a node has one bus */

#define PARE_LOCAL
#define PARE_BEGIN(sender, route) ((void)(route), pare_begin((unsigned)(sender)))
#define PARE_MOVE(route, type, value)                                                              \
    (PARE_TALLY(values[route]++), pare_move(&(value), sizeof(type)))
#define PARE_END() pare_end()
#define PARE_TICK() (++pare_ticks % 1024 == 0 ? pare_heartbeat() : (void)0)
#define PARE_FAIL(equation) pare_divided_by_zero(equation)

#endif
