/* The processor cores that pare knows: what each can do, and how to compile for it and emulate it.
 */
#ifndef PARE_TARGET_CORE_H
#define PARE_TARGET_CORE_H

#include <stdbool.h>

enum core_id {
    CORE_CORTEX_M0PLUS,
    CORE_CORTEX_M4,
    CORE_CORTEX_M7,
    CORE_CORTEX_M55,
    CORE_RV32IMC,
    CORE_COUNT,
};

struct core {
    enum core_id id;
    const char *name;
    const char *triple;     /* clang's --target */
    const char *gcc_prefix; /* of the names of gcc and its binutils */
    const char *gcc_flags;
    const char *packages; /* Debian's, for that compiler, its C library and the emulator */
    const char *emulator; /* the QEMU program */
    const char *machine;  /* its -M */
    int library_bytes;    /* of RAM, at most, for the mathematical functions of its C library */
    int errno_bytes; /* more with those that set errno, which newlib has in a large structure */
    bool has_dsp;    /* Arm's DSP extension: SMLAD, SXTB16, QADD */
    bool has_mve;    /* Arm's vector extension, Helium */
    bool has_f32;    /* in hardware, under `gcc_flags` */
    bool has_f64;
};

extern const struct core cores[CORE_COUNT];

/* A Cortex-M3, whose tools build and run the nodes of a target without a core. */
extern const struct core stand_in_core;

static inline const struct core *core_or_stand_in(const struct core *core)
{
    return core ? core : &stand_in_core;
}

#endif
