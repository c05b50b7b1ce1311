/* The back ends, and the writable data that each one's runtime adds to a node's buffers. */
#ifndef PARE_PLAN_BACKEND_H
#define PARE_PLAN_BACKEND_H

#include "plan/windows.h"

enum backend {
    BACKEND_C,
    BACKEND_BUS,
    BACKEND_MPI,
    BACKEND_TILES,
    BACKEND_OPENCL,
    BACKEND_MCU, /* for targets of that kind, which take no other */
    BACKEND_CUDA,
    BACKEND_COUNT,
};

extern const char *const backend_names[BACKEND_COUNT];

/* Whether its program can be built into an image for a core, and run on an emulated board. */
static inline bool backend_has_board(enum backend backend)
{
    return backend == BACKEND_BUS || backend == BACKEND_MCU;
}

/* Whether each processor gets a message of its own, with just what it reads. */
static inline bool is_point_to_point(enum backend backend)
{
    return backend == BACKEND_MPI || backend == BACKEND_TILES;
}

/* Whether its program is a GPU's kernels (see plan/gpu/kernels.h). */
static inline bool backend_has_kernels(enum backend backend)
{
    return backend == BACKEND_OPENCL || backend == BACKEND_CUDA;
}

/* Whether the limits that count are a GPU's, and not those of each processor. */
static inline bool runs_on_gpu(const struct target *target, enum backend backend)
{
    return target->kind == TARGET_GPU && backend_has_kernels(backend);
}

/* Whether a node needs room only for the constants that its own stages read. */
static inline bool has_own_constants(const struct target *target, enum backend backend)
{
    return backend == BACKEND_BUS && target->flash > 0;
}

struct model;

/* Gives false after a message if a target's cores cannot round as the model says. */
bool check_rounding(const struct model *model, const struct target *target,
                    struct diagnostics *diagnostics);

/*
 * The back end called `name` or, if that is NULL, the target's own. False after a message, as for
 * one that the target cannot run. With a name, `target` may be NULL.
 */
bool backend_choose(const char *name, const struct target *target, enum backend *backend,
                    struct diagnostics *diagnostics);

/* The last two are what a node allocates. They are multiples of 8, and so leave no gap. */
struct runtime_size {
    int64_t frame_bytes;        /* the largest frame, header included */
    struct bus_windows windows; /* of the back end `bus` */
    int64_t message_bytes;      /* buffers for frames */
    int64_t state_bytes;        /* counters, and the C library's errno */
};

/* The most nodes that the `bus` back end can tell apart on this target. */
int64_t bus_most_nodes(const struct target *target);

/* The RAM that the C library takes for `errno`, if the model's functions bring that in. */
int errno_bytes(const struct model *model, const struct target *target);

/* What a tile adds to its `message_bytes` for each other tile, and for the host. */
int64_t tile_inbox_bytes(struct runtime_size runtime);

/*
 * The least of any plan whose messages have at most `longest_message` bytes; INT64_MAX will do. The
 * second is that of one plan.
 */
struct runtime_size runtime_size(enum backend backend, const struct target *target,
                                 int64_t longest_message);
struct runtime_size plan_runtime_size(const struct plan *plan, const struct target *target);

/* A closer bound for `bus`, where a plan has at least so many nodes and places. */
struct runtime_size least_bus_size(const struct target *target, int64_t longest_message,
                                   double nodes, int places);

#endif
