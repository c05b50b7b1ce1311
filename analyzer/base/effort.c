#include "base/effort.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <gmp.h>
#include <isl/ctx.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* GMP's hooks take no context. */
static uint64_t allowance = UINT64_MAX;
static uint64_t unpaid_limbs;
static uint64_t entries_left = UINT64_MAX;
static int (*last_word)(void *context);
static void *last_word_context;

void effort_allow_or(uint64_t units, int (*explain)(void *context), void *context)
{
    allowance = units ? units : UINT64_MAX;
    unpaid_limbs = 0;
    entries_left = UINT64_MAX;
    last_word = explain;
    last_word_context = context;
}

void effort_allow(uint64_t units)
{
    effort_allow_or(units, NULL, NULL);
}

void effort_limit_pivots(void)
{
    enum {
        ENTRIES_A_UNIT = 2
    };
    entries_left = effort_is_limited() ? ENTRIES_A_UNIT * allowance : UINT64_MAX;
}

bool effort_is_limited(void)
{
    return allowance < UINT64_MAX / 2;
}

uint64_t effort_left(void)
{
    return allowance;
}

void effort_give_up(void)
{
    _exit(last_word ? last_word(last_word_context) : EXIT_OUT_OF_WORK);
}

void effort_foresee(uint64_t before, int times)
{
    if (before - allowance > before / ((uint64_t)times + 1))
        effort_give_up();
}

/* isl exports this, but no installed header declares it. */
void isl_blk_clear_cache(isl_ctx *ctx);

void effort_drop_spares(isl_ctx *ctx)
{
    isl_blk_clear_cache(ctx);
}

void effort_spend(uint64_t units)
{
    if (units > allowance)
        effort_give_up();
    allowance -= units;
}

/*
 * isl pivots in place, and an integer program that needs many cuts can do so for minutes without
 * an allocation. This takes the place of the function that divides each changed row by its common
 * factor.
 */
void isl_seq_normalize(isl_ctx *ctx, mpz_t *row, unsigned length);

__attribute__((visibility("default"))) void isl_seq_normalize(isl_ctx *ctx, mpz_t *row,
                                                              unsigned length)
{
    enum {
        LIMBS_A_UNIT = 32
    };
    static void (*original)(isl_ctx *, mpz_t *, unsigned);
    if (!original)
        *(void **)&original = checked(dlsym(RTLD_NEXT, "isl_seq_normalize"));
    if (length > entries_left)
        effort_give_up();
    entries_left -= length;
    unpaid_limbs += length > 0 ? length * mpz_size(row[0]) : 0;
    effort_spend(unpaid_limbs / LIMBS_A_UNIT);
    unpaid_limbs %= LIMBS_A_UNIT;
    original(ctx, row, length);
}

/*
 * Nearly all of isl's integers are a limb or two long and short-lived. Lists of freed ones are
 * quicker than malloc, but would hide faults from ASan.
 */
#ifdef __SANITIZE_ADDRESS__
static const bool RECYCLES = false;
#else
static const bool RECYCLES = true;
#endif

struct spare {
    struct spare *next;
    mp_limb_t rest[2];
};

static struct spare *spares;

static bool is_small(size_t size)
{
    return RECYCLES && size <= sizeof(struct spare);
}

static void *allocate_limbs(size_t size)
{
    effort_spend(1);
    struct spare *spare = spares;
    if (!is_small(size) || !spare)
        return checked(malloc(is_small(size) ? sizeof *spare : size));
    spares = spare->next;
    return spare;
}

static void *resize_limbs(void *limbs, size_t old_size, size_t size)
{
    if (is_small(old_size) && is_small(size))
        return limbs;
    /* Numbers that keep growing, as in an integer program's cuts, are changed in place. */
    effort_spend(is_small(size) ? 0 : size / sizeof(mp_limb_t));
    return checked(realloc(limbs, is_small(size) ? sizeof(struct spare) : size));
}

static void free_limbs(void *limbs, size_t size)
{
    struct spare *spare = limbs;
    if (!is_small(size)) {
        free(limbs);
        return;
    }
    spare->next = spares;
    spares = spare;
}

void effort_start(void)
{
    /* Arenas grow and shrink all the time; returning their pages each time is what costs most. */
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mp_set_memory_functions(allocate_limbs, resize_limbs, free_limbs);
}
