"""Seeded conditions, schedules and damaged files, against enumeration in Python."""

import itertools
import json
import math
import operator
import random
import re

import pytest
from support.program import MODELS
from support.scope import seeds

SEEDS = seeds(40)

# As the model writes them, and as Python does.
INDEX_FORMS = [
    ("({}+{})", "({}+{})"),
    ("({}-{})", "({}-{})"),
    ("(-2*{})", "(-2*{})"),
    ("({} mod 3)", "({}%3)"),
    ("floor({}/2)", "({}//2)"),
    ("ceil({}/3)", "(-(-{}//3))"),
    ("floor({}/2-{}/3)", "((3*{}-2*{})//6)"),
    ("min({},{})", "min({},{})"),
    ("max({},{})", "max({},{})"),
    ("abs({})", "abs({})"),
]


def random_index(rng, depth):
    if depth == 0:
        return (rng.choice(["i", "j", "i", "j", "N", "1", "(-2)"]),) * 2
    operands = [random_index(rng, rng.randrange(depth)) for _ in range(2)]
    forms = rng.choice(INDEX_FORMS)
    return tuple(forms[n].format(*(operand[n] for operand in operands)) for n in range(2))


def random_condition(rng, depth):
    if depth == 0:
        form = "{}"
        for _ in range(rng.choice([1, 1, 2])):
            form += rng.choice([" < ", " <= ", " > ", " >= ", " == ", " != "]) + "{}"
        operands = [random_index(rng, rng.randrange(3)) for _ in range(3)]
    else:
        form = rng.choice(["{} and {}", "{} or {}", "({} or {})", "not {}", "not ({})"])
        operands = [random_condition(rng, depth - 1) for _ in range(2)]
    return tuple(form.format(*(operand[n] for operand in operands)) for n in range(2))


@pytest.mark.parametrize("seed", SEEDS)
def test_conditions_hold_where_pythons_do(released, tmp_path, seed):
    ours, pythons = random_condition(random.Random(seed), seed % 3)
    path = tmp_path / "model.yaml"
    path.write_text(
        "parameters: {N: 3}\noutputs: [y]\n"
        f"equations:\n  - y[i,j] = 0 for -4 <= i <= 4 and -4 <= j <= 4 and ({ours})\n"
    )
    lines = released.run("eval", path).stdout.splitlines()
    points = itertools.product(range(-4, 5), repeat=2)
    expected = [(i, j) for i, j in points if eval(pythons, {"i": i, "j": j, "N": 3})]
    assert [tuple(map(int, line.split()[1:3])) for line in lines] == expected


def first_early_read(reader, value, shift, sizes):
    """The first (N, i, reader's time, value's time) at which b[i] reads a[N-1-i] too early."""
    for size in sizes:
        for i in range(size):
            times = (
                list(map(operator.add, eval(reader, {"i": i, "N": size}), shift(size))),
                eval(value, {"i": size - 1 - i, "N": size}),
            )
            if times[0] <= times[1]:
                return size, i, *times
    return None


@pytest.mark.parametrize("seed", SEEDS)
def test_witness_is_first_and_delay_is_least(released, tmp_path, seed):
    rng = random.Random(seed)
    rank = rng.choice([1, 2, 2])
    coordinates = ["0", "0", "1", "i", "-i", "N", "N-i", "2*i-3", "min(i,4)", "N-1-i", "5"]
    reader, value = (f"[{', '.join(rng.choices(coordinates, k=rank))}]" for _ in range(2))
    path = tmp_path / "model.yaml"
    path.write_text(
        "parameters: {N: 2}\noutputs: [b]\n"
        "equations: [a[i] = 0 for 0 <= i < N, b[i] = a[N-1-i] for 0 <= i < N]\n"
        f"mappings: {{m: {{schedule: {{a[i]: {value}, b[i]: {reader}}}}}}}\n"
    )
    sizes = range(1, 30)
    early = first_early_read(reader, value, lambda _: [0] * rank, sizes)
    message = released.run("simulate", path, status=2 if early else 0).stderr
    if not early:
        return
    size, i, *times = early
    times = [json.dumps(time, separators=",:") for time in times]
    assert f"at N={size}, b[{i}] at time {times[0]} reads a[{size - 1 - i}]" in message
    assert f"produced at time {times[1]}" in message

    if "at these sizes" in message:
        sizes = [size]
    found = re.search(r"least delay .* is (.*): add it to (?:coordinate (\d))?", message)
    level = int(found[2] or 1) - 1

    def delayed(less):
        return lambda n: [
            (eval(found[1], {"N": n, "floor": math.floor}) - less) * (k == level)
            for k in range(rank)
        ]

    assert not first_early_read(reader, value, delayed(0), sizes)
    assert first_early_read(reader, value, delayed(1), sizes)


SCRAPS = [*"[](){},:#&*!|>'\"\\-+=<~?\t\n 01ié", "for", " and ", "min(", "<<: ", "9" * 19, "\r"]


@pytest.mark.parametrize("seed", SEEDS)
def test_damaged_files_get_a_message(pare, tmp_path, seed):
    rng = random.Random(seed)
    text = (MODELS / f"{rng.choice(['cholesky', 'decimator', 'matmul'])}.yaml").read_text()
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", rng.choice(SCRAPS)]) + text[at + rng.randrange(4) :]
    path = tmp_path / "model.yaml"
    path.write_text(text)
    result = pare.run("simulate", path, "--set", "N=2", status=None)
    assert result.returncode in (0, 2, 3) and "could not finish" not in result.stderr, text
    assert "isl_" not in result.stderr, text
    assert (result.returncode != 0) == ("error: " in result.stderr)
