/* The back ends, and the writable data that each one's runtime adds to a node's buffers. */
#ifndef PARE_PLAN_BACKEND_H
#define PARE_PLAN_BACKEND_H

#include "model/target.h"

enum backend {
    BACKEND_C,
    BACKEND_BUS,
    BACKEND_MPI,
    BACKEND_OPENCL,
    BACKEND_COUNT,
};

extern const char *const backend_names[BACKEND_COUNT];

/* The back end called `name` or, if that is NULL, the target's own. False after a message. */
bool backend_choose(const char *name, const struct target *target, enum backend *backend,
                    struct diagnostics *diagnostics);

/*
 * What the protocol of targets/runtime/bus/bus.c puts on the wire. A message is a run of bytes,
 * cut into frames without regard to where values end. Each frame fills the window by its payload
 * and BUS_LOG_BYTES. A roll call, which is one frame from each node and one from the host, comes
 * at the start, at the end, and whenever the window holds BUS_WINDOW_BYTES or more.
 */
enum {
    BUS_HEADER_BYTES = 2, /* of each frame's payload */
    BUS_LOG_BYTES = 2,
    BUS_WINDOW_BYTES = 256,
    BUS_ROLL_CALL_BYTES = 6, /* the whole payload of such a frame */
};

/* All but `frame_bytes` are multiples of 8, so that they add to a node's buffers with no gap. */
struct runtime_size {
    int64_t frame_bytes;   /* the largest frame, header included */
    int64_t message_bytes; /* buffers for frames */
    int64_t state_bytes;   /* counters, and the C library's errno */
};

/* `longest_message` is an upper bound on the bytes of one message; INT64_MAX will do. */
struct runtime_size runtime_size(enum backend backend, const struct target *target,
                                 int64_t longest_message);

#endif
