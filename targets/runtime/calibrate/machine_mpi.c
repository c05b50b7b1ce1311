/* Rank 0 measures, and rank 1 answers each broadcast with one of its own. */
#include "machine.h"

#include <mpi.h>

/* Rank 0 announces its arguments, and rank 1 takes them in place of its own. Gives the rounds. */
static int64_t exchange_with_peer(int bytes, int64_t rounds)
{
    static char frame[PAYLOAD];
    int64_t order[2] = {bytes, rounds};
    MPI_Bcast(order, 2, MPI_INT64_T, 0, MPI_COMM_WORLD);
    for (int64_t i = 0; i < 2 * order[1]; i++)
        MPI_Bcast(frame, (int)order[0], MPI_BYTE, (int)(i % 2), MPI_COMM_WORLD);
    return order[1];
}

static void exchange(int bytes, int64_t rounds)
{
    exchange_with_peer(bytes, rounds);
}

int main(int count, char **words)
{
    int rank = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        calibrate((struct machine){.compute = compute_here, .exchange = exchange});
    /* No rounds means the end. */
    while (exchange_with_peer(0, 0) > 0)
        continue;
    MPI_Finalize();
    return 0;
}
