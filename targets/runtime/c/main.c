/* Calls the generated function for `make run` and `make check`. */
#include "driver.h"

#include PARE_RUN_HEADER

#include <stddef.h>

/* A state is passed to the first call, and taken from the last. */
static int run(void *const *values, uint64_t call)
{
    void *arrays[PARE_VARIABLES];
    for (int i = 0; i < PARE_VARIABLES; i++) {
        uint64_t moves_in = pare_variables[i].role == PARE_INPUT ? 1 : PARE_CALLS;
        arrays[i] = pare_variables[i].state < 0 || call == moves_in ? values[i] : NULL;
    }
    return PARE_RUN(PARE_ARRAYS(arrays));
}

int pare_compute(void *const *values)
{
    int failed = 0;
    for (uint64_t call = 1; call <= PARE_CALLS && !failed; call++)
        failed = run(values, call);
#ifdef PARE_COUNT_TRAFFIC
    pare_traffic_statistics(PARE_TRAFFIC);
#endif
    return failed;
}

int main(int count, char **words)
{
    return pare_drive(count, words);
}
