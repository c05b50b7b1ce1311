/* Calls the generated function for `make run` and `make check`. */
#include "driver.h"

#include PARE_RUN_HEADER

int pare_compute(void *const *values)
{
    int failed = PARE_RUN(PARE_ARRAYS(values));
#ifdef PARE_COUNT_TRAFFIC
    pare_traffic_statistics(PARE_TRAFFIC);
#endif
    return failed;
}

int main(int count, char **words)
{
    return pare_drive(count, words);
}
