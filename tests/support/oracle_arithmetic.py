"""The outputs of an oracle.Model, in Python's own integers and floats.

A number is (type, value). A decimal literal has the type "literal" until it meets an operation.
"""

import ast
import math
import operator
import struct
from functools import cache

from support.oracle import element


def single(x):
    if isinstance(x, int) and abs(x) > 2**53:  # keep a sticky bit, so that it is rounded once
        x = int(math.copysign(abs(x) >> 12 << 12 | (abs(x) % 4096 > 0) << 12, x))
    try:
        return struct.unpack("f", struct.pack("f", x))[0]
    except OverflowError:
        return math.copysign(math.inf, x)


def convert(x, kind):
    if kind[0] == "f":
        return single(x) if kind == "f32" else float(x)
    size = 2 ** int(kind[1:])
    low = -size // 2 if kind[0] == "i" else 0
    if isinstance(x, float):
        return 0 if math.isnan(x) else int(min(max(x, low), low + size - 1))
    return (x - low) % size + low


def common_type(operands):
    kinds = {kind for kind, _ in operands}
    widest = next((kind for kind in ("f64", "f32", "literal", "u64") if kind in kinds), "i64")
    return "f64" if widest == "literal" else widest


def divide(a, b):
    if isinstance(a, int):
        return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
    return a / b if b else a * math.copysign(math.inf, b)


def nearest(a):
    if isinstance(a, int) or not math.isfinite(a):
        return a
    return math.copysign(math.floor(abs(a)) + (abs(a) % 1 >= 0.5), a)


OPERATIONS = {
    "USub": operator.neg,
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": divide,
    "Mod": lambda a, b: a - divide(a, b) * b,
    "LShift": operator.lshift,
    "RShift": operator.rshift,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "BitXor": operator.xor,
    "abs": abs,
    "min": min,
    "max": max,
    "round": nearest,
    "sqrt": math.sqrt,
}
COMPARISONS = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
}


def apply(name, operands):
    if name[1:].isdigit():
        return name, convert(operands[0][1], name)
    if name == "select":
        kind = common_type(operands[1:])
        return kind, convert(operands[1 if operands[0][1] else 2][1], kind)
    kind = common_type(operands[:1] if name.endswith("Shift") else operands)
    arguments = [convert(x, kind) for _, x in operands]
    if name in COMPARISONS:
        return "i64", int(COMPARISONS[name](*arguments))
    return kind, convert(OPERATIONS[name](*arguments), kind)


def outputs(model, inputs):
    """{(name, *subscripts): x} for the outputs, from the same for the inputs."""

    @cache
    def value(key):
        if key in inputs:
            return inputs[key]
        text, names = model.definitions[key]
        tree = ast.parse(text.replace(" mod ", " % "), mode="eval").body
        return convert(evaluate(tree, names)[1], model.type(key[0]))

    def evaluate(node, names):
        match node:
            case ast.Constant(x):
                return "literal" if isinstance(x, float) else "i64", x
            case ast.Name(name) if name in names:
                return "i64", names[name]
            case ast.Name() | ast.Subscript():
                key = element(ast.unparse(node), names)
                return model.type(key[0]), value(key)
            case ast.Call(function, arguments):
                name = function.id
            case ast.UnaryOp(op, a):
                name, arguments = type(op).__name__, [a]
            case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
                name, arguments = type(op).__name__, [a, b]
        return apply(name, [evaluate(argument, names) for argument in arguments])

    return {key: value(key) for key in sorted(model.definitions) if key[0] in model.outputs}
