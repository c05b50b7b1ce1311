"""What `pare analyze` prints, and how it ends."""

import itertools
import json
import os
import pty
import subprocess

import pytest
from support.formulas import text_value
from support.program import MODELS

GAUSS = MODELS / "gauss.yaml"

# barvinok needs minutes to count these elements.
HARD = """\
name: hard
parameters: {N: 100000}
outputs: [y]
equations:
  - y[a,b,c,d,e,f,g] = 1 for 0 <= a and 0 <= b and 0 <= c and 0 <= d and 0 <= e and 0 <= f
      and 0 <= g and 701a+1103b+1301c+1709d+1901e+2309*f+2903g <= N
      and 503a-307b+211c-709d+101e-907f+1009g <= N
mappings:
  serial:
    schedule:
      y[a,b,c,d,e,f,g]: [a]
"""


@pytest.mark.parametrize("options", [[], ["--mapping", "wavefront"]])
def test_the_default_text_fits_a_screen(pare, options):
    lines = pare.run("analyze", GAUSS, *options).stdout.splitlines()
    assert len(lines) <= 36
    assert max(map(len, lines)) <= 120


def test_any_number_of_jobs_gives_the_same_output(released):
    options = ["analyze", MODELS / "cholesky.yaml", "--json", "--verbose"]
    assert len({released.run(*options, "--jobs", jobs).stdout for jobs in (1, 2, 7)}) == 1


@pytest.mark.parametrize(
    ("model", "mapping", "reference", "kind"),
    [
        ("gauss", "wavefront", "A[i,j,k-1]", ["local", 0, 0, 0]),
        ("gauss", "wavefront", "A[i,k,k-1]", ["anticipated broadcast", 0, 0, 1]),
        ("gauss", "wavefront", "A[k,k,k-1]", ["true and anticipated broadcast", 0, 1, 1]),
        ("gauss", "fastest", "A[k,k,k-1]", ["true broadcast", 0, 2, 0]),
        ("gauss", "rows", "A[k,k,k-1]", ["anticipated broadcast", 1, 0, 1]),
        ("matmul", "weight-stationary", "S[i,j,k-1]", ["uniform", 0, 0, 0]),
        ("matmul", "weight-stationary", "B[k,j]", ["point to point", 1, 0, 0]),
    ],
)
def test_kinds(released, model, mapping, reference, kind):
    report = released.json("analyze", MODELS / f"{model}.yaml", "--mapping", mapping, "--effort", 0)
    found = next(
        each for each in report["mappings"][0]["dependences"] if each["reference"] == reference
    )
    assert list(found["kind"].values()) == kind


def holds(line, point):
    _, _, condition = line.partition(" for ")
    return not condition or text_value(condition, point)


def test_sets_vertices_and_lifetimes_describe_the_pivots(pare):
    report = pare.json("analyze", GAUSS, "--mapping", "wavefront", "--verbose")
    pivots = report["mappings"][0]["dependences"][4]
    size = 5
    span = range(size + 3)
    emitted = [
        value
        for value in itertools.product(span, repeat=3)
        if holds(
            pivots["emission_set"][0],
            dict(zip(["N", "i0", "j0", "k0"], [size, *value], strict=True)),
        )
    ]
    assert emitted == [(k, k, k - 1) for k in range(1, size)]
    for k in range(1, size):
        value = {"N": size, "i0": k, "j0": k, "k0": k - 1}
        readers = [
            (i, j, step)
            for i, j, step in itertools.product(span, repeat=3)
            if holds(pivots["utilization_set"][0], {**value, "i": i, "j": j, "k": step})
        ]
        assert readers == [
            (i, j, k) for i in range(k + 1, size + 1) for j in range(k + 1, size + 2)
        ]
        corners = {tuple(text_value(line, value)) for line in pivots["vertices"]}
        assert corners == {(i, j, k) for i in (k + 1, size) for j in (k + 1, size + 1)}
    assert pivots["receiver_lifetimes"] == [
        "after [3*i0-1] through [i0+a0+a1] for i0 < a0 <= N and i0 < a1 <= N+1"
    ]


def test_idle_and_serial_processors_stand_out(pare, tmp_path):
    path = tmp_path / "chain.yaml"
    path.write_text(
        "name: chain\nparameters: {N: 3}\noutputs: [y]\nequations:\n  - y[i] = i for 0 <= i < N\n"
        "mappings:\n  m:\n    schedule:\n      y[i]: [i]\n    allocation:\n      y[i]: [i]\n"
        "    grid: [8]\n    fold: [cyclic]\n"
    )
    text = pare.run("analyze", path).stdout
    assert "only 3 of the grid's 8 processors compute" in text
    assert "no two processors compute in the same step" in text


@pytest.fixture
def hard(tmp_path):
    path = tmp_path / "hard.yaml"
    path.write_text(HARD)
    return path


def test_the_time_limit_ends_in_a_message(pare, hard):
    result = pare.run("analyze", hard, "--timeout", 1, status=3)
    assert "--timeout" in result.stderr


def test_a_figure_out_of_reach_is_null(released, hard):
    result = released.run("analyze", hard, "--json", "--timeout", 2, status=3)
    assert json.loads(result.stdout)["mappings"][0]["peak_bytes"] is None
    assert f"{hard}:9:3: error:" in result.stderr


def test_a_long_run_shows_progress_on_a_terminal_only(released, hard):
    options = ["analyze", hard, "--timeout", "2"]
    ours, theirs = pty.openpty()
    subprocess.run([released.path, *options], stdout=subprocess.DEVNULL, stderr=theirs, check=False)
    assert b"parts done" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert "parts done" not in released.run(*options, status=3).stderr
