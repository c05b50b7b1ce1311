/* Static assertions in the files under targets/runtime hold the runtimes to these sizes. */
#include "plan/backend.h"

#include "base/suggest.h"
#include "model/right_sides.h"
#include "plan/plan.h"
#include "target/frames.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    BUS_BOUNDED_NODES = 2, /* more may need less than one channel does, in a pipeline */
    BUS_MOST_CELLS = 2048,
    BUS_STATE_BYTES = 80, /* and the C library's, and these for each: */
    BUS_CHANNEL_BYTES = 32,
    BUS_PLACE_BYTES = 8,
    MPI_PAYLOAD = 1024,
    MPI_LARGE_PAYLOAD = 4000,     /* past 4 KiB, Open MPI moves it only while the sender waits */
    MPI_LARGE_MEMORY = 256 << 10, /* of buffers, beside which such frames are small */
    MPI_FRAMES = 3,               /* two on their way out, and one that has come */
    MPI_STATE_BYTES = 128,        /* the link, and the requests of those two */
    TILE_FRAMES = 2,              /* in the outbox, and in each inbox */
    TILE_INBOX_STATE_BYTES = 16,
    TILE_STATE_BYTES = 80,
};

const char *const backend_names[BACKEND_COUNT] = {"c",      "bus", "mpi", "tiles",
                                                  "opencl", "mcu", "cuda"};

static bool suits(enum backend backend, const struct target *target,
                  struct diagnostics *diagnostics)
{
    if (!target || (backend == BACKEND_MCU) == (target->kind == TARGET_MCU))
        return true;
    if (backend == BACKEND_MCU) {
        report_error(diagnostics, NOWHERE,
                     "back end 'mcu' needs a target of kind 'mcu', and '%s' is of kind '%s'",
                     target->name, target_kind_names[target->kind]);
        report_remedy(diagnostics, "'pare targets' lists the kinds of the shipped targets");
    } else {
        report_error(diagnostics, NOWHERE,
                     "back end '%s' needs a host, and '%s' is of kind 'mcu', which has none",
                     backend_names[backend], target->name);
        report_remedy(
            diagnostics,
            "leave the back end out: the program of back end 'mcu' also runs on this machine");
    }
    return false;
}

/* Where a core has no such instruction, newlib's fma rounds twice. */
bool check_rounding(const struct model *model, const struct target *target,
                    struct diagnostics *diagnostics)
{
    if (!model->fuses || !target->core)
        return true;
    report_error(diagnostics, (struct source_location){model->source, 0, 0},
                 "'multiply_add: fused' is not for a target with a core, such as '%s'",
                 target->name);
    report_remedy(diagnostics, "remove it: the C library of a small core may round twice");
    return false;
}

bool backend_choose(const char *name, const struct target *target, enum backend *backend,
                    struct diagnostics *diagnostics)
{
    static const enum backend defaults[TARGET_KIND_COUNT] = {
        [TARGET_CLUSTER] = BACKEND_BUS,
        [TARGET_ACCELERATOR] = BACKEND_OPENCL,
        [TARGET_MCU] = BACKEND_MCU,
        [TARGET_GPU] = BACKEND_OPENCL,
    };
    if (!name) {
        *backend = target->has_tiles  ? BACKEND_TILES
                   : target->has_cuda ? BACKEND_CUDA
                                      : defaults[target->kind];
        return true;
    }
    for (*backend = 0; *backend < BACKEND_COUNT; ++*backend) {
        if (strcmp(name, backend_names[*backend]) == 0)
            return suits(*backend, target, diagnostics);
    }
    report_error(diagnostics, NOWHERE, "there is no back end '%s'", name);
    suggest_name(diagnostics, name, backend_names, BACKEND_COUNT);
    return false;
}

/* No larger than the longest message needs, but with room for the runtime's own frames. */
static int64_t frame_bytes(int64_t payload, int64_t header, int64_t longest_message)
{
    int64_t bytes = longest_message < payload - header ? header + longest_message : payload;
    return MAX(bytes, LEAST_PAYLOAD);
}

int64_t bus_most_nodes(const struct target *target)
{
    int bits = identifier_bits(target->bus.framing);
    return bits ? MIN((1 << bits) - 1 - target->bus.first_identifier, BUS_MOST_NODES)
                : BUS_MOST_NODES;
}

static int bus_frame_bytes(const struct target *target, int64_t longest_message)
{
    int64_t payload = MIN(target->bus.largest_payload, BUS_MOST_PAYLOAD);
    return (int)frame_bytes(payload, BUS_HEADER_BYTES, longest_message);
}

/* It does not fall as the frames or the nodes grow, and no plan has less. */
static int64_t least_window_bytes(const struct bus *bus, int frame, double nodes)
{
    if (bus->window)
        return MIN(bus->window, BUS_MOST_CELLS * (int64_t)frame);
    struct bus_windows windows = bus_windows_of(bus, frame, fmin(nodes, BUS_BOUNDED_NODES), NULL);
    return window_bytes(&windows);
}

static struct runtime_size bus_size(const struct target *target, struct bus_windows windows,
                                    int64_t bytes, int places)
{
    int state = BUS_STATE_BYTES + BUS_CHANNEL_BYTES * windows.node_channels +
                BUS_PLACE_BYTES * places + core_or_stand_in(target->core)->library_bytes;
    return (struct runtime_size){windows.frame_bytes, windows,
                                 roundup(bytes + windows.frame_bytes, WORD_BYTES), state};
}

struct runtime_size least_bus_size(const struct target *target, int64_t longest_message,
                                   double nodes, int places)
{
    int frame = bus_frame_bytes(target, longest_message);
    return bus_size(target, (struct bus_windows){frame, .node_channels = 1},
                    least_window_bytes(&target->bus, frame, fmax(nodes, 1)), places);
}

/* Where `f64` is in hardware, newlib has another sinf and cosf, which set errno too. */
static bool sets_errno(const struct expr *expr, void *has_f64)
{
    if (expr->kind == EXPR_SIN || expr->kind == EXPR_COS)
        return expr->type == TYPE_F32 && *(bool *)has_f64;
    return type_facts[expr->type].is_float &&
           (expr->kind == EXPR_SQRT || expr->kind == EXPR_EXP || expr->kind == EXPR_LOG ||
            expr->kind == EXPR_POW || expr->kind == EXPR_REMAINDER);
}

int errno_bytes(const struct model *model, const struct target *target)
{
    const struct core *core = core_or_stand_in(target->core);
    bool has_f64 = core->has_f64;
    return any_right_side_has(model, sets_errno, &has_f64) ? core->errno_bytes : 0;
}

static struct runtime_size planned_bus_size(const struct plan *plan, const struct target *target)
{
    int frame = bus_frame_bytes(target, plan->longest_message);
    double nodes = fmax(isl_val_get_d(plan->processor_count), 1);
    struct bus_windows windows = bus_windows_of(&target->bus, frame, nodes, &plan->readership);
    int64_t least = least_window_bytes(&target->bus, frame, nodes);
    windows.node_cells =
        MAX(windows.node_cells, (int)howmany(least, windows.cell_bytes + BUS_MARK_BYTES));
    struct runtime_size size =
        bus_size(target, windows, window_bytes(&windows), plan_most_places(plan));
    size.state_bytes += errno_bytes(plan->model, target);
    return size;
}

static struct runtime_size mpi_size(int64_t longest_message, const struct plan *plan)
{
    bool is_large = plan && isl_val_cmp_si(plan->memory_bytes, MPI_LARGE_MEMORY) >= 0;
    int64_t frame = frame_bytes(is_large ? MPI_LARGE_PAYLOAD : MPI_PAYLOAD, 0, longest_message);
    return (struct runtime_size){.frame_bytes = frame,
                                 .message_bytes = MPI_FRAMES * roundup(frame, WORD_BYTES),
                                 .state_bytes = MPI_STATE_BYTES};
}

static struct runtime_size tile_size(const struct target *target, int64_t longest_message)
{
    int64_t frame = frame_bytes(target->bus.largest_payload, 0, longest_message);
    return (struct runtime_size){.frame_bytes = frame,
                                 .message_bytes = TILE_FRAMES * roundup(frame, WORD_BYTES),
                                 .state_bytes = TILE_STATE_BYTES};
}

int64_t tile_inbox_bytes(struct runtime_size runtime)
{
    return TILE_FRAMES * roundup(runtime.frame_bytes, WORD_BYTES) + TILE_INBOX_STATE_BYTES;
}

struct runtime_size runtime_size(enum backend backend, const struct target *target,
                                 int64_t longest_message)
{
    switch (backend) {
    case BACKEND_BUS:
        return least_bus_size(target, longest_message, 1, 0);
    case BACKEND_MPI:
        return mpi_size(longest_message, NULL);
    case BACKEND_TILES:
        return tile_size(target, longest_message);
    case BACKEND_MCU: /* the equation that divided by zero, and padding */
        return (struct runtime_size){.state_bytes = WORD_BYTES};
    default:
        return (struct runtime_size){0};
    }
}

struct runtime_size plan_runtime_size(const struct plan *plan, const struct target *target)
{
    if (plan->backend == BACKEND_MPI)
        return mpi_size(plan->longest_message, plan);
    return plan->backend == BACKEND_BUS
               ? planned_bus_size(plan, target)
               : runtime_size(plan->backend, target, plan->longest_message);
}
