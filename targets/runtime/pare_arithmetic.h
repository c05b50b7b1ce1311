/*
 * A model's arithmetic, where C's own operators would overflow, be undefined or be left to the
 * compiler. This is C99, OpenCL C and CUDA. Define PARE_USES_FLOATS first if there are any, and
 * PARE_USES_MATH for sqrt, sin and the like. A kernel first defines the types of <stdint.h>.
 */
#ifndef PARE_ARITHMETIC_H
#define PARE_ARITHMETIC_H

#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define PARE_HAS_F64
#endif
#define PARE_F32_NAME(name) name

#elif defined(__CUDACC__)
#define PARE_HAS_F64
#define PARE_F32_NAME(name) name##f

#else
#include <float.h>
#include <stdint.h>
#ifdef PARE_USES_MATH
#include <math.h>
#endif
#define PARE_HAS_F64
#define PARE_F32_NAME(name) name##f

/* A fused a * b + c rounds once where the model rounds twice. GCC ignores the standard pragma. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
/* GCC 12 may index from address 0, take that for a null pointer, and drop the whole function. */
#pragma GCC optimize("no-delete-null-pointer-checks")
#else
#pragma STDC FP_CONTRACT OFF
#endif
/* Helium's floats flush subnormals to 0. Clang needs -fno-vectorize -fno-slp-vectorize for this. */
#if defined(__ARM_FEATURE_MVE) && defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-loop-vectorize", "no-tree-slp-vectorize")
#ifdef PARE_USES_FLOATS
/* Binutils 2.40 takes a conditional conversion, VCVTNE, for a vector's VCVTN. */
#pragma GCC optimize("no-if-conversion2")
#endif
#endif
/* Where a word stands in for a vector, GCC 12 gets the upper halves of products wrong (106322). */
#if defined(__GNUC__) && __GNUC__ == 12 && !defined(__SSE2__) && !defined(__ARM_NEON)
#pragma GCC optimize("no-tree-loop-vectorize", "no-tree-slp-vectorize")
#endif
#ifdef __FAST_MATH__
#error "-ffast-math and -Ofast reorder operations, which changes the results: leave them out"
#endif
#if FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "this compiler keeps excess precision, which changes the results: try -msse2 -mfpmath=sse"
#endif
#endif

/* The routes of values: from the host, between processors, and to the host. */
#define PARE_INPUTS 0
#define PARE_VALUES 1
#define PARE_RESULTS 2

/* A stage that is a function of its own has all the registers to itself. */
#ifdef __GNUC__
#define PARE_APART __attribute__((noinline))
#else
#define PARE_APART
#endif

/* This stands before a loop of a few turns, to be written out. */
#if defined(__clang__) || defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define PARE_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && (__GNUC__ >= 8)
#define PARE_UNROLL _Pragma("GCC unroll 160")
#else
#define PARE_UNROLL
#endif

/* And this before one that GCC would write out, as it expects the constants in it to fold away. */
#if defined(__GNUC__) && !defined(__clang__) && (__GNUC__ >= 8)
#define PARE_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define PARE_KEEP_LOOP
#endif

#ifdef __GNUC__
#define PARE_ALIGNED __attribute__((aligned(8)))
#else
#define PARE_ALIGNED
#endif

/* C leaves these two to the compiler. */
typedef char pare_integers_wrap[(int8_t)200 == -56 && -8 >> 1 == -4 ? 1 : -1];

#define PARE_I64_MAX ((int64_t)0x7fffffffffffffff)
#define PARE_I64_MIN (-PARE_I64_MAX - 1)

/* Both arms of a selection are evaluated, as in the model. */
#define PARE_DEFINE_CHOICES(name, type)                                                            \
    static inline type pare_min_##name(type a, type b)                                             \
    {                                                                                              \
        return (b < a) ? b : a;                                                                    \
    }                                                                                              \
    static inline type pare_max_##name(type a, type b)                                             \
    {                                                                                              \
        return (a < b) ? b : a;                                                                    \
    }                                                                                              \
    static inline type pare_select_##name(int holds, type a, type b)                               \
    {                                                                                              \
        return holds ? a : b;                                                                      \
    }

/* Some comparisons are functions because compilers warn of those that they can decide. */
#define PARE_DEFINE_INTEGER(name, type)                                                            \
    PARE_DEFINE_CHOICES(name, type)                                                                \
    static inline int pare_equal_##name(type a, type b)                                            \
    {                                                                                              \
        return a == b;                                                                             \
    }                                                                                              \
    static inline int pare_less_##name(type a, type b)                                             \
    {                                                                                              \
        return a < b;                                                                              \
    }

/* A shift by a count outside 0 .. 63 shifts all bits out. */
#define PARE_DEFINE_SHIFTS(name, type)                                                             \
    static inline type pare_shift_left_##name(type a, type count)                                  \
    {                                                                                              \
        return ((uint64_t)count < 64u) ? (type)((uint64_t)a << (uint64_t)count) : (type)0;         \
    }                                                                                              \
    static inline type pare_shift_right_##name(type a, type count)                                 \
    {                                                                                              \
        return ((uint64_t)count < 64u) ? (a >> count) : (a >> 63 >> 1);                            \
    }

PARE_DEFINE_INTEGER(i32, int32_t)
PARE_DEFINE_INTEGER(i64, int64_t)
PARE_DEFINE_INTEGER(u64, uint64_t)
PARE_DEFINE_SHIFTS(i64, int64_t)
PARE_DEFINE_SHIFTS(u64, uint64_t)

/* These four are used only where the result is known to fit, and a dividend not to be negative. */
static inline int32_t pare_shift_left_i32(int32_t a, int32_t count)
{
    const uint32_t shifted = (uint32_t)a << (uint32_t)count;
    return (int32_t)shifted;
}

static inline int32_t pare_abs_i32(int32_t a)
{
    return (a < 0) ? -a : a;
}

static inline int32_t pare_floor_divide_i32(int32_t a, int32_t b)
{
    const uint32_t quotient = (uint32_t)a / (uint32_t)b;
    return (int32_t)quotient;
}

static inline int32_t pare_mod_i32(int32_t a, int32_t b)
{
    const uint32_t rest = (uint32_t)a % (uint32_t)b;
    return (int32_t)rest;
}

/*
 * These divide a number that pare knows to be small by `b`, whose reciprocal is about
 * factor / 2^bits. A compiler does not know that, and on some cores calls a routine.
 */
static inline int32_t pare_natural_quotient(int32_t a, int32_t factor, int bits)
{
    const uint32_t quotient = ((uint32_t)a * (uint32_t)factor) >> bits;
    return (int32_t)quotient;
}

static inline int32_t pare_natural_rest(int32_t a, int32_t factor, int bits, int32_t b)
{
    return a - (b * pare_natural_quotient(a, factor, bits));
}

static inline int32_t pare_signed_quotient(int32_t a, int32_t factor, int bits)
{
    return ((a * factor) >> bits) - (a >> 31);
}

static inline int32_t pare_signed_rest(int32_t a, int32_t factor, int bits, int32_t b)
{
    return a - (b * pare_signed_quotient(a, factor, bits));
}

/*
 * GCC joins the products of 64 bits that share a factor, or makes shifts of them. Either takes more
 * instructions on Arm, and with Thumb-1 a stack slot for each step. So these leave it no choice.
 */
#if defined(__GNUC__) && defined(__thumb__) && !defined(PARE_PLAIN_C)
#if defined(__thumb2__)
#define PARE_THUMB_2
#elif __ARM_ARCH >= 6
#define PARE_THUMB_1
#endif
#endif

static inline int64_t pare_multiply_i64(int64_t a, int64_t b)
{
    uint64_t left = (uint64_t)a;
    uint64_t right = (uint64_t)b;
#ifdef PARE_THUMB_1
    if (__builtin_constant_p(left)) {
        __asm__("" : "+r"(left));
    }
    if (__builtin_constant_p(right)) {
        __asm__("" : "+r"(right));
    }
#endif
    left *= right;
    return (int64_t)left;
}

/* A sum may wrap. Its words are apart, as GCC spills a value that needs a pair of registers. */
#if defined(PARE_THUMB_2)
static inline int64_t pare_product(int32_t a, int32_t b)
{
    uint32_t low, high;
    __asm__("smull %0, %1, %2, %3" : "=r"(low), "=r"(high) : "r"(a), "r"(b));
    return (int64_t)(((uint64_t)high << 32) | low);
}

static inline int64_t pare_add_product(int64_t sum, int32_t a, int32_t b)
{
    uint32_t low = (uint32_t)sum;
    uint32_t high = (uint32_t)((uint64_t)sum >> 32);
    __asm__("smlal %0, %1, %2, %3" : "+r"(low), "+r"(high) : "r"(a), "r"(b));
    return (int64_t)(((uint64_t)high << 32) | low);
}

#elif defined(PARE_THUMB_1)
/* It adds up the four products of the factors' halves. */
static __attribute__((noinline, unused)) int64_t pare_add_product(int64_t sum, int32_t a, int32_t b)
{
    uint32_t low = (uint32_t)sum;
    uint32_t high = (uint32_t)((uint64_t)sum >> 32);
    uint32_t low_a, low_b, part;
    __asm__(".syntax unified\n"
            "uxth %4, %2\n uxth %5, %3\n asrs %2, %2, #16\n asrs %3, %3, #16\n"
            "movs %6, %4\n muls %6, %5\n muls %5, %2\n muls %4, %3\n muls %2, %3\n"
            "adds %0, %6\n adcs %1, %2\n"
            "lsls %6, %4, #16\n asrs %4, %4, #16\n adds %0, %6\n adcs %1, %4\n"
            "lsls %6, %5, #16\n asrs %5, %5, #16\n adds %0, %6\n adcs %1, %5"
            : "+l"(low), "+l"(high), "+l"(a), "+l"(b), "=l"(low_a), "=l"(low_b), "=l"(part)
            :
            : "cc");
    return (int64_t)(((uint64_t)high << 32) | low);
}

static inline int64_t pare_product(int32_t a, int32_t b)
{
    return pare_add_product(0, a, b);
}

#else
static inline int64_t pare_product(int32_t a, int32_t b)
{
    return (int64_t)a * b;
}

static inline int64_t pare_add_product(int64_t sum, int32_t a, int32_t b)
{
    const uint64_t total = (uint64_t)sum + (uint64_t)pare_product(a, b);
    return (int64_t)total;
}
#endif

static inline int64_t pare_negate_i64(int64_t a)
{
    const uint64_t negative = ~(uint64_t)a + 1u;
    return (int64_t)negative;
}

static inline int64_t pare_abs_i64(int64_t a)
{
    return (a < 0) ? pare_negate_i64(a) : a;
}

/* Dividing by 0 gives 0. The caller reports it. A quotient in 32 bits is known to fit. */
static inline int32_t pare_divide_i32(int32_t a, int32_t b)
{
    return (b == 0) ? 0 : (a / b);
}

static inline int32_t pare_remainder_i32(int32_t a, int32_t b)
{
    return ((b == 0) || (b == -1)) ? 0 : (a % b);
}

static inline int64_t pare_divide_i64(int64_t a, int64_t b)
{
    return (b == 0) ? 0 : ((b == -1) ? pare_negate_i64(a) : (a / b));
}

static inline int64_t pare_remainder_i64(int64_t a, int64_t b)
{
    return ((b == 0) || (b == -1)) ? 0 : (a % b);
}

static inline uint32_t pare_divide_u32(uint32_t a, uint32_t b)
{
    return (b == 0u) ? 0u : (a / b);
}

static inline uint32_t pare_remainder_u32(uint32_t a, uint32_t b)
{
    return (b == 0u) ? 0u : (a % b);
}

static inline uint64_t pare_divide_u64(uint64_t a, uint64_t b)
{
    return (b == 0u) ? 0u : (a / b);
}

static inline uint64_t pare_remainder_u64(uint64_t a, uint64_t b)
{
    return (b == 0u) ? 0u : (a % b);
}

/* For 0 < b < 65536. A core of 32 bits needs no routine of 64 for these. */
static inline uint64_t pare_divide_in_parts_u64(uint64_t a, uint32_t b)
{
    const uint32_t high = (uint32_t)(a >> 32);
    const uint32_t middle = ((high % b) << 16) | ((uint32_t)a >> 16);
    const uint32_t low = ((middle % b) << 16) | ((uint32_t)a & 0xffffu);
    const uint32_t upper = high / b;
    const uint32_t lower = ((middle / b) << 16) | (low / b);
    return ((uint64_t)upper << 32) | lower;
}

static inline uint64_t pare_remainder_in_parts_u64(uint64_t a, uint32_t b)
{
    const uint32_t rest = (uint32_t)a - ((uint32_t)pare_divide_in_parts_u64(a, b) * b);
    return rest;
}

static inline int64_t pare_divide_in_parts_i64(int64_t a, uint32_t b)
{
    const int64_t size = (int64_t)pare_divide_in_parts_u64((uint64_t)pare_abs_i64(a), b);
    return (a < 0) ? pare_negate_i64(size) : size;
}

static inline int64_t pare_remainder_in_parts_i64(int64_t a, uint32_t b)
{
    const uint32_t rest = (uint32_t)a - ((uint32_t)pare_divide_in_parts_i64(a, b) * b);
    return (int32_t)rest;
}

/* In these two, b is positive. */
static inline int64_t pare_floor_divide_i64(int64_t a, int64_t b)
{
    return (a / b) - (((a % b) < 0) ? 1 : 0);
}

static inline int64_t pare_mod_i64(int64_t a, int64_t b)
{
    return (a % b) + (((a % b) < 0) ? b : 0);
}

/*
 * A float as an integer: truncated, saturated, and 0 for NaN. Positive floats have the order of
 * their bits, which spares a core the routines that compare them, or convert them to 64 bits.
 */
#define PARE_DEFINE_FLOAT(name, type, word, fraction_bits, bias)                                   \
    PARE_DEFINE_CHOICES(name, type)                                                                \
    static inline word pare_bits_##name(type a)                                                    \
    {                                                                                              \
        union {                                                                                    \
            type real;                                                                             \
            word bits;                                                                             \
        } both;                                                                                    \
        both.real = a;                                                                             \
        return both.bits;                                                                          \
    }                                                                                              \
    static inline word pare_power_bits_##name(int exponent)                                        \
    {                                                                                              \
        return ((word)exponent + (bias)) << (fraction_bits);                                       \
    }                                                                                              \
    static inline word pare_infinite_bits_##name(void)                                             \
    {                                                                                              \
        return pare_power_bits_##name((int)(bias) + 1);                                            \
    }                                                                                              \
    static inline uint64_t pare_whole_part_##name(word size)                                       \
    {                                                                                              \
        const uint32_t dropped = (63u + (bias)) - (uint32_t)(size >> (fraction_bits));             \
        const uint64_t digits = ((uint64_t)size << (63u - (fraction_bits))) | ((uint64_t)1 << 63); \
        return (dropped < 64u) ? (digits >> dropped) : 0u;                                         \
    }                                                                                              \
    static inline int64_t pare_to_signed_##name(type a, int bits)                                  \
    {                                                                                              \
        const int64_t most = PARE_I64_MAX >> (64 - bits);                                          \
        const word size = (pare_bits_##name(a) << 1) >> 1;                                         \
        const int is_positive = size == pare_bits_##name(a);                                       \
        if (size >= pare_power_bits_##name(bits - 1)) {                                            \
            return (size > pare_infinite_bits_##name()) ? 0 : (is_positive ? most : (-most - 1));  \
        }                                                                                          \
        if (bits <= 32) {                                                                          \
            return (int32_t)a;                                                                     \
        }                                                                                          \
        return is_positive ? (int64_t)pare_whole_part_##name(size)                                 \
                           : -(int64_t)pare_whole_part_##name(size);                               \
    }                                                                                              \
    static inline uint64_t pare_to_unsigned_##name(type a, int bits)                               \
    {                                                                                              \
        const word size = pare_bits_##name(a);                                                     \
        if (size >= pare_power_bits_##name(bits)) {                                                \
            return (size > pare_infinite_bits_##name()) ? 0u : (~(uint64_t)0 >> (64 - bits));      \
        }                                                                                          \
        return (bits <= 32) ? (uint32_t)a : pare_whole_part_##name(size);                          \
    }

/*
 * A compiler that knows an argument works the result out itself, or calls another function, and
 * may differ from the library in the last bit. `volatile` keeps it from knowing.
 */
#define PARE_DEFINE_CALL(function, name, type, library)                                            \
    static inline type pare_##function##_##name(type a)                                            \
    {                                                                                              \
        volatile type unknown = a;                                                                 \
        return library(unknown);                                                                   \
    }

#define PARE_DEFINE_MATH(name, type, LIBRARY)                                                      \
    PARE_DEFINE_CALL(exp, name, type, LIBRARY(exp))                                                \
    PARE_DEFINE_CALL(log, name, type, LIBRARY(log))                                                \
    PARE_DEFINE_CALL(sin, name, type, LIBRARY(sin))                                                \
    PARE_DEFINE_CALL(cos, name, type, LIBRARY(cos))                                                \
    static inline type pare_pow_##name(type a, type b)                                             \
    {                                                                                              \
        volatile type base = a, exponent = b;                                                      \
        return LIBRARY(pow)(base, exponent);                                                       \
    }                                                                                              \
    static inline type pare_remainder_##name(type a, type b)                                       \
    {                                                                                              \
        return LIBRARY(fmod)(a, b);                                                                \
    }                                                                                              \
    static inline type pare_fma_##name(type a, type b, type c)                                     \
    {                                                                                              \
        return LIBRARY(fma)(a, b, c);                                                              \
    }                                                                                              \
    static inline type pare_sqrt_##name(type a)                                                    \
    {                                                                                              \
        return LIBRARY(sqrt)(a);                                                                   \
    }                                                                                              \
    static inline type pare_abs_##name(type a)                                                     \
    {                                                                                              \
        return LIBRARY(fabs)(a);                                                                   \
    }                                                                                              \
    static inline type pare_round_##name(type a)                                                   \
    {                                                                                              \
        return LIBRARY(round)(a);                                                                  \
    }

PARE_DEFINE_FLOAT(f32, float, uint32_t, 23u, 127u)
#ifdef PARE_USES_MATH
PARE_DEFINE_MATH(f32, float, PARE_F32_NAME)
#endif

#ifdef PARE_HAS_F64
#define PARE_F64_NAME(name) name
PARE_DEFINE_FLOAT(f64, double, uint64_t, 52u, 1023u)
#ifdef PARE_USES_MATH
PARE_DEFINE_MATH(f64, double, PARE_F64_NAME)
#endif
#endif

#endif
