/*
 * A limit on work that does not depend on the machine or its load, so that the same input always
 * gives the same output. isl, PolyLib and barvinok all keep their integers in GMP, so the unit is
 * one allocation by GMP. Ten million of them take about a second.
 */
#ifndef PARE_BASE_EFFORT_H
#define PARE_BASE_EFFORT_H

#include <isl/ctx.h>
#include <stdbool.h>
#include <stdint.h>

/* The exit status of a process that used up its allowance. */
enum {
    EXIT_OUT_OF_WORK = 91
};

/* Starts counting. Call it before anything uses GMP, in a program that has one thread. */
void effort_start(void);

/* From now on this process may do `units` more work, or any amount if that is 0. */
void effort_allow(uint64_t units);

/* The same, but `explain` gets the last word, and gives the exit status. */
void effort_allow_or(uint64_t units, int (*explain)(void *context), void *context);

/*
 * Ends the present allowance early if it goes mostly on isl's pivots, which take up to ten times as
 * long for each unit. That suits work which has something quicker to fall back on.
 */
void effort_limit_pivots(void);

bool effort_is_limited(void);

/* What this process may still do. The difference of two readings is the work between them. */
uint64_t effort_left(void);

/*
 * isl keeps spare integers from earlier work, which save allocations. This frees them, for a job
 * whose work must not depend on what its parent did before.
 */
void effort_drop_spares(isl_ctx *ctx);

/* Accounts for work that does not go through GMP. */
void effort_spend(uint64_t units);

/* Ends the process as if its allowance were used up, for work that is known to be too much. */
_Noreturn void effort_give_up(void);

/* Gives up now unless the work since `effort_left` gave `before` could be done so many times more.
 */
void effort_foresee(uint64_t before, int times);

#endif
