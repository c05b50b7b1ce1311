#include "base/effort.h"

#include "base/memory.h"

#include <gmp.h>
#include <stdlib.h>
#include <unistd.h>

/* GMP's hooks take no context. */
static uint64_t allowance = UINT64_MAX;

void effort_allow(uint64_t units)
{
    allowance = units ? units : UINT64_MAX;
}

uint64_t effort_left(void)
{
    return allowance;
}

void effort_spend(uint64_t units)
{
    if (units > allowance)
        _exit(EXIT_OUT_OF_WORK);
    allowance -= units;
}

static void *allocate_limbs(size_t size)
{
    effort_spend(1);
    return checked(malloc(size));
}

static void *resize_limbs(void *limbs, size_t old_size, size_t size)
{
    (void)old_size;
    return checked(realloc(limbs, size));
}

void effort_start(void)
{
    mp_set_memory_functions(allocate_limbs, resize_limbs, NULL);
}
