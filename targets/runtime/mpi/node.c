/* The rank of one processor: its buffers and its steps. */
#include "link.h"

#include "node_steps.h"

static struct pare_memory memory;

PARE_ASSERT(rank_is_within_allocated_bytes,
            sizeof memory + PARE_RUNTIME_BYTES <= PARE_ALLOCATED_BYTES);

void pare_node(pare_link link)
{
    for (uint64_t call = 1; call <= PARE_CALLS; call++)
        pare_run_node(&memory, link, link->rank, call);
}
