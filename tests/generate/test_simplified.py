"""What pare works out or leaves out itself gives the results of the equations."""

import itertools

import pytest
import yaml
from support.generated import Generated
from support.program import MODELS
from support.targets import write_target

EDGES = {
    "b": ("i8", [-128, -1, 0, 127]),
    "h": ("u16", [0, 1, 255, 65535]),
    "w": ("i32", [-(2**31), -(2**24) - 1, 2**24 + 1, 2**31 - 1]),
    "u": ("u32", [1, 2**24 + 1, 2**31, 2**32 - 1]),
    "d": ("i64", [-(2**63), -(2**47) - 5, 2**32 + 7, 2**63 - 1]),
    "q": ("u64", [1, 2**32, 2**63 + 11, 2**64 - 1]),
    "f": ("f32", [-0.0, -300.5, 0.1, 3e9]),
}

# The type of each result, and a value of two elements of any input.
VALUES = [
    *(
        (kind, f"{name}[i] {operator} {divisor}")
        for kind, name in (("i64", "d"), ("u64", "q"))
        for operator, divisor in itertools.product("/%", (3, 1000, 65535, 65537))
    ),
    ("i64", "u[i] / u[j] + u[i] % (h[j] + 1) + 4000000000 / u[j] + u[i] / 7"),
    ("u64", "u64(h[i]) / u64(u[j]) + u64(u[i]) % 7 + u64(b[i]) / u64(u[j]) + u64(h[i]) / u64(-3)"),
    ("u32", "d[i] * d[j] + (d[i] + w[j]) * u[j] + ((d[i] * w[j]) & 1023) - i8(d[i] * (d[j] | 1))"),
    ("i32", "(u64(h[i]) < u64(b[j])) + 2 * (u64(u[i]) >= 65535) + 4 * i32(u64(b[i]))"),
    ("i32", "u8(f32(b[i])) + i8(f32(h[j])) + i16(f64(w[i]))"),
    ("i64", "i32(f32(w[i])) + i64(u64(f64(w[j]))) + u32(f32(u[i]))"),
    ("i32", "(f32(w[i]) == 16777216.0) + 2 * (f64(w[i]) > f64(h[j])) + 4 * (f32(b[i]) < 0.5)"),
    *(
        ("i32", f"(f32(b[i]) {test} {bound}) + 2 * ({bound} {test} f64(b[j]))")
        for test, bound in itertools.product(("<", "<=", ">", ">=", "!="), (-0.5, 0.5))
    ),
    ("i32", "(f64(f[i]) == 0.1) + 2 * (f64(f[i]) < f64(f[j])) + 4 * (f64(f[i]) > f64(w[j]))"),
    ("f64", "min(f64(b[i]), -0.0)"),
    ("f64", "max(f64(f[i]), f64(f[j])) + max(f64(h[i]), 1e10)"),
    ("f32", "f32(f64(w[i])) + f32(f64(f[j])) + f32(u[i] + 0) + f32(d[i] % 9) + (b[i] < b[j])"),
    ("f64", "pow(7.0, 0.3) * f[i] * 1.0 + min(1e308 * 10, 2.5) + sqrt(2.0) / 1.0 + u8(300.7)"),
    ("f64", "select(sin(f64(b[i])) < f[j], sin(f64(b[i])), sqrt(f64(h[j])) * sqrt(f64(h[j])))"),
]

# Only the last of each row of `a` is read, and `c` is read before it is overwritten.
OVERWRITTEN = """
name: overwritten
type: i32
inputs: ["x[i,j] for 0 <= i < 30 and 0 <= j < 40"]
outputs: [y]
equations:
  - a[i,j] = 7 * x[i,j] for 0 <= i < 30 and 0 <= j < 40
  - c[i,0] = a[i,39] for 0 <= i < 30
  - c[i,j] = 3 * c[i,j-1] + x[i,j] for 0 <= i < 30 and 1 <= j < 4
  - y[i] = c[i,3] for 0 <= i < 30
mappings:
  m: {schedule: {"a[i,j]": [0, i, j], "c[i,j]": [1, j, i], "y[i]": [2, i, 0]}}
"""

# Only the first element of `a` is read, though each of the others is for the next.
UNREAD = """
name: unread
inputs: ["x[i] for 0 <= i < 30"]
outputs: [y]
equations:
  - a[0] = x[0]
  - a[i] = a[i-1] * a[i-1] + x[i] for 1 <= i < 30
  - y = a[0] + 1
mappings:
  m: {schedule: {"a[i]": [i, 0], y: [0, 1]}}
"""


def firmware(pare, folder, text):
    (folder / "model.yaml").write_text(text)
    target = write_target(folder, kind="mcu", processors=1, memory="1 MiB", core="cortex-m4")
    return Generated(pare, folder, folder / "model.yaml", "m", "mcu", target=target)


def test_conversions_and_divisions_at_their_edges(released, tmp_path):
    names = [f"y{number}" for number in range(len(VALUES))]
    model = {
        "name": "edges",
        "types": {name: kind for name, (kind, _) in EDGES.items()}
        | {name: kind for name, (kind, _) in zip(names, VALUES, strict=True)},
        "inputs": [f"{name}[i] for 0 <= i < 4" for name in EDGES],
        "outputs": names,
        "equations": [
            f"{name}[i,j] = {value} for 0 <= i < 4 and 0 <= j < 4"
            for name, (_, value) in zip(names, VALUES, strict=True)
        ],
        "mappings": {"m": {"schedule": {f"{y}[i,j]": [n, "i", "j"] for n, y in enumerate(names)}}},
    }
    lines = [f"{name} {i} {x}\n" for name, (_, row) in EDGES.items() for i, x in enumerate(row)]
    (tmp_path / "in.txt").write_text("".join(lines))
    program = firmware(released, tmp_path, yaml.safe_dump(model))
    assert program.run("CFLAGS=-O1")[0] == program.expect().stdout


@pytest.mark.parametrize(
    ("kind", "values"), [("i16", range(-(2**15), 2**15)), ("u16", range(2**16))]
)
def test_small_quotients_are_products_for_every_dividend(released, tmp_path, kind, values):
    divisors = (3, 5, 6, 7, 9, 10, 25, 49, 100, 255, 1000, 40000)
    dividends = ("x[i]", "(x[i] >> 5)", "((x[i] >> 2) + 999)", "(3 * (x[i] >> 8) - 700)")
    checksum = "u32(0)"
    for a, b in itertools.product(dividends, divisors):
        checksum = f"u32(31 * {checksum} + {a} / {b} + 1021 * ({a} % {b}))"
    domain = f"for 0 <= i < {len(values)}"
    model = {
        "name": "quotients",
        "types": {"x": kind, "y": "u32"},
        "inputs": [f"x[i] {domain}"],
        "outputs": ["y"],
        "equations": [f"y[i] = {checksum} + i mod 3 + floor(i / 5) {domain}"],
        "mappings": {"m": {"schedule": {"y[i]": ["i"]}}},
    }
    (tmp_path / "in.txt").write_text("".join(f"x {i} {x}\n" for i, x in enumerate(values)))
    program = firmware(released, tmp_path, yaml.safe_dump(model))
    assert program.run("CFLAGS=-O0 -fsanitize=undefined")[0] == program.expect().stdout
    text = (program.folder / "firmware/quotients.c").read_text()
    assert all(f"pare_{sign}_rest(" in text for sign in ("natural", "signed"))


def test_a_recurrence_that_nothing_reads_is_not_computed(released, tmp_path):
    program = firmware(released, tmp_path, UNREAD)
    expected = program.expect().stdout
    assert program.run("CFLAGS=-O0")[0] == expected
    assert "for (" not in (program.folder / "firmware/unread.c").read_text()


def test_overwritten_values_are_not_computed(released, tmp_path):
    program = firmware(released, tmp_path, OVERWRITTEN)
    expected = program.expect().stdout
    assert program.run("CFLAGS=-O0")[0] == expected
    assert "j < 40; j++" not in (program.folder / "firmware/overwritten.c").read_text()


@pytest.mark.parametrize("backend", ["mcu", "c"])
def test_a_delayed_value_is_not_kept_across_a_stage_that_stores_it(released, tmp_path, backend):
    target = "cortex-m4" if backend == "mcu" else None
    program = Generated(
        released, tmp_path, MODELS / "fusion.yaml", "fused", backend, {"N": 40}, target
    )
    expected = program.expect().stdout
    assert program.run("CFLAGS=-O0")[0] == expected
