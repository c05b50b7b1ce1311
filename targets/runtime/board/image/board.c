/*
 * Start-up code for the boards that QEMU emulates. The emulator loads every section in its place,
 * and semihosting joins the image to the host. Nothing here belongs in a real firmware.
 */
#include "board.h"

enum {
    SEMIHOST_OPEN = 0x01,
    SEMIHOST_PRINT = 0x04,
    SEMIHOST_WRITE = 0x05,
    SEMIHOST_READ = 0x06,
    SEMIHOST_EXIT = 0x18,
    OPEN_TO_READ = 0,
    OPEN_TO_WRITE = 4,
    EXIT_DONE = 0x20026,
    EXIT_ERROR = 0x20023,
    STACK_PAINT = 0x5A5AC3C3,
};

/* board.ld places these, outside of the sections that are measured. */
extern volatile uint32_t board_stack_bottom[], board_stack_top[];
extern struct {
    uintptr_t input, output;
} board_state;

/* A device's register. */
#define WORD_AT(address) (*(volatile uint32_t *)(address)) /* NOLINT(performance-no-int-to-ptr) */

#if defined(BOARD_microbit)
/* The nRF51's TIMER0 and TIMER1, with 32 bits and prescalers of 1 and 512. */
#define SLOW_TICK_NS 32000

static void start_counters(void)
{
    for (uint32_t timer = 0; timer < 2; timer++) {
        uintptr_t base = 0x40008000 + 0x1000 * timer;
        WORD_AT(base + 0x508) = 3;
        WORD_AT(base + 0x510) = 9 * timer;
        WORD_AT(base) = 1;
    }
}

static struct board_span counters(void)
{
    WORD_AT(0x40008040) = WORD_AT(0x40009040) = 1; /* captures them */
    return (struct board_span){WORD_AT(0x40008540), WORD_AT(0x40009540)};
}
#elif defined(BOARD_virt)
/* The machine timer's 64 bits, without the lowest 16 for the slow counter. */
#define SLOW_TICK_NS 6553600
#define start_counters() ((void)0)

static struct board_span counters(void)
{
    uint32_t low = WORD_AT(0x0200BFF8);
    return (struct board_span){low, WORD_AT(0x0200BFFC) << 16 | low >> 16};
}
#else
/* COUNTER and CLK100HZ in the FPGA of an MPS2 or MPS3. */
#ifdef BOARD_mps3_an547
#define FPGA 0x59302000
#else
#define FPGA 0x40028000
#endif
#define SLOW_TICK_NS 10000000
#define start_counters() ((void)0)

static struct board_span counters(void)
{
    return (struct board_span){WORD_AT(FPGA + 0x18), WORD_AT(FPGA + 0x14)};
}
#endif

/*
 * The processor's part: `board_reset` sets it up for `board_start`, and `board_call` calls a
 * function with the stack pointer at `stack`.
 */
void board_start(void);
void board_fault(void);
void board_return(void);
void board_loop(void);
uintptr_t board_semihost(uintptr_t operation, uintptr_t argument);
void board_call(uintptr_t argument, void (*function)(void), volatile uint32_t *stack);

#ifdef __riscv
__asm__(".pushsection .vectors, \"ax\"\n"
        ".option push\n .option arch, +zicsr\n .option norvc\n"
        ".global board_reset\n board_reset:\n"
        "    la sp, board_own_stack_top\n la tp, board_thread\n"
        "    la t0, 1f\n csrw mtvec, t0\n tail board_start\n"
        "1:  la sp, board_own_stack_top\n tail board_fault\n"
        "board_semihost:\n"
        "    slli zero, zero, 0x1f\n ebreak\n srai zero, zero, 7\n"
        "board_return:\n ret\n"
        "board_loop:\n addi a0, a0, -1\n bnez a0, board_loop\n ret\n"
        "board_call:\n"
        "    sw sp, 0(a2)\n sw ra, 4(a2)\n mv sp, a2\n jalr a1\n"
        "    lw ra, 4(sp)\n lw sp, 0(sp)\n ret\n"
        ".option pop\n .popsection");
#else
__asm__(".pushsection .vectors, \"a\"\n"
        "    .word board_own_stack_top, board_reset, board_trap, board_trap\n"
        ".popsection\n .pushsection .text.board, \"ax\"\n .syntax unified\n"
        ".global board_reset\n .thumb_func\n board_reset:\n"
#ifdef __ARM_FP
        "    ldr r0, =0xE000ED88\n ldr r1, =0xF00000\n str r1, [r0]\n dsb\n isb\n" /* the FPU */
#endif
        "    bl board_start\n"
        ".thumb_func\n board_trap:\n"
        "    ldr r0, =board_own_stack_top\n mov sp, r0\n bl board_fault\n"
        ".thumb_func\n board_semihost:\n bkpt 0xAB\n"
        ".thumb_func\n board_return:\n bx lr\n"
        ".thumb_func\n board_loop:\n 1: subs r0, #1\n bne 1b\n bx lr\n"
        ".thumb_func\n board_call:\n"
        "    push {r4, lr}\n mov r4, sp\n mov sp, r2\n blx r1\n mov sp, r4\n pop {r4, pc}\n"
        ".ltorg\n .popsection");
#endif

void board_stop(void)
{
    for (;;)
        board_semihost(SEMIHOST_EXIT, EXIT_ERROR);
}

void board_fail(const char *message)
{
    board_semihost(SEMIHOST_PRINT, (uintptr_t)message);
    board_stop();
}

void board_fault(void)
{
    board_fail("error: the processor faulted\n");
}

static void pass(uintptr_t operation, uintptr_t file, uintptr_t bytes, uint32_t count)
{
    while (count > 0) {
        uintptr_t request[] = {file, bytes, count};
        uintptr_t left = board_semihost(operation, (uintptr_t)request);
        if (left >= count)
            board_stop(); /* the host has gone */
        bytes += count - left;
        count = left;
    }
}

void board_read(void *bytes, uint32_t count)
{
    pass(SEMIHOST_READ, board_state.input, (uintptr_t)bytes, count);
}

void board_write(const void *bytes, uint32_t count)
{
    pass(SEMIHOST_WRITE, board_state.output, (uintptr_t)bytes, count);
}

/* Not inlined, so that the empty call and the real one have the same instructions around them. */
__attribute__((noinline)) static void time_call(void (*function)(void), uintptr_t argument,
                                                struct board_span *span)
{
    struct board_span before = counters();
    board_call(argument, function, board_stack_top);
    struct board_span after = counters();
    span->ticks = after.ticks - before.ticks;
    span->slow_ticks = after.slow_ticks - before.slow_ticks;
}

void board_measure(void (*function)(void), uintptr_t argument, struct board_report *report)
{
    report->slow_tick_ns = SLOW_TICK_NS;
    time_call(board_loop, BOARD_KNOWN_TURNS, &report->known);
    time_call(board_return, 0, &report->empty);
    time_call(function, argument, &report->call);
    volatile uint32_t *deepest = board_stack_bottom;
    while (deepest != board_stack_top && *deepest == STACK_PAINT)
        deepest++;
    if (deepest == board_stack_bottom)
        board_fail("error: the emulated board's stack overflowed\n");
    report->stack_bytes = (uint32_t)((uintptr_t)board_stack_top - (uintptr_t)deepest);
}

static uintptr_t open_console(uintptr_t mode)
{
    static const char name[] = ":tt";
    volatile uintptr_t request[3];
    request[0] = (uintptr_t)name;
    request[1] = mode;
    request[2] = sizeof name - 1;
    return board_semihost(SEMIHOST_OPEN, (uintptr_t)request);
}

void board_start(void)
{
    for (volatile uint32_t *word = board_stack_bottom; word != board_stack_top; word++)
        *word = STACK_PAINT;
    board_state.input = open_console(OPEN_TO_READ);
    board_state.output = open_console(OPEN_TO_WRITE);
    start_counters();
    board_main();
    board_semihost(SEMIHOST_EXIT, EXIT_DONE);
}
