"""Seeded models in which a few terms recur at different subscripts, in the form oracle.py reads.

Inputs are wide enough for every subscript below, so that each model is valid at every size.
"""

import random

from support.random_arithmetic import (
    BINARY,
    FLOAT_TYPES,
    INTEGER_BINARY,
    INTEGER_TYPES,
    LIBRARY,
    UNARY,
    apply,
)
from support.random_models import RandomModel

WIDE = "-M-3 <= {0} <= 3*N+3*M+3"
SUBSCRIPTS = ["i", "j"] * 4 + ["i+1", "j-1", "i+j", "i-j", "2*i", "2*i+3*j", "1", "N", "floor(i/2)"]
ROWS = ["0 <= i < N", "1 <= i <= N", "0 <= i < N and i mod 2 = 0", "0 <= i <= 1"]
COLUMNS = ["0 <= j < M", "0 <= j < M", "0 <= j <= M and j <= i", "0 <= j <= M and i != j"]
# A copy, a shifted one, a broadcast one, a pipeline, and no copy.
COPIES = [
    ["c[i] = a[i] for " + WIDE.format("i")],
    ["c[i] = a[0] for -M-3 <= i < 0", "c[i] = a[i-1] for 0 <= i <= 3*N+3*M+3"],
    ["c[i] = s for " + WIDE.format("i")],
    ["c[i] = a[1] for i = -M-3", "c[i] = c[i-1] for -M-2 <= i <= 3*N+3*M+3"],
    ["c[i] = a[i] * 3 for " + WIDE.format("i")],
]
ORDERS = ["i, j", "j, i", "i+j, 0", "-i, j", "floor(i/2), j", "0, 0"]
PLACES = ["i, j", "j, i", "i, 0", "i mod 2, j", "0, i+j"]


def pattern(rng, types, depth):
    """A term whose subscripts are the fields x and y."""
    if depth == 0:
        name = rng.choice("aaabbccds#")
        text = {"d": "d[{x},{y}]", "s": "s", "#": "({x})"}.get(name)
        text = text or f"{name}[{{{rng.choice('xy')}}}]"
        return text, types.get(name) in FLOAT_TYPES
    a, b = pattern(rng, types, depth - 1), pattern(rng, types, rng.randrange(depth))
    if rng.random() < 0.25:
        return apply(rng, UNARY + LIBRARY, a, a)
    return apply(rng, BINARY + ([] if a[1] or b[1] else INTEGER_BINARY), a, b)


def occurrence(rng, text):
    choices = SUBSCRIPTS[:-1] if "({x})" in text else SUBSCRIPTS
    return "(" + text.format(x=rng.choice(choices), y=rng.choice(choices)) + ")"


def mapping(rng, name, outputs):
    lines = [f"  {name}:", "    schedule:", "      c[i]: [0, i, 0]"]
    fused = rng.random() < 0.5
    for place, output in enumerate(outputs):
        lines.append(f"      {output}[i,j]: [{1 if fused else 1 + place}, {rng.choice(ORDERS)}]")
    if rng.random() < 0.75:
        lines += ["    allocation:", "      c[i]: [i mod 3, 0]"]
        lines += [f"      {output}[i,j]: [{rng.choice(PLACES)}]" for output in outputs]
        if rng.random() < 0.6:
            folds = ", ".join(rng.choices(["block", "cyclic", "cyclic(2)"], k=2))
            lines += ["    grid: [2, 2]", f"    fold: [{folds}]"]
    return [*lines, f"    broadcast: {rng.choice(['eager', 'lazy', 'lazy(2)', 'lazy(3)'])}"]


def redundant_model(seed, mappings=1):
    rng = random.Random(seed)
    common = rng.choice(INTEGER_TYPES + FLOAT_TYPES * 4)
    types = {name: common for name in "abcdsXYZ"}
    types |= {name: rng.choice(INTEGER_TYPES + FLOAT_TYPES) for name in rng.sample("abcdsX", 2)}
    patterns = [pattern(rng, types, rng.choice([1, 1, 2]))[0] for _ in range(rng.randint(1, 2))]
    outputs = "XYZ"[: rng.randint(1, 3)]
    lines = [
        "name: redundant",
        "parameters: {N: 4, M: 3}",
        f"type: {common}",
        "types: {" + ", ".join(f"{n}: {types[n]}" for n in "abcds" + outputs) + "}",
        "inputs:",
        *(f"  - {name}[i] for {WIDE.format('i')}" for name in "ab"),
        f"  - d[i,j] for {WIDE.format('i')} and {WIDE.format('j')}",
        "  - s",
        f"outputs: [{', '.join(outputs)}]",
        "equations:",
        *(f"  - {line}" for line in rng.choice(COPIES)),
    ]
    for output in outputs:
        terms = [occurrence(rng, rng.choice(patterns)) for _ in range(rng.randint(1, 2))]
        right = rng.choice([" + ", " * ", " - "]).join(terms)
        lines.append(
            f"  - {output}[i,j] = {right} for {rng.choice(ROWS)} and {rng.choice(COLUMNS)}"
        )
    lines += ["mappings:"] if mappings else []
    for number in range(1, mappings + 1):
        lines += mapping(rng, f"m{number}", outputs)
    return RandomModel(
        "\n".join(lines) + "\n", [{"N": 1, "M": 1}, {"N": 2, "M": 3}, {"N": 4, "M": 3}]
    )
