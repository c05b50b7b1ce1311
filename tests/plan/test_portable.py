"""The `c` back end gives what `pare eval` gives, with the analysed traffic, under ASan."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support.generated import Generated, bundled_mappings, document, statistics
from support.program import MODELS
from support.random_arithmetic import write_inputs
from support.random_models import random_model
from support.scope import SWEEP, seeds
from support.targets import write_target, write_vast_target

OWN_MODELS = Path(__file__).parent / "models"
# ASan cannot see an index that strays from one buffer into the next, but the bounds check can.
SANITIZED = "CFLAGS=-O0 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
SEEDS = seeds(10, sweep=300)


def generate(pare, folder, model, mapping, sizes=None):
    folder.mkdir(exist_ok=True)
    target = write_vast_target(folder)
    return Generated(pare, folder, model, mapping, "c", sizes, target)


def assert_agrees(program, mapping, flags=SANITIZED):
    expected = program.expect()
    outputs, said = program.run(
        flags, "CPPFLAGS=-DPARE_COUNT_TRAFFIC", succeeds=expected.returncode == 0
    )
    if expected.returncode != 0:
        assert "by zero" in expected.stderr and "by zero" in said
        return
    assert outputs == expected.stdout
    choices = [program.model, "--mapping", mapping, *program.sizes]
    (figures,) = program.pare.json("simulate", *choices)["mappings"]
    assert program.traffic(figures, outputs).items() <= statistics(said).items()


def known_cases():
    """Outside a sweep, the bundled mappings share out their sizes."""
    for number, (model, mapping, all_sizes) in enumerate(bundled_mappings()):
        for sizes in all_sizes if SWEEP else [all_sizes[number % len(all_sizes)]]:
            yield model, mapping, sizes
    for model in sorted(OWN_MODELS.glob("*.yaml")):
        for mapping in document(model)["mappings"]:
            yield model, mapping, {}
    # Large enough for loops that are cut into runs, and for packed rows.
    yield MODELS / "jacobi.yaml", "sweeps-on-3", {"N": 61, "T": 45}
    yield MODELS / "cholesky.yaml", "rows-on-4", {"N": 22}


def case_name(value):
    if isinstance(value, dict):
        return "-".join(map(str, value.values()))
    return getattr(value, "stem", value)


@pytest.mark.parametrize(("model", "mapping", "sizes"), list(known_cases()), ids=case_name)
def test_known_mapping(released, tmp_path, model, mapping, sizes):
    assert_agrees(generate(released, tmp_path, model, mapping, sizes), mapping)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_model(released, tmp_path, seed):
    model = random_model(seed, mappings=1)
    path, sizes = model.write(tmp_path), model.sizes[min(seed % 5, 2)]
    write_inputs(tmp_path / "in.txt", path, sizes, seed)
    assert_agrees(generate(released, tmp_path, path, "m1", sizes), "m1")


def write_pairwise_model(folder, kind, right_sides, numbers):
    """Applies each right side, given with its type, to each pair a[i], a[j] of the numbers."""
    names = [f"r{n}" for n in range(len(right_sides))]
    domain = "for 0 <= i < N and 0 <= j < N"
    model = {
        "name": "pairs",
        "parameters": {"N": len(numbers)},
        "type": kind,
        "types": {name: result for name, (result, _) in zip(names, right_sides, strict=True)},
        "inputs": ["a[i] for 0 <= i < N"],
        "outputs": names,
        "equations": [
            f"{name}[i,j] = {text.format(a='a[i]', b='a[j]')} {domain}"
            for name, (_, text) in zip(names, right_sides, strict=True)
        ],
        "mappings": {"m": {"schedule": {f"{n}[i,j]": [0] for n in names}, "results": "send"}},
    }
    (folder / "in.txt").write_text("".join(f"a {i} {x}\n" for i, x in enumerate(numbers)))
    (folder / "model.yaml").write_text(yaml.dump(model, sort_keys=False, width=1000))
    return folder / "model.yaml"


ANY_TYPE = ["{a} + {b}", "{a} - {b} * {a}", "-{a} - (-{b} - 1)", "abs({a})", "min({a}, {b})"]
ANY_TYPE += ["max({a}, {b})", "select({a}, {b}, 7)", "({a} <= {b}) + 2 * ({a} > 256)"]
ANY_TYPE += ["({a} >= {b}) - ({a} != {b})", "select({a} < {b} or not {a} == 0, i, N)"]
INTEGERS = ["{a} << {b}", "{a} >> {b}", "{a} / ({b} | 1)", "{a} % ({b} | 1)", "{a} / 3 + {b} % N"]
INTEGERS += ["{a} & {b} ^ 0x5", "100000 * 100000 * {a}", "floor((i - 5) / 3) + (j - 7) mod 4"]
FLOATS = ["{a} / {b}", "{a} % {b}", "round({a})", "sqrt({a}) + 0.1", "pow({a}, 2) + sin(1.5)"]
TYPES = ["i8", "u8", "i32", "u32", "i64", "u64", "f32", "f64"]
EXTREME_FLOATS = [0, "-0.0", 0.5, -2.5, 127.9, -128.5, 256, 2**31, 2**63, -(2**63), 2**64, 3e38]
EXTREME_FLOATS += ["inf", "-inf", "nan", 1, -(2**40) - 2**17, 2**63 + 2**40]
CORNERS = {
    "i8": (INTEGERS, [0, 1, -1, 63, 64, 127, -128]),
    "i64": (INTEGERS, [0, 1, -1, 63, 64, -64, 2**24 + 1, 2**63 - 1, -(2**63)]),
    "u64": (INTEGERS, [0, 1, 63, 64, 2**63, 2**64 - 1]),
    "f32": (FLOATS, EXTREME_FLOATS),
    "f64": (FLOATS, EXTREME_FLOATS),
}


@pytest.mark.parametrize("kind", CORNERS)
def test_corners_of_arithmetic(released, tmp_path, kind):
    own, numbers = CORNERS[kind]
    right_sides = [(kind if kind != "i8" else "i64", text) for text in ANY_TYPE + own]
    right_sides += [(result, "{a}") for result in TYPES]
    model = write_pairwise_model(tmp_path, kind, right_sides, numbers)
    program = generate(released, tmp_path, model, "m")
    assert program.expect().returncode == 0
    assert_agrees(program, "m")


def test_division_by_zero_stops_the_run_even_in_the_arm_not_chosen(released, tmp_path):
    model = write_pairwise_model(tmp_path, "i32", [("i32", "select({b}, {a} / {b}, 0)")], [3, 0])
    program = generate(released, tmp_path, model, "m")
    assert program.expect().returncode != 0
    assert_agrees(program, "m")


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_no_operation_is_fused_under_the_compilers_own_flags(released, tmp_path, compiler):
    compiler = shutil.which(compiler) or "cc"
    program = generate(released, tmp_path, MODELS / "decimator.yaml", "streaming")
    has_fma = ["-mfma"] if platform.machine() == "x86_64" else []

    def fuses(source):
        command = [compiler, "-O2", *has_fma, "-Wall", "-Wextra", "-Werror", "-S", "-o-", source]
        return "fmadd" in subprocess.run(command, capture_output=True, text=True, check=True).stdout

    plain = tmp_path / "plain.c"
    plain.write_text("float f(float a, float b, float c) { return a * b + c; }\n")
    assert fuses(plain) and not fuses(program.folder / "decimator_run.c")


def test_names_of_the_model_collide_with_nothing(released, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text("""
name: "1 */ int ??/"
parameters: {int: 5}
inputs: ["memory[t0] for 0 <= t0 < int"]
outputs: [value]
equations:
  - double[c0,ix_c0] = memory[c0] + ix_c0 for 0 <= c0 < int and 0 <= ix_c0 < 3
  - value[p0,linux] = double[p0,2] * linux + double[0,linux] for 0 <= p0 < int and 0 <= linux < 3
mappings:
  "/* \\\\":
    schedule: {"double[a,b]": [0], "value[a,b]": [1]}
    allocation: {"double[a,b]": [a], "value[a,b]": [b]}
""")
    assert_agrees(generate(released, tmp_path, model, "/* \\"), "/* \\")


def test_sizes_at_which_nothing_is_computed(released, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text("""
name: nothing
parameters: {N: 1}
inputs: ["x[i] for 1 <= i < N"]
outputs: [y]
equations: ["y[i] = x[i] for 1 <= i < N"]
mappings: {m: {schedule: {"y[i]": [i]}, allocation: {"y[i]": [i]}}}
""")
    assert_agrees(generate(released, tmp_path, model, "m"), "m")


def write_far_model(folder):
    """Its times reach four times the offset."""
    model = folder / "model.yaml"
    model.write_text("""
name: far
parameters: {F: 1}
type: i64
inputs: ["x[i] for F <= i < F + 5"]
outputs: [y]
equations: ["y[i] = x[i] + i for F <= i < F + 5"]
mappings: {m: {schedule: {"y[i]": [4 * i]}, broadcast: lazy}}
""")
    return model


@pytest.mark.parametrize("offset", [2**29 + 1, 2**50])
def test_indices_are_as_wide_as_they_need(released, tmp_path, offset):
    assert_agrees(generate(released, tmp_path, write_far_model(tmp_path), "m", {"F": offset}), "m")


def test_indices_past_64_bits_are_refused(pare, tmp_path):
    choices = ["--set", f"F={2**61}", "--backend", "c", "--target", write_target(tmp_path)]
    out = tmp_path / "out"
    result = pare.run("generate", write_far_model(tmp_path), *choices, "-o", out, status=3)
    assert "64-bit indices" in result.stderr and not out.exists()


def test_code_does_not_grow_with_the_sizes(released, tmp_path):
    def statements(size):
        program = generate(
            released, tmp_path / str(size), MODELS / "gauss.yaml", "cyclic-2x2", {"N": size}
        )
        return (program.folder / "gauss_run.c").read_text().count(";")

    assert statements(4000) <= 1.1 * statements(40)  # unrolled loops leave other remainders
