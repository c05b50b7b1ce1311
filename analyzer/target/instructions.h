/*
 * What the operations of compiled code cost on each core. bench/estimates.py fits the instructions
 * and the bytes to what GCC makes of generated programs. Cycles follow from those by a model.
 */
#ifndef PARE_TARGET_INSTRUCTIONS_H
#define PARE_TARGET_INSTRUCTIONS_H

#include "model/types.h"
#include "target/target.h"

#include <stdint.h>

#define CALIBRATED_GCC "12"

/* In one type. Those from FLOAT_SQRT to FLOAT_REMAINDER are functions of <math.h>. */
enum float_operation {
    FLOAT_ADD,
    FLOAT_SUBTRACT, /* for linking alone: it runs as a sum does */
    FLOAT_MULTIPLY,
    FLOAT_MULTIPLY_ADD, /* in hardware, which rounds twice too */
    FLOAT_DIVIDE,
    FLOAT_COMPARE,
    FLOAT_CHOOSE,
    FLOAT_SIGN,
    FLOAT_FROM_INTEGER,
    FLOAT_FROM_WIDE,
    FLOAT_TO_INTEGER,
    FLOAT_TO_WIDE,
    FLOAT_FROM_OTHER,
    FLOAT_SQRT,
    FLOAT_EXP,
    FLOAT_LOG,
    FLOAT_SINE,
    FLOAT_COSINE,
    FLOAT_POW,
    FLOAT_ROUND,
    FLOAT_REMAINDER,
    /* Other ways through their routines, which budget/pricing/routines.c tells apart. */
    FLOAT_ADD_ZERO,
    FLOAT_ADD_NEGLIGIBLE,
    FLOAT_ADD_OPPOSITE,
    FLOAT_MULTIPLY_ZERO,
    FLOAT_MULTIPLY_POWER,
    FLOAT_DIVIDE_ZERO,
    FLOAT_DIVIDE_POWER,
    FLOAT_DIVIDE_EXACT,
    FLOAT_FROM_ZERO,
    FLOAT_FROM_WIDE_ZERO,
    FLOAT_FROM_WIDE_LARGE,
    FLOAT_TO_LIMIT,
    FLOAT_TO_ZERO,
    FLOAT_TO_UNSIGNED,
    FLOAT_SQRT_ZERO,
    FLOAT_SQRT_EXACT,
    FLOAT_EXP_PLAIN,
    FLOAT_EXP_SMALL,
    FLOAT_LOG_ONE,
    FLOAT_LOG_POWER,
    FLOAT_SINE_TINY,
    FLOAT_SINE_SHIFTED,
    FLOAT_SINE_REDUCED,
    FLOAT_SINE_HUGE,
    FLOAT_POW_PLAIN,
    FLOAT_POW_ROOT,
    FLOAT_POW_SHORT,
    FLOAT_POW_BOTH_SHORT,
    FLOAT_REMAINDER_STEP,
    FLOAT_OPERATION_COUNT,
};

/* "Wide" is 64 bits. */
enum machine_operation {
    OP_ADD,        /* or a bit operation */
    OP_MOVE,       /* from one variable to another */
    OP_SCALED_ADD, /* of a multiple by a power of two */
    OP_SHIFT,
    OP_MERGED_SHIFT, /* by a number, which Thumb-2 does in the instruction that uses it */
    OP_EXTEND,       /* from fewer bits, or to more */
    OP_WIDEN,        /* a term of a wide sum */
    OP_MULTIPLY,
    OP_MULTIPLY_ADD,
    OP_SCALE_BY_2, /* by a number of so many signed bits, for which shifts may stand */
    OP_SCALE_BY_3,
    OP_SCALE_BY_MORE,
    OP_ADD_SCALED, /* the sum after one of those */
    OP_CHOOSE,     /* min or max */
    OP_LIMIT,      /* with a number */
    OP_SELECT,     /* after its test */
    OP_ABS,
    OP_TRUTH, /* of a comparison, as a number */
    OP_DIVIDE_BY_CONSTANT,
    OP_UNSIGNED_BY_CONSTANT,
    OP_DIVIDE,
    OP_ROUND_UP, /* a negative number, before a shift divides it */
    OP_REST,     /* of a quotient */
    OP_CONSTANT, /* that no instruction has room for */
    OP_WIDE_ADD,
    OP_WIDE_SHIFT,
    OP_WIDE_SHIFT_BY_VALUE,
    OP_WORD_PRODUCT, /* of two signed words, in 64 bits */
    OP_ADD_WORD_PRODUCT,
    OP_WIDENING_MULTIPLY, /* with an unsigned word */
    OP_WIDE_MULTIPLY,
    OP_WIDE_CARRY, /* of a sum through a loop, whose turns a compiler first adds up by themselves */
    OP_WIDE_CHOOSE,
    OP_WIDE_ABS, /* or any other step that a sign decides */
    OP_WIDE_SELECT,
    OP_WIDE_LIMIT,
    OP_WIDE_DIVIDE_IN_PARTS,
    OP_WIDE_DIVIDE,
    OP_LOAD,
    OP_LOAD_SIGNED, /* a byte or a half word */
    OP_LOAD_WIDE,
    OP_STORE,
    OP_STORE_NEXT, /* beside the one before, with which it may merge */
    OP_STORE_WIDE,
    OP_INDEX,    /* an address that does not move by a constant with each turn */
    OP_FAR_CELL, /* a fixed address that is out of an instruction's reach */
    OP_POINTER_START,
    OP_POINTER_STEP, /* that a load or store of Thumb-2 can take itself */
    OP_POINTER_STRIDE,
    OP_SPILL,       /* a value for which a loop has no register */
    OP_OUTER_SPILL, /* the same in a loop around others, which may only hand it on */
    OP_FLOAT_SPILL,
    OP_CALL_SPILL,    /* one for which it has none that outlasts a call */
    OP_WAITING_SPILL, /* one that waits within a turn, and has none */
    OP_BRANCH,        /* with its comparison */
    OP_SAME_BRANCH,   /* as an earlier one, whose ways a compiler may keep apart up to here */
    OP_FLAG_BRANCH,   /* after one of floats or wide integers */
    OP_LOOP_TEST,     /* before a loop whose turns are not fixed */
    OP_LOOP_ENTRY,
    OP_LOOP_TURN,
    OP_OUTER_ENTRY, /* of a loop around a loop or a call */
    OP_OUTER_TURN,
    OP_ITERATOR,   /* its step, where it serves for more than addresses */
    OP_BLOCK_COPY, /* a call of memcpy or memmove in place of a loop */
    OP_BLOCK_MOVE, /* for linking alone: the latter */
    OP_BLOCK_FILL,
    OP_BLOCK_WORD, /* a load or store of a short block, which needs no call */
    OP_COPIED_BYTE,
    OP_COPIED_ALIGNED_BYTE,
    OP_FILLED_BYTE,
    OP_CALL,
    OP_ARGUMENT,
    OP_FUNCTION,         /* its entry and its return */
    OP_SAVE,             /* of registers, in a function that needs more than its arguments' */
    OP_SAVE_MORE,        /* the upper ones too, and a frame for spills */
    OP_INTRINSIC,        /* one of a core's own instructions */
    OP_INTRINSIC_ACCESS, /* what it adds if that reads or writes memory */
    OP_MCU_RUNTIME,
    OP_ACCESSOR,     /* the function that gives an input or an output */
    OP_STREAM_VALUE, /* that a callback which only copies takes */
    OP_STREAM_CALL,
    OP_BUS_VALUE, /* these are the `bus` back end's, on each node */
    OP_BUS_BYTE,
    OP_BUS_BLOCK,
    OP_BUS_TICK,
    OP_BUS_PAUSE,
    OP_BUS_OPERATION, /* what each of the others adds in a node's steps, which are built for size */
    OP_BUS_FRAME,
    OP_BUS_OTHER_FRAME, /* on a channel that the node only overhears */
    OP_BUS_RUNTIME,
    OP_DIVIDE_SMALL, /* these four are ways through routines too */
    OP_DIVIDE_STEP,
    OP_WIDE_DIVIDE_SMALL,
    OP_WIDE_DIVIDE_STEP,
    OP_F32, /* plus a `float_operation` */
    OP_F64 = OP_F32 + FLOAT_OPERATION_COUNT,
    OP_COUNT = OP_F64 + FLOAT_OPERATION_COUNT,
};

/* For an operation from OP_F32 on. */
static inline enum float_operation float_operation_of(enum machine_operation operation)
{
    return (enum float_operation)((operation - OP_F32) % FLOAT_OPERATION_COUNT);
}

struct instruction_cost {
    double instructions; /* that it runs, on average */
    double bytes;        /* of code where it stands, with a margin */
    int stack_bytes;     /* of the library routines that it calls */
    uint64_t routines;   /* a bit for each group of those */
};

enum {
    MOST_ROUTINE_GROUPS = 64,
};

struct core_costs {
    struct instruction_cost of[OP_COUNT];
    int routine_bytes[MOST_ROUTINE_GROUPS]; /* the routines of a group are always linked together */
};

const struct core_costs *core_costs(const struct core *core);

/* On average, from memory without wait states. */
double machine_cycles(const struct core *core, enum machine_operation operation);

/* The same as a target's `cycles` would have them, for where there is no program to price. */
struct costs core_operator_costs(const struct core *core);

/* The reverse: what a target's `cycles` say of an operation, or 0. */
double stated_cycles(const struct costs *costs, enum machine_operation operation);

/* How many bytes a load or store of this type can lie from its pointer. */
int core_reach(const struct core *core, enum value_type type);

static inline bool core_has_floats(const struct core *core, enum value_type type)
{
    return type == TYPE_F64 ? core->has_f64 : core->has_f32;
}

/* The registers that a loop can give to integers. */
int core_registers(const struct core *core);

/* The stack for those that a function must save, and its return address. */
int core_saved_bytes(const struct core *core);

#endif
