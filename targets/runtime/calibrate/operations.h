/* Chains of dependent operations, in what C99 and OpenCL C have in common. */
#ifndef PARE_OPERATIONS_H
#define PARE_OPERATIONS_H

#ifdef __OPENCL_VERSION__
typedef long int64_t;
typedef ulong uint64_t;
#define cosf cos
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_F64
#endif
#else
#include <math.h>
#include <stdint.h>
#define HAS_F64
#endif

enum operation {
    ACCESS,
    INTEGER_ADD,
    INTEGER_MULTIPLY,
    INTEGER_DIVIDE,
    F32_ADD,
    F32_MULTIPLY,
    F32_DIVIDE,
    F32_FUNCTION,
    F64_ADD,
    F64_MULTIPLY,
    F64_DIVIDE,
    F64_FUNCTION,
};

enum {
    OPERATIONS_IN_ROUND = 2,
    CELLS = 64,
};

#define CHAIN(type, first, second)                                                                 \
    {                                                                                              \
        type x = (type)(2 * one + 1);                                                              \
        type y = (type)one;                                                                        \
        for (int64_t round = 0; round < rounds; round++) {                                         \
            first;                                                                                 \
            second;                                                                                \
        }                                                                                          \
        return x > y;                                                                              \
    }

/* The compiler must not know that `one` is 1, and the caller must use the result. */
static inline int repeat_operation(enum operation operation, int64_t rounds, int one)
{
    volatile int64_t cells[CELLS] = {0};
    int64_t large = (int64_t)one << 60;
    switch (operation) {
    case ACCESS:
        CHAIN(int64_t, y = cells[round % CELLS], cells[(round + CELLS / 2) % CELLS] = y)
    case INTEGER_ADD:
        CHAIN(uint64_t, x += y, y ^= x)
    case INTEGER_MULTIPLY:
        CHAIN(uint64_t, x *= y, y *= x)
    case INTEGER_DIVIDE:
        CHAIN(int64_t, y = large / x, x = large / y)
    case F32_ADD:
        CHAIN(float, x += y, x -= y)
    case F32_MULTIPLY:
        CHAIN(float, x *= y, x *= y)
    case F32_DIVIDE:
        CHAIN(float, x = y / x, x = y / x)
    case F32_FUNCTION:
        CHAIN(float, x = cosf(y), y = cosf(x))
#ifdef HAS_F64
    case F64_ADD:
        CHAIN(double, x += y, x -= y)
    case F64_MULTIPLY:
        CHAIN(double, x *= y, x *= y)
    case F64_DIVIDE:
        CHAIN(double, x = y / x, x = y / x)
    case F64_FUNCTION:
        CHAIN(double, x = cos(y), y = cos(x))
#endif
    default:
        return 0;
    }
}

#endif
