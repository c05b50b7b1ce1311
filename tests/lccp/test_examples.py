"""The worked examples of Faber's thesis, and of the paper by Faber, Griebl and Lengauer."""

import pytest
from lccp_support import assert_same_results, transform, values, write_model
from support.program import MODELS, settings

SQUARE = "1 <= i <= n and 1 <= j <= n"
TALL = "1 <= i <= n+1 and 1 <= j <= n"
BOX = "1 <= i <= 4 and 1 <= j <= 6"
ROWS = "1 <= i <= 4 and 1 <= j <= n"
THIN = "i <= 3j <= i+1"
FOUR = "1 <= i <= 4 and 1 <= j <= 4"


def vectors(names):
    return [f"{name}[i] for -n-3 <= i <= 2n+101" for name in names]


def matrices(names):
    return [f"{name}[i,j] for 0 <= i <= n+6 and 0 <= j <= n+6" for name in names]


# name: (inputs, equations, operations before and after at n = 10, the temporaries' values)
EXAMPLES = {
    "paper": (
        vectors("AB") + matrices("C"),
        [
            f"D[i,j] = pow(A[i], B[j]) + C[i,i] for {TALL}",
            f"E[i,j] = pow(A[i], B[j]) + C[i,j] for {TALL}",
        ],
        (440, 320, [10, 100]),
    ),
    "3.1": ([*matrices("B"), "C", "D"], [f"A[j,i] = B[j,i] + C*D for {SQUARE}"], (200, 101, [1])),
    "3.3": (["A"], ["B[i] = 2n - A for 0 <= i <= 1"], (2, 1, [1])),
    "3.10": (["A"], ["B[i] = 2n - A for 0 <= i <= 1", "C = 2*B[0] + 2*B[1]"], (5, 4, [1])),
    "3.12": (
        [],
        ["A[0] = 0", "B[0] = 0", *(f"{x}[i] = {x}[i-1] + 1 for 1 <= i <= n" for x in "AB")],
        (20, 20, []),
    ),
    "3.18": (vectors("A"), [f"B[j,i] = pow(A[i+j], 3) for {BOX}"], (24, 9, [9])),
    "3.20": (vectors("A"), [f"B[j,i] = pow(A[j-i], 3) for {SQUARE} and i+j >= 5"], (94, 19, [19])),
    "3.22a": (vectors("A"), [f"B[j,i] = pow(A[i+j], 3) for {ROWS}"], (40, 13, [13])),
    "3.22b": (
        vectors("A"),
        [
            f"B[j,i] = pow(A[i+j], 3) for {ROWS}",
            "C[i] = pow(A[n+i], 3) + pow(A[i], 3) for 1 <= i <= 4",
        ],
        (52, 18, [14]),
    ),
    "3.23": (
        vectors("AC"),
        [f"B[j,i] = pow(A[i+j], 3) + C[3] for 1 <= i <= 6 and {THIN}"],
        (8, 8, []),
    ),
    "3.25": (vectors("A") + matrices("C"), [f"B[j,i] = A[2i+3j] + C[j,i] for {BOX}"], (24, 24, [])),
    "3.25 with holes": (vectors("A"), [f"B[j,i] = sqrt(A[2i+3j]) for {BOX}"], (24, 20, [20])),
    "3.28": (vectors("A"), ["B[i] = pow(A[2], 2) + pow(A[i], 2) for 0 <= i <= 10"], (33, 22, [1])),
    "3.29": (
        vectors("A"),
        ["B[i] = pow(A[i+1], 2) for 1 <= i <= 100", "C[i] = pow(A[i], 2) for 1 <= i <= 100"],
        (200, 101, [101]),
    ),
    "3.33": (["B", "C"], ["A1 = B", "A2 = C", "D = A2", "A3 = B"], (0, 0, [])),
    "3.34": (vectors("A"), [f"B[j,i] = pow(A[6], 3) for n-9 <= i <= 6 and {THIN}"], (4, 1, [1])),
    "4.1": (
        vectors("B"),
        [
            "A[j,i] = (B[i]*2)*j - (B[i+2]*2)/j + (B[i+1]*2) + j + (B[i-1]*2)"
            " for 2 <= i <= n-2 and 1 <= j <= n"
        ],
        (700, 430, [10]),
    ),
    "4.5": (
        vectors("A") + matrices("B"),
        [f"B1[j,i] = B[j,i] + pow(A[i], 3) for {FOUR}"],
        (32, 20, [4]),
    ),
    "4.6": (
        vectors("A") + matrices("B"),
        [f"B1[j,i] = B[j,i] + pow(A[1], i) for {FOUR}"],
        (32, 20, [4]),
    ),
    "4.7": (vectors("B"), ["A[i] = B[i-1] + pow(B[i], 2) for 2 <= i <= 5"], (8, 8, [])),
    "4.10": (matrices("AB"), [f"A1[j,i] = 2*B[i,i] + A[j,i] for {SQUARE}"], (200, 110, [10])),
    "5.1": (
        matrices("A") + vectors("B"),
        [f"A1[i,j] = A[i,j] - B[i]*B[i] + B[i] for {SQUARE}"],
        (300, 210, [10]),
    ),
    "5.2": (
        matrices("BCE"),
        [f"A[i,j] = B[j,i]*C[i,i] for {SQUARE}", f"E1[i,j] = E[i,j]*C[i,i] for {SQUARE}"],
        (200, 200, []),
    ),
}


def example(name, folder):
    inputs, equations, _ = EXAMPLES[name]
    return write_model(folder, equations, inputs, more="assume: n >= 0")


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(pare, tmp_path, name):
    before, after, sizes = EXAMPLES[name][2]
    model = example(name, tmp_path)
    report, out = transform(pare, model, tmp_path)
    assert report["operations"] == {"before": before, "after": after}
    assert values(report) == sizes
    for n in (0, 10):
        assert_same_results(pare, model, out, {"n": n})


@pytest.mark.parametrize(("name", "n"), [("3.22a", 0), ("3.34", 15), ("3.34", 16), ("4.1", 3)])
def test_nothing_more_is_computed_at_a_degenerate_size(released, tmp_path, name, n):
    _, out = transform(released, example(name, tmp_path), tmp_path)
    assert released.json("lccp", out, "--set", f"n={n}")["operations"]["before"] == (n == 15)


@pytest.mark.parametrize(
    ("name", "sizes", "before", "after", "temporaries"),
    [
        ("powers", {"N": 10}, 440, 320, [10, 100]),
        ("row-constants", {"N": 10}, 500, 40, [10] * 3),
        ("black-hole", {"NY": 10, "NZ": 10}, 1276, 646, [1] * 3 + [9] * 4),
    ],
)
def test_bundled_model(pare, tmp_path, name, sizes, before, after, temporaries):
    model = MODELS / f"{name}.yaml"
    report, out = transform(pare, model, tmp_path, *settings(sizes))
    assert report["operations"] == {"before": before, "after": after}
    assert values(report) == temporaries
    assert_same_results(pare, model, out, sizes)
    for mapping in report["mappings"]:
        assert [temporary["peak"] for temporary in mapping["temporaries"]] == [1] * len(temporaries)


def test_reordering_is_asked_for_and_says_that_it_rounds(pare, tmp_path):
    model = example("5.1", tmp_path)
    result = pare.run("lccp", model, "--reassociate", "-o", tmp_path / "once.yaml")
    assert "changes rounding" in result.stderr
    assert pare.json("lccp", model, "--reassociate")["operations"] == {"before": 300, "after": 120}
    # The inputs have few digits, so that nothing is rounded.
    assert_same_results(pare, model, tmp_path / "once.yaml")
