"""Reductions against loops in Python, and the keys that mappings give them."""

import itertools
import math
import random

import pytest
from language_support import assert_program_agrees, evaluate, refusal, table, write
from support.cases import agreed_figures
from support.scope import seeds

SEEDS = seeds(30)
STEPS = {
    "+=": (0.0, lambda a, b: a + b),
    "-=": (0.0, lambda a, b: a - b),
    "*=": (1.0, lambda a, b: a * b),
    "max=": (-math.inf, max),
    "min=": (math.inf, min),
}
# Each has r before s, which is the order of the terms.
RANGES = [
    "0 <= r < N and 0 <= s < 3",
    "0 <= r < i and 0 <= s < N",
    "0 <= r <= s <= i",
    "i < r < N and r <= s < N",
    "0 <= r < N and 0 <= s < N and r != s",
    "0 <= r < N and 0 <= s <= i and (r + s) mod 2 == 0",
    "0 <= r < N and s == i",
    "0 <= r < N and 0 <= s < N and (r == i or s == i)",
    "0 <= r < 1 and 0 <= s < 1",
    "0 <= r < i and 2*r <= s < min(N, 2*r + 2)",
]
KEYS = [
    "{y[i]: [i]}",
    "{y[i,r,s]: [r, s]}",
    "{y[i,r,s]: [r, s], y[i]: [N, i]}",
]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_reductions(released, tmp_path, seed):
    rng = random.Random(seed)
    condition, sign = RANGES[seed % len(RANGES)], rng.choice(list(STEPS))
    has_start = rng.random() < 0.5
    path = write(
        tmp_path,
        "parameters: {N: 4}\noutputs: [y]\ninputs: [x[r,s] for 0 <= r < N and 0 <= s < N+2]\n"
        + "equations:\n"
        + "  - y[n+1] = x[n+1,0] + n for -1 <= n < N-1\n" * has_start
        + f"  - y[i] {sign} x[r,s] - i for 0 <= i < N and {condition}\n"
        + f"mappings:\n  m:\n    schedule: {KEYS[seed % 3]}\n"
        + f"    allocation: {rng.choice(['{y[i]: [i]}', '{y[i,r,s]: [s]}'])}\n",
    )
    identity, step = STEPS[sign]
    for size in (1, 2, 5):
        # Of such different sizes that another order would round differently.
        x = table(
            "x",
            lambda *_: rng.uniform(-1, 1) * 10 ** rng.randint(-8, 8),
            range(size),
            range(size + 2),
        )
        expected = {}
        for i in range(size):
            total = x["x", i, 0] + (i - 1) if has_start else identity
            for r, s in itertools.product(range(size), range(size + 2)):
                if eval(condition.replace("mod", "%"), {"N": size, "i": i, "r": r, "s": s}):
                    total = step(total, x["x", r, s] - i)
            expected["y", i] = total
        assert evaluate(released, path, x, {"N": size}) == expected
    agreed_figures(released, path, "--set", "N=5")
    if seed % 7 == 0:
        assert_program_agrees(released, path, "m", sizes={"N": 5})


def small(equations, more=""):
    return (
        "parameters: {N: 4}\ntype: i32\ninputs: [x[i] for 0 <= i < N]\noutputs: [y]\nequations:\n"
        + "".join(f"  - {line}\n" for line in equations)
        + more
    )


X = table("x", lambda i: i + 2, range(4))


@pytest.mark.parametrize(
    ("equations", "expected"),
    [
        (["y += x[i] for 0 <= i < N"], [14]),
        (["y[i] += 1 for 0 <= i < N and 0 <= k < i"], [0, 1, 2, 3]),
        (["y[i+j] += x[i] * x[j] for 0 <= i < N and 0 <= j < min(2,N)"], [4, 12, 17, 22, 15]),
        (["y[i] += x[j] for 0 <= j < i < N"], [2, 5, 9]),
        (["s[i] += x[j] for 0 <= j < i < N", "y[i] = s[i] for 0 <= i < N"], [0, 2, 5, 9]),
        (["y[i] += x[i] for 0 <= i < N"], [2, 3, 4, 5]),
        (["y[i] max= x[j] for 0 <= i < 2 and 0 <= j < min(i,N)"], [-(2**31), 2]),
        (["y[0] min= x[j] for 0 <= j < N", "y[1] max= x[j] for 0 <= j < N"], [2, 5]),
        (["y = 1", "y -= x[i] - 1 for 0 <= i < N"], [-9]),
        (["y_sum = 7", "y += y_sum for 0 <= i < N"], [28]),
    ],
)
def test_which_elements_and_terms(pare, tmp_path, equations, expected):
    assert list(evaluate(pare, write(tmp_path, small(equations)), X).values()) == expected


PRODUCT = """\
parameters: {N: 3}
inputs: [A[i,k] for 0 <= i < N and 0 <= k < N]
outputs: [D]
equations:
  - C[i,j] = A[j,i] for 0 <= i < N and 0 <= j < N
  - C[i,j] += A[i,k] * A[k,j] for 0 <= i < N and 0 <= j < N and 0 <= k < N
  - D[i,j] = C[i,j] for 0 <= i < N and 0 <= j < N
mappings:
  m:
    schedule: {C[i,j,k]: [i+j+k], D[i,j]: [i+j+N]}
    allocation: {C[i,j,k]: [k], D[i,j]: [N-1]}
"""


def test_figures_are_those_of_the_file(pare, tmp_path):
    found = agreed_figures(pare, write(tmp_path, PRODUCT))
    assert [(d["equation"], d["reference"], d["emitted"]) for d in found["dependences"]] == [
        (1, "A[j,i]", 9),
        (2, "A[i,k]", 9),
        (2, "A[k,j]", 9),
        (2, "C_sum[i,j,k-1]", 18),
        (3, "C[i,j]", 9),
    ]
    assert (found["steps"], found["computations"], found["broadcasts"]) == (8, 27 + 9, 18)


def test_a_key_for_the_result_alone(pare, tmp_path):
    text = PRODUCT.replace("C[i,j,k]: [i+j+k]", "C[i,j]: [0]").replace(
        "C[i,j,k]: [k]", "C[i,j]: [i]"
    )
    found = agreed_figures(pare, write(tmp_path, text))
    assert (found["steps"], found["broadcasts"]) == (3 + 5, 6)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[i+j+k]", "[i+j]", "illegal for C_sum[i,j,k-1] in equation 2"),
        ("[i+j+N]", "[i+j]", "illegal for C[i,j] in equation 3"),
        ("C[i,j,k]: [k]", "C[i]: [i]", "write C[i,j,k] for the terms"),
        ("C[i,j,k]: [k], ", "", "no key for C\n"),
        ("C[i,j] = A", "C[i,j] += A", "defined twice, by equations 1 and 2"),
        (" and 0 <= k < N\n  - D", " and 0 <= k\n  - D", "k has no upper bound"),
    ],
)
def test_mistakes(pare, tmp_path, old, new, message):
    path = write(tmp_path, PRODUCT.replace(old, new))
    assert message in pare.run("simulate", path, status=2).stderr


def test_a_read_past_a_bounded_result_is_an_error(pare, tmp_path):
    text = small(["s[i] += x[j] for 0 <= i < N and 0 <= j < i", "y = s[N]"])
    assert "reads s[1], which no equation defines" in refusal(pare, tmp_path, text)
