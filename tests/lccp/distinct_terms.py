"""Counts an oracle.Model's operations and distinct terms, by giving every term a number."""

import ast
from functools import cache

from support.oracle import element
from support.oracle_arithmetic import COMPARISONS, common_type

COMMUTING = {"Add", "Mult", "BitAnd", "BitOr", "BitXor", "Eq", "NotEq"}
MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
FLOAT_FUNCTIONS = {"sqrt", "exp", "log", "sin", "cos", "pow"}
INDEX_ARITHMETIC = {
    "USub": lambda a: -a,
    "Add": lambda a, b: a + b,
    "Sub": lambda a, b: a - b,
    "Mult": lambda a, b: a * b,
    "min": min,
    "max": max,
}


@cache
def tree(text):
    return ast.parse(text.replace(" mod ", " % "), mode="eval").body


def operation(node):
    match node:
        case ast.Call(function, arguments):
            return function.id, arguments
        case ast.UnaryOp(op, a):
            return type(op).__name__, [a]
        case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
            return type(op).__name__, [a, b]
    return None, []


def index_value(node, names):
    """(value, whether it is constant) if the node is affine."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value, True
    if isinstance(node, ast.Name) and node.id in names:
        return names[node.id], False
    name, arguments = operation(node)
    parts = [index_value(a, names) for a in arguments] if name in INDEX_ARITHMETIC else [None]
    if None in parts or (name == "Mult" and not any(constant for _, constant in parts)):
        return None
    return INDEX_ARITHMETIC[name](*(x for x, _ in parts)), all(constant for _, constant in parts)


def is_literal(node):
    name, arguments = operation(node)
    if name and name not in FLOAT_FUNCTIONS:
        return all(map(is_literal, arguments))
    return isinstance(node, ast.Constant)


def literal_type(node):
    name, arguments = operation(node)
    if not name:
        return "literal" if isinstance(node.value, float) else "i64"
    kinds = [literal_type(argument) for argument in arguments]
    if name == "USub" and kinds == ["literal"]:
        return "literal"
    return result_type(name, [(kind, None) for kind in kinds])


def keeps_value(source, copy):
    wider = "f" not in source + copy and int(source[1:]) < int(copy[1:]) and copy != "u64"
    return source == copy or (wider and (copy[0] == "i" or source[0] == "u"))


def result_type(name, operands):
    if name[1:].isdigit():
        return name
    if name in COMPARISONS:
        return "i64"
    chosen = operands[1:] if name == "select" else operands[:1] if "Shift" in name else operands
    kind = common_type(chosen)
    return "f64" if name in FLOAT_FUNCTIONS and kind[0] != "f" else kind


class Count:
    """`before` is the operations of the model, and `after` the distinct ones among them."""

    def __init__(self, model):
        self.model, self.before, self.numbers, self.operations = model, 0, {}, set()
        for text, names in model.definitions.values():
            self.term(tree(text), names)
        self.after = len(self.operations)

    def number(self, *parts):
        return self.numbers.setdefault(parts, len(self.numbers))

    def read(self, node, names):
        is_element = isinstance(node, ast.Name | ast.Subscript) and not index_value(node, names)
        return element(ast.unparse(node), names) if is_element else None

    def original(self, key):
        while key in self.model.definitions:
            text, names = self.model.definitions[key]
            source = self.read(tree(text), names)
            if not source or not keeps_value(self.model.type(source[0]), self.model.type(key[0])):
                break
            key = source
        return key

    def term(self, node, names):
        """Gives (type, number)."""
        if value := index_value(node, names):
            return "i64", self.number("integer", value[0])
        if is_literal(node):
            return literal_type(node), self.number("literal", ast.dump(node))
        if key := self.read(node, names):
            return self.model.type(key[0]), self.number("element", self.original(key))
        name, arguments = operation(node)
        operands = [self.term(argument, names) for argument in arguments]
        kind, numbers = result_type(name, operands), [number for _, number in operands]
        if name in COMMUTING or (name in ("min", "max") and kind[0] != "f"):
            numbers.sort()
        if name in MIRRORED:
            name, numbers = MIRRORED[name], numbers[::-1]
        if name == "round" and kind[0] != "f":
            name = kind
        self.before += 1
        self.operations.add(self.number(name, *numbers))
        return kind, self.number(name, *numbers)
