#include "target/core.h"

#define ARM_TOOLS                                                                                  \
    .gcc_prefix = "arm-none-eabi-", .emulator = "qemu-system-arm", .library_bytes = 12,            \
    .errno_bytes = 1080, .packages = "gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm"

const struct core cores[CORE_COUNT] = {
    {
        CORE_CORTEX_M0PLUS, "cortex-m0plus", .triple = "thumbv6m-none-eabi", ARM_TOOLS,
        .gcc_flags = "-mcpu=cortex-m0plus -mthumb",
        .machine = "microbit", /* a Cortex-M0, which has the same instructions */
    },
    {
        CORE_CORTEX_M4,
        "cortex-m4",
        .triple = "thumbv7em-none-eabihf",
        ARM_TOOLS,
        .gcc_flags = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16",
        .machine = "mps2-an386",
        .has_dsp = true,
        .has_f32 = true,
    },
    {
        CORE_CORTEX_M7,
        "cortex-m7",
        .triple = "thumbv7em-none-eabihf",
        ARM_TOOLS,
        .gcc_flags = "-mcpu=cortex-m7 -mthumb -mfloat-abi=hard -mfpu=fpv5-d16",
        .machine = "mps2-an500",
        .has_dsp = true,
        .has_f32 = true,
        .has_f64 = true,
    },
    {
        CORE_CORTEX_M55,
        "cortex-m55",
        .triple = "thumbv8.1m.main-none-eabihf",
        ARM_TOOLS,
        .gcc_flags = "-mcpu=cortex-m55 -mthumb -mfloat-abi=hard",
        .machine = "mps3-an547",
        .has_dsp = true,
        .has_mve = true,
        .has_f32 = true,
        .has_f64 = true,
    },
    {
        CORE_RV32IMC,
        "rv32imc",
        .triple = "riscv32-unknown-elf",
        .gcc_prefix = "riscv64-unknown-elf-",
        .gcc_flags = "-march=rv32imc -mabi=ilp32 --specs=picolibc.specs",
        .packages = "gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf qemu-system-misc",
        .emulator = "qemu-system-riscv32",
        .machine = "virt",
        .library_bytes = 60,
    },
};

const struct core stand_in_core = {
    CORE_COUNT,
    "cortex-m3",
    .triple = "thumbv7m-none-eabi",
    ARM_TOOLS,
    .gcc_flags = "-mcpu=cortex-m3 -mthumb",
    .machine = "mps2-an385",
};
