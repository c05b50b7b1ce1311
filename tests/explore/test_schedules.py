"""`pare schedules`: the space of legal schedules, against the loader's own proof of legality."""

import random
import textwrap

import pytest
from support.fronts import bare_model, write_text
from support.program import MODELS

# Each row starts where the one before it ended, so time must grow as N squared.
SERPENTINE = """
    name: serpentine
    parameters: {N: 6}
    inputs: [s]
    outputs: [x]
    equations:
      - x[0,0] = s
      - x[i,j] = x[i,j-1] + 1 for 0 <= i < N and 1 <= j < N
      - x[i,0] = x[i-1,N-1] * 2 for 1 <= i < N
"""

# The right half runs away from the middle and the left half the other way.
OUTWARD = """
    name: outward
    parameters: {N: 6}
    inputs: [s]
    outputs: [x]
    equations:
      - x[0] = s
      - x[i] = x[i-1] + 1 for 1 <= i <= N
      - x[i] = x[i+1] - 1 for -N <= i <= -1
"""


def with_mapping(path, body):
    mapped = path.with_name("mapped.yaml")
    mapped.write_text(f"{path.read_text()}mappings:\n  tried:\n{textwrap.indent(body, '    ')}")
    return mapped


def schedule_of(space, values):
    lines = ["schedule:"]
    for form in space["forms"]:
        element, terms = form.split(": ")
        products = [term.partition("*") for term in terms.split(" + ")]
        time = " + ".join(f"({values[name]}){star}{index}" for name, star, index in products)
        lines.append(f"  {element}: [{time}]")
    return "\n".join(lines) + "\n"


def is_in(space, values):
    point = [1, *(values[name] for name in space["unknowns"])]

    def sums(rows):
        return [sum(a * b for a, b in zip(row, point, strict=True)) for row in rows]

    return not any(sums(space["equalities"])) and min(sums(space["inequalities"])) >= 0


@pytest.mark.parametrize("name", ["gauss", "cholesky", "jacobi", "fusion"])
def test_the_space_has_exactly_the_legal_schedules(released, tmp_path, name):
    """A random walk that stays in the space tries points on both sides of its faces."""
    model = bare_model(tmp_path, name)
    report = released.json("schedules", model)
    space = report["spaces"][0]
    chance = random.Random(name)
    values = {}
    while not values or not is_in(space, values):
        values = {unknown: chance.randint(0, 3) for unknown in space["unknowns"]}
    small = [f"--set={parameter}=4" for parameter in report["parameters"]]
    verdicts = set()
    for _ in range(30):
        tried = dict(values)
        for unknown in chance.sample(space["unknowns"], chance.randint(1, 2)):
            tried[unknown] += chance.choice([-2, -1, 1])
        mapped = with_mapping(model, schedule_of(space, tried))
        result = released.run("simulate", mapped, *small, status=0 if is_in(space, tried) else 2)
        assert is_in(space, tried) or "is illegal" in result.stderr
        verdicts.add(is_in(space, tried))
        values = tried if is_in(space, tried) else values
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("name", "size", "steps"),
    [
        ("gauss", "N=9", 10),
        ("cholesky", "N=9", 26),
        ("matmul", "K=5", 6),
        ("jacobi", "T=7", 9),
        ("lu", "N=9", 26),  # a sum ends at k = i-1 or at k = j-1, and each needs its own function
    ],
)
def test_the_fastest_takes_as_many_steps_as_the_longest_chain(pare, tmp_path, name, size, steps):
    model = bare_model(tmp_path, name)
    fastest = pare.json("schedules", model, "--set", size)["schedule"]
    assert (fastest["dimensions"], fastest["steps"]) == (1, steps)
    mapped = with_mapping(model, fastest["yaml"])
    assert pare.json("simulate", mapped, "--set", size)["mappings"][0]["steps"] == steps


def test_the_text_gives_the_constraints_and_the_fastest(pare):
    text = pare.run("schedules", MODELS / "gauss.yaml", "--set", "N=1200000").stdout
    assert "  A_k >= 1\n" in text
    assert "The fastest takes 1,200,001 steps" in text and "A[i,j,k]: [k]" in text


def test_an_empty_space_names_the_dependences_and_gives_more_dimensions(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", SERPENTINE)
    report = pare.json("schedules", model)
    assert [space["empty"] for space in report["spaces"]] == [True, True]
    assert [one["reference"] for one in report["spaces"][0]["conflict"]] == [
        "x[i,j-1]",
        "x[i-1,N-1]",
    ]
    assert report["schedule"]["dimensions"] == 2
    mapped = with_mapping(model, report["schedule"]["yaml"])
    assert pare.json("simulate", mapped)["mappings"][0]["steps"] == 36
    assert "x[i-1,N-1] in equation 3" in pare.run("schedules", model).stdout


def test_equations_get_functions_of_their_own_where_a_variable_has_none(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", OUTWARD)
    report = pare.json("schedules", model)
    assert [space["empty"] for space in report["spaces"]] == [True, False]
    mapped = with_mapping(model, report["schedule"]["yaml"])
    assert pare.json("simulate", mapped)["mappings"][0]["steps"] == 7
    forms = [form.partition(": ")[0] for form in report["spaces"][1]["forms"]]
    assert forms == ["x[i] for i = 0", "x[i] for i >= 1", "x[i] for i <= -1"]


def test_a_reference_that_a_reduction_repeats_is_named_once(pare):
    conflict = pare.json("schedules", MODELS / "lu.yaml")["spaces"][0]["conflict"]
    named = [(one["reference"], one["equation"]) for one in conflict]
    assert ("L[i,k]", 2) in named and len(set(named)) == len(named)


def test_a_size_past_the_limit_is_named_as_the_likely_cause(pare):
    errors = pare.run("schedules", MODELS / "gauss.yaml", "--set", f"N={2**31}", status=3).stderr
    assert "limit of 2^30" in errors and "--set" in errors
