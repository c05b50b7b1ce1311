/* One process, which sends no messages. */
#include "machine.h"

int main(void)
{
    calibrate((struct machine){.compute = compute_here});
    return 0;
}
