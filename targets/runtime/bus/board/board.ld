/* Arm's MPS2 board with the AN385 image (see board.c). */
MEMORY
{
    code (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    stack (rw) : ORIGIN = 0x20000000, LENGTH = 16K
    ram (rw) : ORIGIN = 0x21000000, LENGTH = 16M
}

ENTRY(board_reset)

board_uart = 0x40004000;
board_centiseconds = 0x40028014;
board_stack_bottom = ORIGIN(stack);
board_stack_top = ORIGIN(stack) + LENGTH(stack);

SECTIONS
{
    .text : { LONG(board_stack_top) KEEP(*(.vectors)) *(.text*) *(.rodata*) } > code
    .ARM.exidx : { *(.ARM.exidx*) } > code
    .data : ALIGN(8) { board_data = .; *(SORT_BY_ALIGNMENT(.data*)) . = ALIGN(4); } > ram AT> code
    .bss : { board_bss = .; *(SORT_BY_ALIGNMENT(.bss*)) *(COMMON) . = ALIGN(4); } > ram
    board_data_image = LOADADDR(.data);
    board_bss_end = .;
}

ASSERT(SIZEOF(.data) + SIZEOF(.bss) <= allocated_bytes, "the node's data exceed allocated_bytes")
