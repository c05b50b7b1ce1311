"""Models of one operation each, which show what it links and how long each way through that is."""

from typing import Any

LENGTH = 64

Probe = tuple[str, str, str]  # the type of the operands, that of the result, and an expression

FLOAT_OPERATIONS = {
    "ADD": "a[i] + b[i] + a[i]",
    "SUBTRACT": "a[i] - b[i] - a[i]",
    "MULTIPLY": "a[i] * b[i]",
    "DIVIDE": "a[i] / b[i]",
    "SIGN": "abs(-a[i])",
    "SQRT": "sqrt(a[i])",
    "EXP": "exp(a[i])",
    "LOG": "log(a[i])",
    "SINE": "sin(0.75 * a[i])",
    "COSINE": "cos(0.75 * a[i])",
    "POW": "pow(a[i], b[i])",
    "ROUND": "round(a[i])",
    "REMAINDER": "a[i] % b[i]",
}

# The seeded floats lie between 0.25 and 1.
FLOAT_WAYS = {
    "ADD_ZERO": "a[i] * 0 + b[i]",
    "ADD_NEGLIGIBLE": "a[i] + 1e30",
    "ADD_OPPOSITE": "a[i] - b[i]",
    "MULTIPLY_ZERO": "a[i] * 0",
    "MULTIPLY_POWER": "a[i] * 4",
    "DIVIDE_ZERO": "0 / a[i]",
    "DIVIDE_POWER": "b[i] / (round(a[i] * 0.1) + 4)",
    "DIVIDE_EXACT": "15 / (round(a[i] * 0.1) + 3)",
    "SQRT_ZERO": "sqrt(a[i] * 0)",
    "SQRT_EXACT": "sqrt(a[i] * 0 + 9)",
    "EXP": "exp(a[i] + 1)",
    "EXP_PLAIN": "exp(a[i] * 0)",
    "EXP_SMALL": "exp(a[i] / 4)",
    "LOG": "log(a[i] + 2)",
    "LOG_ONE": "log(a[i] * 0 + 1)",
    "LOG_POWER": "log(a[i] * 0 + 2)",
    "SINE_TINY": "sin(a[i] * 0)",
    "SINE_SHIFTED": "sin(a[i] + 1) + cos(b[i] + 1)",
    "SINE_REDUCED": "sin(a[i] * 50) + cos(b[i] * 50)",
    "SINE_HUGE": "sin(a[i] * 1e9) + cos(b[i] * 1e9)",
    "POW_PLAIN": "pow(a[i], 2)",
    "POW_SHORT": "pow(a[i] + 2, 0.25)",
    "POW_BOTH_SHORT": "pow(a[i] * 0 + 8, 0.25)",
    "POW_ROOT": "pow(a[i], 0.5)",
    "REMAINDER_STEP": "(a[i] * 1e6) % b[i]",
}


def in_floats(name: str, probes: dict[str, Probe | str]) -> dict[str, Probe]:
    return {
        f"OP_{name.upper()} + FLOAT_{key}": (name, name, probe) if isinstance(probe, str) else probe
        for key, probe in probes.items()
    }


def float_probes(name: str, other: str) -> dict[str, Probe]:
    tests = "(a[i] < b[i]) + (a[i] > 1) + (a[i] <= 2) + (b[i] >= 3) + (a[i] == b[i])"
    tests += " + (b[i] != b[i])"
    words = f"select(i < 16, {name}(i32(a[i])), {name}(u32(b[i])))"
    wide = f"select(i < 48, {name}(a[i]), {name}(u64(b[i])))"
    mixed: dict[str, Probe | str] = {
        "COMPARE": (name, "i32", tests),
        "FROM_INTEGER": ("i32", name, words),
        "FROM_WIDE": ("i64", name, f"select(i < 32, {words}, {wide})"),
        "TO_INTEGER": (name, "u32", "i32(a[i]) + u32(b[i])"),
        "TO_WIDE": (name, "i64", "i64(a[i]) + i64(u64(b[i]))"),
        "FROM_OTHER": (other, name, "a[i]"),
    }
    return in_floats(name, {**FLOAT_OPERATIONS, **mixed})


def float_ways(name: str) -> dict[str, Probe]:
    mixed: dict[str, Probe | str] = {
        "FROM_INTEGER": ("i32", name, "a[i]"),
        "FROM_WIDE": ("i64", name, "abs(a[i])"),
        "FROM_ZERO": ("i32", name, "abs(a[i]) >> 8"),
        "FROM_WIDE_ZERO": ("i64", name, "abs(a[i]) >> 8"),
        "FROM_WIDE_LARGE": ("i64", name, "a[i] << 40"),
        "TO_INTEGER": (name, "i32", "i32(a[i] * 99)"),
        "TO_LIMIT": (name, "i32", "i32(a[i] * 1e20)"),
        "TO_ZERO": (name, "i32", "i32(a[i])"),
        "TO_UNSIGNED": (name, "u32", "u32(a[i] * 99)"),
        "TO_WIDE": (name, "i64", "i64(a[i] * 99)"),
    }
    return in_floats(name, {**FLOAT_WAYS, **mixed})


# Each links all that its operation may call, also where a compiler finds a narrower type for it.
LINKED: dict[str, Probe] = {
    "OP_MCU_RUNTIME": ("i32", "i32", "a[i] + b[i]"),
    "OP_BLOCK_COPY": ("i32", "i32", "a[i] - b[i]"),  # these two are linked with their routines
    "OP_BLOCK_MOVE": ("i32", "i32", "b[i] - a[i]"),
    "OP_DIVIDE_BY_CONSTANT": ("i32", "i32", "a[i] / 7 + b[i] % 5 + u32(a[i]) / 3"),
    "OP_UNSIGNED_BY_CONSTANT": ("u32", "i32", "u32(a[i]) / 7 + u32(b[i]) % 5"),
    "OP_DIVIDE": ("i16", "i32", "a[i] / b[i] + b[i] % a[i] + u32(b[i]) % u32(a[i])"),
    "OP_WIDE_SHIFT_BY_VALUE": ("i64", "i64", "(a[i] << (b[i] & 7)) + (a[i] >> (b[i] & 15))"),
    # The routine of a third factor stands for the function that the firmware has for two.
    "OP_WORD_PRODUCT": ("i32", "i64", "a[i] * b[i] * b[i]"),
    "OP_ADD_WORD_PRODUCT": ("i32", "i64", "(a[i] * b[i] + 1) * b[i]"),
    "OP_WIDENING_MULTIPLY": ("u32", "i64", "a[i] * b[i]"),
    "OP_WIDE_MULTIPLY": ("i64", "i64", "a[i] * b[i]"),
    "OP_WIDE_DIVIDE_IN_PARTS": ("i64", "i64", "a[i] / 9 + b[i] % 7 + i64(u64(a[i]) / 1000)"),
    "OP_WIDE_DIVIDE": (
        "i64",
        "i64",
        "a[i] / b[i] + b[i] % a[i] + i64(u64(a[i]) / u64(b[i])) + i64(u64(b[i]) % u64(a[i]))"
        " + u32(b[i]) % u32(a[i])",
    ),
    **float_probes("f32", "f64"),
    **float_probes("f64", "f32"),
}

TIMED: dict[str, Probe] = {
    "OP_WORD_PRODUCT": ("i32", "i64", "a[i] * b[i]"),
    "OP_ADD_WORD_PRODUCT": ("i32", "i64", "a[i] * b[i] + a[i] * a[i] + b[i] * b[i]"),
    "OP_DIVIDE_SMALL": ("i16", "i32", "a[i] / (200 + u8(b[i]))"),
    "OP_DIVIDE_STEP": ("i16", "i32", "(a[i] << 15) / b[i]"),
    "OP_WIDE_DIVIDE": ("i64", "i64", "(a[i] << 4) / b[i]"),
    "OP_WIDE_DIVIDE_SMALL": ("i64", "i64", "a[i] / (b[i] + 999)"),
    "OP_WIDE_DIVIDE_STEP": ("i64", "i64", "(a[i] << 40) / b[i]"),
    **float_ways("f32"),
    **float_ways("f64"),
}


def probe_model(probe: Probe) -> dict[str, Any]:
    given, result, expression = probe
    domain = f"for 0 <= i < {LENGTH}"
    return {
        "name": "probe",
        "type": given,
        "types": {"y": result},
        "inputs": [f"{name}[i] {domain}" for name in "ab" if f"{name}[i]" in expression],
        "outputs": ["y"],
        "equations": [f"y[i] = {expression} {domain}"],
        "mappings": {"m": {"schedule": {"y[i]": ["i"]}}},
    }
