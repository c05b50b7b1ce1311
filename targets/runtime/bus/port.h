/*
 * All that a node needs from its board. A port may lose, repeat, delay or pad frames, and may
 * hand a node its own: bus.c puts them in order, and synchronizes the nodes through these calls.
 */
#ifndef PARE_PORT_H
#define PARE_PORT_H

#include <stdint.h>

enum pare_problem {
    PARE_SILENT_NODE = 1,  /* detail: the node that was waited for */
    PARE_DATA_DIFFER,      /* detail: the node that noticed */
    PARE_DIVISION_BY_ZERO, /* detail: the number of the equation */
};

/* Sends a frame of at most PARE_FRAME_BYTES to all other nodes and the host. */
void pare_port_broadcast(const uint8_t *frame, unsigned length);

/*
 * Stores the oldest frame that has arrived, cut to `capacity`, and gives the bytes stored.
 * Gives 0 if none comes within `milliseconds`, or sooner.
 */
unsigned pare_port_receive(uint8_t *frame, unsigned capacity, uint32_t milliseconds);

/* A clock that starts anywhere and wraps around. */
uint32_t pare_port_milliseconds(void);

/* Ends the run. It must not return. */
void pare_port_stop(enum pare_problem problem, unsigned detail);

#endif
