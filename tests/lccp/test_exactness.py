"""What may be shared, and what may not, if results are to stay the same to the last bit."""

import itertools

import pytest
from lccp_support import assert_same_results, transform, values, write_model

VECTORS = ["a[i] for 0 <= i < n", "b[i] for 0 <= i < n"]
LINE = "for 0 <= i < n"
SQUARE = "for 0 <= i < n and 0 <= j < n"


def shared(pare, folder, equations, more="", inputs=VECTORS, data=None, parameters="n: 10"):
    model = write_model(folder, equations, inputs, parameters, more)
    report, out = transform(pare, model, folder)
    assert_same_results(pare, model, out, inputs=data)
    return report


def saved(report):
    return report["operations"]["before"] - report["operations"]["after"]


def pairs(numbers):
    """Data for a and b with each pair of the numbers, and the parameter for it."""
    rows = list(enumerate(itertools.product(numbers, repeat=2)))
    data = "".join(f"a {i} {a}\nb {i} {b}\n" for i, (a, b) in rows)
    return {"data": data, "parameters": f"n: {len(rows)}"}


@pytest.mark.parametrize(
    ("first", "second", "kind", "is_equal"),
    [
        ("a[i] + b[i]", "b[i] + a[i]", "f32", True),
        ("a[i] * b[i]", "b[i] * a[i]", "f64", True),
        ("a[i] < b[i]", "b[i] > a[i]", "f64", True),
        ("a[i] <= b[i]", "b[i] > a[i]", "f64", False),
        ("a[i] - b[i]", "b[i] - a[i]", "f64", False),
        ("min(a[i], b[i])", "min(b[i], a[i])", "f64", False),
        ("max(a[i], b[i])", "max(b[i], a[i])", "f32", False),
        ("max(a[i], b[i])", "max(b[i], a[i])", "i8", True),
        ("a[i] ^ b[i]", "b[i] ^ a[i]", "i8", True),
        ("a[i] * 0.0", "a[i] * -0.0", "f64", False),
        ("a[i] * 0.5", "5e-1 * a[i]", "f32", True),
        ("i8(a[i])", "u8(a[i])", "f64", False),
    ],
)
def test_equal_forms(pare, tmp_path, first, second, kind, is_equal):
    numbers = pairs(["0", "-0.0", "nan", "inf", "-1.5"] if kind[0] == "f" else [0, -128, 127])
    equations = [f"X[i] = {first} {LINE}", f"Y[i] = {second} {LINE}"]
    assert (saved(shared(pare, tmp_path, equations, f"type: {kind}", **numbers)) > 0) == is_equal


def test_operands_commute_across_iterations(pare, tmp_path):
    report = shared(pare, tmp_path, [f"X[i,j] = a[i] * a[j] {SQUARE}"])
    assert report["operations"] == {"before": 100, "after": 55}


@pytest.mark.parametrize(
    ("term", "kind", "expected"),
    [
        ("a[i] * b[i]", "i8", "i16"),
        ("a[i] * b[i]", "u8", "u16"),
        ("a[i] - b[i]", "u8", "i16"),
        ("a[i] * b[i]", "i32", "i64"),
        ("a[i] + b[i]", "u64", "u64"),
        ("a[i] < b[i]", "u64", "i8"),
        ("-a[i]", "i8", "i16"),
        ("abs(a[i]) / (b[i] | 1)", "i8", "i16"),
        ("max(-128, min(127, a[i] * b[i]))", "i64", "i8"),
        ("max(a[i], 0) + max(b[i], 0)", "i64", "i64"),
        ("a[i] << b[i]", "u8", "i64"),
        ("a[i] * i", "u8", "i64"),
        ("a[i] * (i mod 3)", "u8", "i16"),
    ],
)
def test_an_integer_temporary_holds_the_extremes(pare, tmp_path, term, kind, expected):
    size = 2 ** int(kind[1:])
    low = -size // 2 if kind[0] == "i" else 0
    types = f"type: i64\ntypes: {{a: {kind}, b: {kind}}}"
    numbers = pairs([low, 1, low + size - 1])
    report = shared(pare, tmp_path, [f"X[i,j] = ({term}) / (j+1) {SQUARE}"], types, **numbers)
    assert [temporary["type"] for temporary in report["temporaries"]] == [expected]


@pytest.mark.parametrize(
    ("term", "expected"), [("a[i] * 0.1", "f32"), ("sqrt(3.0)", "f64"), ("sqrt(i)", "f64")]
)
def test_a_float_temporary_has_the_type_of_its_operation(pare, tmp_path, term, expected):
    report = shared(pare, tmp_path, [f"X[i,j] = ({term}) * b[j] + 0.3 {SQUARE}"], "type: f32")
    assert report["temporaries"][0]["type"] == expected


@pytest.mark.parametrize("number", ["1 << 3", "0.1 * 3.0", "max(i16(0) - 2, 1)"])
def test_arithmetic_on_numbers_is_free(pare, tmp_path, number):
    report = shared(pare, tmp_path, [f"X[i,j] = a[i] * ({number}) - b[j] {SQUARE}"], "type: f32")
    assert report["operations"] == {"before": 200, "after": 110}
    assert values(report) == [10]


def test_the_parts_of_a_reduction_share_a_temporary(pare, tmp_path):
    assert values(shared(pare, tmp_path, [f"X[i] += sin(a[j]) * b[i] {SQUARE}"])) == [10]


@pytest.mark.parametrize(
    ("source", "copy", "is_same"),
    [
        ("f64", "f64", True),
        ("i8", "i32", True),
        ("u8", "i16", True),
        ("f64", "f32", False),
        ("f32", "f64", False),
        ("i32", "i8", False),
        ("i8", "u16", False),
        ("u8", "u64", False),
    ],
)
def test_a_copy_is_its_original_unless_it_converts(pare, tmp_path, source, copy, is_same):
    equations = [f"c[i] = a[i] {LINE}", f"X[i] = -a[i] / 3 {LINE}", f"Y[i] = -c[i] / 3 {LINE}"]
    report = shared(pare, tmp_path, equations, f"types: {{a: {source}, c: {copy}}}")
    assert saved(report) == 20 * is_same


def test_a_pipeline_of_copies_is_looked_through(pare, tmp_path):
    equations = [
        f"p[i,0] = a[i] {LINE}",
        "p[i,j] = p[i,j-1] for 0 <= i < n and 1 <= j < n",
        f"X[i,j] = sin(p[i,j]) {SQUARE}",
    ]
    assert shared(pare, tmp_path, equations)["operations"] == {"before": 100, "after": 10}


def test_a_copy_that_only_stages_a_value_is_still_read(pare, tmp_path):
    report = shared(pare, tmp_path, [f"c[i] = a[i] {LINE}", f"X[i,j] = sin(c[i]) {SQUARE}"])
    assert report["temporaries"][0]["expression"] == "sin(c[i])"


def test_a_hole_is_not_filled_with_a_division_by_zero(pare, tmp_path):
    equations = ["X[i,j] = 840 / (2i+3j-1) + j for 0 <= i <= 4 and 0 <= j <= 4"]
    assert values(shared(pare, tmp_path, equations, "type: i32")) == [19]


def test_strides_leave_no_gaps(pare, tmp_path):
    inputs = ["a[i,j] for 0 <= i < 3n and 0 <= j < 3n"]
    report = shared(pare, tmp_path, [f"X[i,j] = exp(a[2i,3i]) {SQUARE}"], inputs=inputs)
    assert report["temporaries"][0]["equations"] == ["T1[i] = exp(a[2*i,3*i]) for 0 <= i < n"]


def test_a_row_and_a_column_get_no_square(pare, tmp_path):
    equations = [f"X[i,j] = exp(a[0,i]) + exp(a[j,0]) {SQUARE}"]
    report = shared(pare, tmp_path, equations, inputs=[f"a[i,j] {SQUARE}"])
    assert [temporary["dimensions"] for temporary in report["temporaries"]] == [1, 1]
    assert values(report) == [9, 10]


@pytest.mark.parametrize(
    ("equation", "more", "operations"),
    [
        (f"X[i] += sin(a[j]) * b[i] {SQUARE}", "", 90),
        (f"X[i,j] = exp(a[i-j]) {SQUARE}", "outside: {a: 0}", 89),
        (f"X[i,j] = a[i] * K / (a[i] * 3) {SQUARE}", "fixed: {K: 3}", 280),
        (
            f"X[i,j] = t[i64(a[i]) & 3] - u[i64(a[i]) & 3] {SQUARE}",
            "constants: [t, u]",
            650,
        ),
        (
            f"X[i,j] = f(a[i], b[i]) * g(a[i], b[i]) + f(b[i], a[i]) {SQUARE}",
            "functions:\n  f: {arguments: {x: f32, y: f64}, type: f32, cycles: 9, value: x - y}\n"
            "  g: {arguments: {x: f32, y: f64}, type: f32, cycles: 9, value: x / y}",
            450,
        ),
    ],
)
def test_the_rest_of_the_language(pare, tmp_path, equation, more, operations):
    inputs = [*VECTORS, *(f"{table}[k] for 0 <= k < 4" for table in "tu")]
    assert saved(shared(pare, tmp_path, [equation], more, inputs)) == operations


def test_new_names_avoid_the_models_own(pare, tmp_path):
    equations = [f"T1[i,j] = k * a[floor((i+j)/2)] + forth {SQUARE}"]
    report = shared(pare, tmp_path, equations, inputs=[*VECTORS, "k", "forth"])
    assert report["temporaries"][0]["equations"][0].startswith("TT1[l] = k * a[l] + forth for ")
