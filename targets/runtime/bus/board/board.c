/*
 * Start-up code and a port for a bare Cortex-M: Arm's MPS2 board with the AN385 image, as QEMU
 * emulates it. Frames cross the first UART, each after its length in two bytes. Messages and the
 * exit status go through semihosting. For your own board, replace this file and board.ld.
 */
#include "bus.h"
#include "port.h"

#ifndef NODE
#define NODE 0
#endif

/* board.ld places these. */
extern volatile struct {
    uint32_t data, state, control, interrupts, baud_divider;
} board_uart;
extern volatile const uint32_t board_centiseconds;
extern const uint32_t board_data_image[];
extern uint32_t board_data[], board_bss[], board_bss_end[];
extern volatile uint32_t board_stack_bottom[], board_stack_top[];

enum {
    UART_TRANSMIT = 1, /* in `control`, enabled; in `state`, full */
    UART_RECEIVE = 2,
    SEMIHOST_WRITE = 0x04,
    SEMIHOST_EXIT = 0x18,
    EXIT_DONE = 0x20026,
    EXIT_ERROR = 0x20023,
    STACK_PAINT = 0x5A5AC3C3,
};

/* Without this, the mathematical functions bring in newlib's whole per-thread structure. */
int *board_errno(void) __asm__("__errno");
int *board_errno(void)
{
    static int number;
    return &number;
}

static void semihost(uint32_t operation, uintptr_t argument)
{
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xAB"
                     :
                     : "r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
}

static void write_byte(unsigned byte)
{
    while (board_uart.state & UART_TRANSMIT) {
    }
    board_uart.data = byte & 0xFF;
}

static unsigned read_byte(void)
{
    while (!(board_uart.state & UART_RECEIVE)) {
    }
    return board_uart.data & 0xFF;
}

void pare_port_broadcast(const uint8_t *frame, unsigned length)
{
    write_byte(length);
    write_byte(length >> 8);
    for (unsigned i = 0; i < length; i++)
        write_byte(frame[i]);
}

unsigned pare_port_receive(uint8_t *frame, unsigned capacity, uint32_t milliseconds)
{
    uint32_t since = pare_port_milliseconds();
    while (!(board_uart.state & UART_RECEIVE)) {
        if (pare_port_milliseconds() - since >= milliseconds)
            return 0;
    }
    unsigned length = read_byte();
    length |= read_byte() << 8;
    for (unsigned i = 0; i < length; i++) {
        uint8_t byte = (uint8_t)read_byte();
        if (i < capacity)
            frame[i] = byte;
    }
    return length < capacity ? length : capacity;
}

uint32_t pare_port_milliseconds(void)
{
    return 10 * board_centiseconds;
}

void pare_port_stop(enum pare_problem problem, unsigned detail)
{
    (void)problem; /* the host has been told */
    (void)detail;
    for (;;)
        semihost(SEMIHOST_EXIT, EXIT_ERROR);
}

static void report_stack(void)
{
    volatile uint32_t *deepest = board_stack_bottom;
    while (*deepest == STACK_PAINT)
        deepest++;
    uintptr_t bytes = (uintptr_t)board_stack_top - (uintptr_t)deepest;
    char text[12];
    char *digits = text + sizeof text - 1;
    for (*digits = 0; bytes > 0; bytes /= 10)
        *--digits = (char)('0' + bytes % 10);
    semihost(SEMIHOST_WRITE, (uintptr_t) "stack_bytes: ");
    semihost(SEMIHOST_WRITE, (uintptr_t)digits);
    semihost(SEMIHOST_WRITE, (uintptr_t) "\n");
}

void board_reset(void);
void board_reset(void)
{
    volatile uint32_t *in_use = 0;
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = board_stack_bottom; word != in_use; word++)
        *word = STACK_PAINT;
    const uint32_t *image = board_data_image;
    for (uint32_t *word = board_data; word != board_bss; word++)
        *word = *image++;
    for (uint32_t *word = board_bss; word != board_bss_end; word++)
        *word = 0;
    board_uart.baud_divider = 16;
    board_uart.control = UART_TRANSMIT | UART_RECEIVE;
    (void)board_uart.data; /* only now does QEMU look for input */

    pare_node(NODE);
    report_stack();
    semihost(SEMIHOST_EXIT, EXIT_DONE);
}

static void fault(void)
{
    semihost(SEMIHOST_WRITE, (uintptr_t) "error: the processor faulted\n");
    semihost(SEMIHOST_EXIT, EXIT_ERROR);
}

/* After the stack pointer, which board.ld writes: reset, NMI and hard fault. */
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {board_reset,
                                                                                   fault, fault};
