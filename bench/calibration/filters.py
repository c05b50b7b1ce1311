"""Random filters, whose loops pare unrolls. Long runs of arithmetic are the hardest to bound."""

import random
from typing import Any

# The type of the data, and that of the sums.
FORMATS = [
    *(("i8", "i32"), ("i16", "i32"), ("i16", "i64"), ("i32", "i64"), ("i32", "i64")),
    *(("u32", "u64"), ("i64", "i64"), ("u16", "u32"), ("f32", "f32"), ("f32", "f64")),
    *(("f64", "f64"), ("i16", "f32"), ("i32", "i32")),
]
NUMBERS = [2, 3, 5, 7, 10, 12, 100, 181, 1000, 23170]


def expression(draw: random.Random, depth: int, leaves: list[str], shifts: bool) -> str:
    if depth == 0:
        return draw.choice(leaves)
    a = expression(draw, depth - 1, leaves, shifts)
    b = expression(draw, draw.randrange(depth), leaves, shifts)
    k = draw.choice(NUMBERS)
    forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} * {b})", f"({k} * {a})"]
    forms += [f"({k} * {a} + {b})", f"abs({a})", f"min({a}, {b})", f"max({a}, {b})", f"({a} / {k})"]
    forms += [f"select({a} > {b}, {draw.choice(leaves)}, {k})", f"min(max({a}, -{k}), {k})"]
    if shifts:
        forms += 2 * [f"({a} >> {draw.randrange(1, 12)})"]
    return draw.choice(forms)


def random_filter(seed: int) -> dict[str, Any]:
    """A reduction over taps, a stencil or a recurrence, and one more step for each sample."""
    draw = random.Random(seed)
    data, sums = draw.choice(FORMATS)
    taps = draw.choice([3, 5, 8, 12, 16, 24, 40])
    kind = draw.choice(["reduction", "reduction", "stencil", "recurrence"])
    length = draw.choice([64, 96, 200])
    domain = f"for 0 <= n < {length}"

    def term(depth: int, *leaves: str) -> str:
        return expression(draw, depth, list(leaves), shifts=not data.startswith("f"))

    if kind == "reduction":
        operator = draw.choice(["+=", "+=", "+=", "max="])
        value = term(draw.randint(1, 2), "x[n+k]", "x[n+k]", "w[k]", "z[k]", "x[n]", "z[2k]")
        first = f"S[n] {operator} {value} {domain} and 0 <= k < {taps}"
    elif kind == "stencil":
        cells = [f"x[n+{k}]" for k in range(draw.choice([2, 3, 6]))]
        count = draw.choice([1, 2, 4, 8])
        terms = [term(draw.randint(1, 2), *cells, "w[0]", "w[1]") for _ in range(count)]
        first = f"S[n] = {' + '.join(terms)} {domain}"
    else:
        value = term(2, "x[n]", "S[n-1]", "S[n-2]", "w[0]", "w[1]")
        first = f"S[n] = {value} + S[n-1] / 2 {domain}"
    results = ["S[n]", "x[n]"] if kind == "recurrence" else ["S[n]", "S[n]", "x[n]"]
    extents = {"x": length + taps + 6, "z": 2 * taps, "w": taps}
    return {
        "name": "f",
        "type": data,
        "types": {"S": sums},
        "inputs": [f"{name}[n] for 0 <= n < {extent}" for name, extent in extents.items()],
        "constants": ["w"],
        "outputs": ["y"],
        "equations": [first, f"y[n] = {term(1, *results)} + S[n] {domain}"],
        "mappings": {"m": {"schedule": {"S[n]": ["n", 0], "y[n]": ["n", 1]}}},
    } | ({"outside": {"S": 0}} if kind == "recurrence" else {})
