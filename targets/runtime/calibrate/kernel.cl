/* The host puts operations.h in front of this. */

kernel void compute(int operation, long rounds, global int *one)
{
    if (get_local_id(0) == 0)
        *one = repeat_operation((enum operation)operation, rounds, *one) | 1;
}

/* Two processing elements hand a frame back and forth through local memory. */
kernel void exchange(int bytes, long rounds, global int *one)
{
    volatile local uchar frames[2][PAYLOAD];
    int self = (int)get_local_id(0);
    for (long turn = 0; turn < 2 * rounds; turn++) {
        for (int i = 0; i < bytes && turn % 2 == self; i++)
            frames[self][i] = frames[1 - self][i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
