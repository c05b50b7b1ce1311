/* The host puts operations.h in front of this. */

/* The first cell is 1. */
kernel void compute(int operation, long rounds, global int *cells)
{
    if (get_local_id(0) == 0)
        cells[1] = repeat_operation((enum operation)operation, rounds, cells[0]);
}

/* Two processing elements hand a frame back and forth through local memory. */
kernel void exchange(int bytes, long rounds, global int *cells)
{
    volatile local uchar frames[2][PAYLOAD];
    int self = (int)get_local_id(0);
    for (long turn = 0; turn < 2 * rounds; turn++) {
        for (int i = 0; i < bytes && turn % 2 == self; i++)
            frames[self][i] = frames[1 - self][i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
