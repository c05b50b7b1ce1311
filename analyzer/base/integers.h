/* What C's integers lack. */
#ifndef PARE_BASE_INTEGERS_H
#define PARE_BASE_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 wide;

/* These round down, where C rounds towards zero. The divisor is positive. */
static inline int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

static inline int64_t floor_modulo(int64_t dividend, int64_t divisor)
{
    int64_t remainder = dividend % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

static inline bool is_power_of_two(uint64_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

#endif
