#include "target/instructions.h"

#include <stdbool.h>
#include <sys/param.h>

static const struct core_costs measured[CORE_COUNT] = {
#include "target/instruction_costs.inc"
};

/*
 * Each instruction takes a cycle, and these take so many more. Those of the Cortex-M0+ and M4 are
 * from Arm's Technical Reference Manuals, at the middle of each range. The others are assumptions:
 * the M7 gets nothing for issuing two instructions at once.
 */
static const struct timing {
    double load, store, taken_branch, divide, f32_divide, f64_operation, f64_divide;
    double routine; /* for each instruction of a library routine */
    double f32_multiply_add;
    int registers;
} timings[CORE_COUNT] = {
    [CORE_CORTEX_M0PLUS] = {1, 1, 1, 0, 0, 0, 0, .routine = 0.3, .registers = 7},
    [CORE_CORTEX_M4] = {1, 0, 2, 6, 13, 0, 0, .routine = 0.3, 0, .registers = 14},
    [CORE_CORTEX_M7] = {0, 0, 0.5, 6, 15, 4, 31, .routine = 0.1, 1, .registers = 14},
    [CORE_CORTEX_M55] = {0.5, 0, 1, 6, 15, 16, 31, .routine = 0.3, 1, .registers = 13},
    [CORE_RV32IMC] = {1, 0, 2, 32, 0, 0, 0, .routine = 0.3, .registers = 26},
};

const struct core_costs *core_costs(const struct core *core)
{
    return &measured[core->id];
}

int core_registers(const struct core *core)
{
    return timings[core->id].registers;
}

int core_reach(const struct core *core, enum value_type type)
{
    enum {
        THUMB_1_CELLS = 31,
        THUMB_2_PAIRS_OR_FLOATS = 1020,
        THUMB_2_OTHERS = 4095,
        RISC_V = 2047,
    };
    const struct type_facts *facts = &type_facts[type];
    if (core->id == CORE_RV32IMC)
        return RISC_V;
    if (core->id == CORE_CORTEX_M0PLUS)
        return THUMB_1_CELLS * MIN(facts->bytes, 4);
    return facts->is_float || facts->bytes == 8 ? THUMB_2_PAIRS_OR_FLOATS : THUMB_2_OTHERS;
}

int core_saved_bytes(const struct core *core)
{
    enum {
        ARM_SAVED_BYTES = 40,   /* r4 to r11 and lr, aligned to 8 */
        RISC_V_SAVED_BYTES = 64 /* s0 to s11 and ra, aligned to 16 */
    };
    return core->id == CORE_RV32IMC ? RISC_V_SAVED_BYTES : ARM_SAVED_BYTES;
}

static double float_stall(const struct timing *timing, bool is_f64, enum float_operation operation)
{
    if (operation == FLOAT_DIVIDE || operation == FLOAT_SQRT)
        return is_f64 ? timing->f64_divide : timing->f32_divide;
    if (operation == FLOAT_MULTIPLY_ADD)
        return is_f64 ? 1 + 2 * timing->f64_operation : timing->f32_multiply_add;
    return is_f64 && operation <= FLOAT_MULTIPLY ? timing->f64_operation : 0;
}

static double stall(const struct timing *timing, enum machine_operation operation)
{
    if (operation >= OP_F32)
        return float_stall(timing, operation >= OP_F64, float_operation_of(operation));
    switch (operation) {
    case OP_LOAD:
    case OP_LOAD_SIGNED:
    case OP_INTRINSIC_ACCESS:
    case OP_SPILL:
    case OP_OUTER_SPILL:
    case OP_FLOAT_SPILL:
    case OP_CALL_SPILL:
    case OP_WAITING_SPILL:
        return timing->load;
    case OP_LOAD_WIDE:
        return 2 * timing->load;
    case OP_STORE:
    case OP_STORE_NEXT:
        return timing->store;
    case OP_STORE_WIDE:
        return 2 * timing->store;
    case OP_BRANCH:
    case OP_SAME_BRANCH:
    case OP_FLAG_BRANCH:
        return timing->taken_branch / 2;
    case OP_LOOP_TURN:
    case OP_OUTER_TURN:
    case OP_CALL:
    case OP_FUNCTION:
        return timing->taken_branch;
    case OP_DIVIDE:
        return timing->divide;
    default:
        return 0;
    }
}

double machine_cycles(const struct core *core, enum machine_operation operation)
{
    const struct instruction_cost *cost = &core_costs(core)->of[operation];
    const struct timing *timing = &timings[core->id];
    bool is_routine = cost->routines || (operation >= OP_STREAM_VALUE && operation < OP_F32) ||
                      (operation >= OP_F32 && float_operation_of(operation) > FLOAT_REMAINDER);
    return cost->instructions * (is_routine ? 1 + timing->routine : 1) + stall(timing, operation);
}

static struct operation_costs float_costs(const struct core *core, enum machine_operation type)
{
    return (struct operation_costs){
        machine_cycles(core, type + FLOAT_ADD), machine_cycles(core, type + FLOAT_MULTIPLY),
        machine_cycles(core, type + FLOAT_DIVIDE), machine_cycles(core, type + FLOAT_EXP)};
}

struct costs core_operator_costs(const struct core *core)
{
    return (struct costs){
        .integer = {machine_cycles(core, OP_ADD), machine_cycles(core, OP_MULTIPLY),
                    machine_cycles(core, OP_DIVIDE), machine_cycles(core, OP_F64 + FLOAT_EXP)},
        .f32 = float_costs(core, OP_F32),
        .f64 = float_costs(core, OP_F64),
        .access = machine_cycles(core, OP_LOAD) + machine_cycles(core, OP_INDEX),
    };
}

double stated_cycles(const struct costs *costs, enum machine_operation operation)
{
    if (operation >= OP_LOAD && operation <= OP_STORE_WIDE)
        return costs->access;
    if (operation >= OP_MULTIPLY && operation <= OP_SCALE_BY_MORE)
        return costs->integer.multiply;
    if (operation < OP_F32)
        return operation == OP_DIVIDE ? costs->integer.divide : 0;
    const struct operation_costs *own = operation >= OP_F64 ? &costs->f64 : &costs->f32;
    enum float_operation kind = float_operation_of(operation);
    if (kind == FLOAT_MULTIPLY_ADD)
        return own->multiply + own->add;
    if (kind == FLOAT_MULTIPLY)
        return own->multiply;
    if (kind == FLOAT_DIVIDE || kind == FLOAT_SQRT)
        return own->divide;
    return (kind >= FLOAT_EXP && kind <= FLOAT_POW) || kind >= FLOAT_EXP_PLAIN ? own->function
                                                                               : own->add;
}
