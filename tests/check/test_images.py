"""Stack, code and instructions, as they are priced on a target's core."""

import random

import pytest
import yaml
from support.fronts import search, write_text
from support.generated import Generated, statistics
from support.program import MODELS
from support.scope import needs_tools
from support.targets import check, write_target

ARM = needs_tools("arm-none-eabi-gcc", "qemu-system-arm")

MATHEMATICS = """
    name: mathematics
    parameters: {N: 16}
    inputs: ["x[i] for 0 <= i < N"]
    outputs: [y]
    equations: ["y[i] = sin(x[i] * 1e9) + pow(abs(x[i]), 0.3) + exp(x[i] / 9) for 0 <= i < N"]
    mappings: {m: {schedule: {"y[i]": [i]}}}
    """

# Both mappings have the same operators, but one of them meets a guard and a ring at each value.
CASCADE = """
    name: cascade
    parameters: {N: 128, S: 4}
    assume: N >= 2 and S >= 1
    type: f32
    inputs: ["x[n] for 0 <= n < N"]
    outputs: [y]
    equations:
      - V[s,n] = 0 for 0 <= s <= S and -2 <= n < 0
      - V[0,n] = x[n] for 0 <= n < N
      - V[s+1,n] = V[s,n] + V[s,n-1] - V[s,n-2] * V[s+1,n-1] / 64 for 0 <= s < S and 0 <= n < N
      - y[n] = V[S,n] for 0 <= n < N
    mappings:
      by-sample: {schedule: {"V[s,n]": [n, s], "y[n]": [n, S+1]}}
      by-stage: {schedule: {"V[s,n]": [s, n], "y[n]": [S+1, n]}}
    """

TRIANGLE = """
    name: triangle
    parameters: {N: 100}
    type: f32
    inputs: ["x[i] for 0 <= i < N"]
    outputs: [y]
    equations: ["y[i] += x[i] * x[j] for 0 <= j <= i < N"]
    mappings: {m: {schedule: {"y[i]": [i]}}}
    """

# GCC would write out the loop over the outputs, with a product for each weight.
WEIGHTS = """
    name: weights
    type: i32
    types: {y: i64}
    inputs: ["x[k] for 0 <= k < 30", "w[j,k] for 0 <= j < 6 and 0 <= k < 30"]
    constants: [w]
    constants_file: w.txt
    outputs: [y]
    equations: ["y[j] += w[j,k] * x[k] for 0 <= j < 6 and 0 <= k < 30"]
    mappings: {m: {schedule: {"y[j]": [j]}}}
    """

# The way through each sine turns on one input, and so on pare's knowing those of `measure`.
FEW_SINES = """
    name: few-sines
    inputs: ["z[i] for 0 <= i < 5", "x[i,j] for 0 <= j <= i < 3"]
    outputs: [y]
    equations: ["y[i] = sin(pow(x[2,i] * z[i], 40) * 1e9) for 0 <= i < 3"]
    mappings: {m: {schedule: {"y[i]": [i]}}}
    """

# On an M0+, GCC computes all ten terms before it adds any.
ENVELOPE = """
    name: envelope
    type: i32
    types: {S: i64}
    inputs: ["x[n] for 0 <= n < 309"]
    outputs: [y]
    streams: [x, y]
    equations:
      - S[n] += abs(x[n+k]) for 0 <= n < 300 and 0 <= k < 10
      - y[n] = S[n] / 10 for 0 <= n < 300
    mappings: {m: {schedule: {"S[n]": [n, 0], "y[n]": [n, 1]}}}
    """

# On an M0+, each 64-bit value of the unrolled loop gets a stack slot to itself.
SMOOTHING = """
    name: smoothing
    type: i32
    inputs: ["x[n,c] for 0 <= n < 100 and 0 <= c < 3"]
    outputs: [y]
    equations:
      - y[0,c] = x[0,c] for 0 <= c < 3
      - y[n,c] = sat_i32(y[n-1,c] + ((x[n,c] - y[n-1,c]) >> 3)) for 1 <= n < 100 and 0 <= c < 3
    mappings: {m: {schedule: {"y[n,c]": [n, c]}}}
    """

# GCC writes out the loop over two pairs of columns, as the cells of z then are fixed.
SMALL_PRODUCTS = """
    name: small-products
    type: i32
    types: {S: i64}
    inputs: ["x[n,k] for 0 <= n < 80 and 0 <= k < 4", "z[k,j] for 0 <= k < 4 and 0 <= j < 4"]
    outputs: [y]
    equations:
      - S[n,j] += x[n,k] * z[k,j] for 0 <= n < 80 and 0 <= j < 4 and 0 <= k < 4
      - y[n,j] = sat_i32(S[n,j] >> 9) for 0 <= n < 80 and 0 <= j < 4
    mappings: {m: {schedule: {"S[n,j]": [n, j, 0], "y[n,j]": [n, j, 1]}}}
    """

# Small weights leave the sum in 32 bits, and need no saturation.
TAPS = """
    name: taps
    type: i16
    types: {S: i64}
    inputs: ["x[n] for 0 <= n < 107", "w[k] for 0 <= k < 8"]
    constants: [w]
    outputs: [y]
    equations:
      - S[n] += w[k] * x[n+k] for 0 <= n < 100 and 0 <= k < 8
      - y[n] = sat_i16(S[n] >> 15) for 0 <= n < 100
    mappings: {m: {schedule: {"S[n]": [n, 0], "y[n]": [n, 1]}}}
    """

# Left to itself, GCC makes shifts of these products or joins them, and spills what they give.
BIQUAD = """
    name: biquad
    type: i32
    inputs: ["x[n] for 0 <= n < 130"]
    outputs: [y]
    outside: {y: 0}
    equations:
      - y[n] = sat_i32((72429549 * x[n+2] + 144859098 * x[n+1] + 72429549 * x[n]
        + 1227265970 * y[n-1] - 443242341 * y[n-2]) >> 30) for 0 <= n < 128
    mappings: {m: {schedule: {"y[n]": [n]}}}
    """

BUS = {"kind": "cluster", "processors": 2, "bus": {"framing": "can-fd", "bit_rate": "1 Mbit/s"}}


def board(folder, core="cortex-m4", **keys):
    keys = {"kind": "mcu", "processors": 1, "flash": "1 MiB", "clock": "100 MHz"} | keys
    keys = {key: value for key, value in keys.items() if value is not None}
    return write_target(folder, core=core, **keys)


def instructions(entry):
    return entry["time_estimate"]["instructions"]


def test_one_byte_of_stack_or_code_decides(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", MATHEMATICS)
    (entry,) = check(pare, model, board(tmp_path))
    ram = entry["allocated_bytes"] + entry["library_bytes"] + entry["stack_bytes"]
    code = entry["code_bytes"]
    assert entry["stack_bytes"] > 800 and code > 8192 and entry["not_counted"] is None
    (tight,) = check(pare, model, board(tmp_path, memory=ram, flash=code), status=0)
    assert tight["headroom_bytes"] == 0
    (short,) = check(pare, model, board(tmp_path, memory=ram - 1), status=1)
    assert short["cause"].endswith("the C library's data")
    without_errno = MATHEMATICS.replace(" + pow(abs(x[i]), 0.3) + exp(x[i] / 9)", "")
    sines = write_text(tmp_path, "sines.yaml", without_errno)
    (short,) = check(pare, sines, board(tmp_path, memory=512), status=1)
    assert short["cause"].endswith("the stack")
    (short,) = check(pare, model, board(tmp_path, flash=code - 1), status=1)
    assert short["cause"].endswith("of the flash that it needs is for code")
    check(pare, model, board(tmp_path, flash=None, memory=ram + code), status=0)
    check(pare, model, board(tmp_path, flash=None, memory=ram + code - 1), status=1)


def test_the_verdict_says_what_it_did_not_count(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", MATHEMATICS)
    text = pare.run("check", model, "--target", write_target(tmp_path)).stdout
    assert "to spare, not counting stack and code, as the target has no 'core'" in text


def test_a_core_takes_no_cycles(pare, tmp_path):
    target = board(tmp_path, cycles={"access": 2})
    result = pare.run("check", MODELS / "fusion.yaml", "--target", target, status=2)
    assert "cycles is for a target without a 'core'" in result.stderr


def test_instructions_follow_the_sizes_and_need_no_clock(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", TRIANGLE)
    target = board(tmp_path, clock=None)
    small, large = (check(pare, model, target, sizes={"N": n})[0] for n in (1000, 10**7))
    assert instructions(large) / instructions(small) == pytest.approx(10**8, rel=0.02)
    assert small["time_estimate"]["seconds"] is None


def test_a_deadline_leaves_room_for_the_error(pare, tmp_path):
    model, target = write_text(tmp_path, "model.yaml", TRIANGLE), board(tmp_path)
    time = check(pare, model, target)[0]["time_estimate"]
    for share, status in ((0.9, 1), (1.1, 0)):
        period = f"{1e6 * (time['seconds'] + share * time['margin_seconds']):.3f}us"
        check(pare, model, target, "--period", period, status=status)


def test_the_search_tells_equal_operators_apart(released, tmp_path):
    model, target = write_text(tmp_path, "model.yaml", CASCADE), board(tmp_path)
    counts = [instructions(entry) for entry in check(released, model, target)]
    assert max(counts) > 1.15 * min(counts)
    front = search(released, model, "--target", target, "--effort=0.05")["front"]
    assert min(point["instructions"] for point in front) <= min(counts)


def test_advice_to_stream_can_be_pasted(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", MATHEMATICS)
    target, sizes = board(tmp_path, memory="4 KiB"), {"N": 1000}
    (entry,) = check(pare, model, target, sizes=sizes, status=1)
    (change,) = (one for one in entry["changes"] if one["cheapest"])
    assert (change["yaml"], change["under"]) == ("streams: [x, y]\n", "model")
    model.write_text(model.read_text() + change["yaml"])
    (followed,) = check(pare, model, target, sizes=sizes, status=0)
    assert followed["time_estimate"]["seconds"] == change["seconds"]


def test_advice_names_the_quickest_change_and_its_time(released, tmp_path):
    target = write_target(
        tmp_path, processors=16, memory=2000, clock="1 MHz", bus={"bit_rate": "1 Mbit/s"}
    )
    options = ["--target", target, "--mapping", "tiled", "--set", "K=5000"]
    (entry,) = released.json("check", MODELS / "matmul.yaml", *options, status=1)["mappings"]
    (change,) = (one for one in entry["changes"] if one["cheapest"])
    assert change["seconds"] == min(one["seconds"] for one in entry["changes"] if one["fits"])
    text = released.run("check", MODELS / "matmul.yaml", *options, status=1).stdout
    assert "times as long" in text and "  cause: " in text
    pasted = text.partition("in place of any such keys:\n")[2].splitlines()
    keys = yaml.safe_load("\n".join(line for line in pasted if line.startswith("    ")))
    assert keys == yaml.safe_load(change["yaml"])


@ARM
@pytest.mark.parametrize(
    ("text", "core"),
    [
        (MATHEMATICS, "cortex-m0plus"),
        (CASCADE, "cortex-m4"),
        (TRIANGLE, "cortex-m55"),
        (WEIGHTS, "cortex-m0plus"),
        (FEW_SINES, "cortex-m4"),
        (ENVELOPE, "cortex-m0plus"),
        (SMALL_PRODUCTS, "cortex-m4"),
        (BIQUAD, "cortex-m4"),
    ],
    ids=lambda value: value.split()[1] if "name:" in value else value,
)
def test_the_real_image_is_within_the_bounds(released, tmp_path, text, core):
    model = write_text(tmp_path, "model.yaml", text)
    weights = (f"w {j} {k} {37 * j - 11 * k + 5}\n" for j in range(6) for k in range(30))
    (tmp_path / "w.txt").write_text("".join(weights))
    for entry in released.json("measure", model, "--target", board(tmp_path, core))["mappings"]:
        predicted, measured = entry["predicted"], entry["measured"]
        stack, code = measured["worst_stack_bytes"], measured["flash_bytes"]
        assert measured["ram_bytes"] <= predicted["ram_bytes"] <= measured["ram_bytes"] + 32
        assert stack <= predicted["stack_bytes"] <= 2 * stack + 256
        assert code <= predicted["flash_bytes"] <= 2 * code
        assert predicted["instructions"] == pytest.approx(measured["instructions"], rel=0.2)


@ARM
@pytest.mark.parametrize(("core", "has_errno"), [("cortex-m4", False), ("cortex-m55", True)])
def test_the_data_of_a_sine_depend_on_the_library(released, tmp_path, core, has_errno):
    text = MATHEMATICS.replace(" + pow(abs(x[i]), 0.3) + exp(x[i] / 9)", "") + "type: f32\n"
    model = write_text(tmp_path, "model.yaml", text)
    (entry,) = released.json("measure", model, "--target", board(tmp_path, core))["mappings"]
    measured = entry["measured"]["ram_bytes"]
    assert measured <= entry["predicted"]["ram_bytes"] <= measured + 32
    assert (measured > 1024) == has_errno


@ARM
@pytest.mark.parametrize("keys", [{}, BUS], ids=["alone", "on-a-bus"])
def test_a_conditional_conversion_assembles_for_the_m55(released, tmp_path, keys):
    value = "sin(x[i] * 1e9) + pow(abs(x[i]), 0.3) + exp(x[i] / 9)"
    text = MATHEMATICS.replace(value, "select(x[i] != 2, f32(x[i]), 3.0)")
    model = write_text(tmp_path, "model.yaml", text + "types: {x: i32, y: f32}\n")
    released.run("measure", model, "--target", board(tmp_path, "cortex-m55", **keys))


@ARM
def test_the_stack_has_room_for_the_operands_of_many_calls(released, tmp_path):
    """Each goes through a volatile variable of its own."""
    terms = " + ".join(f"exp(x[i] + {k})" for k in range(60))
    text = MATHEMATICS.replace("sin(x[i] * 1e9) + pow(abs(x[i]), 0.3)", terms)
    model = write_text(tmp_path, "model.yaml", text)
    (entry,) = released.json("measure", model, "--target", board(tmp_path))["mappings"]
    assert 480 < entry["measured"]["worst_stack_bytes"] <= entry["predicted"]["stack_bytes"]


@ARM
def test_the_stack_has_a_slot_for_each_wide_value(released, tmp_path):
    model, target = write_text(tmp_path, "model.yaml", SMOOTHING), board(tmp_path, "cortex-m0plus")
    (entry,) = released.json("measure", model, "--target", target)["mappings"]
    assert 400 < entry["measured"]["worst_stack_bytes"] <= entry["predicted"]["stack_bytes"]


@ARM
@pytest.mark.parametrize("core", ["cortex-m0plus", "cortex-m4"])
def test_a_long_filter_in_q31_is_right_and_within_its_bounds(released, tmp_path, core):
    """Its taps are symmetric, and some of them and of its samples are at the ends of `i32`."""
    draw = random.Random(31)
    edges = [-(2**31), 2**31 - 1, -1, 0x8000, 0xFFFF, -0x10000, 0x7FFF8000]
    words = [draw.choice([*edges, *draw.sample(range(-(2**31), 2**31), 7)]) for _ in range(195)]
    taps = words[:32] + words[31::-1]
    text = TAPS.replace("i16", "i32").replace("107", "163").replace("k < 8", "k < 64")
    text = text.replace("sat_i32(S[n] >> 15)", "i32(S[n] >> 32) ^ i32(S[n])")
    model = write_text(tmp_path, "model.yaml", text + "constants_file: w.txt\n")
    (tmp_path / "w.txt").write_text("".join(f"w {k} {tap}\n" for k, tap in enumerate(taps)))
    (tmp_path / "x.txt").write_text("".join(f"x {n} {x}\n" for n, x in enumerate(words[32:])))
    options = ["--target", board(tmp_path, core), "--inputs", tmp_path / "x.txt"]
    (entry,) = released.json("measure", model, *options)["mappings"]
    assert entry["outputs"]["identical"] == 100
    assert entry["measured"]["worst_stack_bytes"] <= min(entry["predicted"]["stack_bytes"], 160)
    assert entry["measured"]["flash_bytes"] <= entry["predicted"]["flash_bytes"]


@ARM
def test_a_deadline_holds_for_slower_data(released, tmp_path):
    """The sine of a typical input needs no reduction of its range, but that of an angle does."""
    text = MATHEMATICS.replace("sin(x[i] * 1e9) + pow(abs(x[i]), 0.3) + exp(x[i] / 9)", "SINE")
    model = write_text(tmp_path, "model.yaml", text.replace("SINE", "sin(x[i] / 2)"))
    (tmp_path / "x.txt").write_text("".join(f"x {i} {7 + i / 4}\n" for i in range(16)))
    target = board(tmp_path)
    time = check(released, model, target)[0]["time_estimate"]
    options = ["--target", target, "--inputs", tmp_path / "x.txt"]
    counted = released.json("measure", model, *options)["mappings"][0]["measured"]["seconds"]
    assert 1.5 * time["seconds"] < counted < time["seconds"] + time["margin_seconds"]


@ARM
def test_an_image_that_only_the_bounds_refuse_can_be_generated(released, tmp_path):
    model, folder = write_text(tmp_path, "model.yaml", TRIANGLE), tmp_path / "program"
    (entry,) = check(released, model, board(tmp_path))
    data = entry["allocated_bytes"]
    words = [model, "-o", folder, "--target"]
    target = board(tmp_path, memory=data + entry["stack_bytes"] - 1)
    assert "--ignore-bounds" in released.run("generate", *words, target, status=1).stderr
    released.run("measure", model, "--target", target)
    released.run("generate", *words, target, "--ignore-bounds")
    assert (folder / "firmware/triangle.c").exists()
    target = board(tmp_path, memory=data - 1)
    said = released.run("generate", *words, target, "--ignore-bounds", status=1).stderr
    assert "--ignore-bounds" not in said


def test_advice_says_when_it_misses_the_period(pare, tmp_path):
    model = write_text(tmp_path, "model.yaml", MATHEMATICS)
    words = ["check", model, "--target", board(tmp_path, memory="4 KiB"), "--set", "N=1000"]
    for period, is_missed in (("1ms", True), ("10s", False)):
        said = pare.run(*words, "--period", period, status=1).stdout
        (line,) = (line for line in said.splitlines() if "[x, y]" in line and "headroom" in line)
        assert ("MISSES the period" in line) == is_missed


@pytest.mark.parametrize("options", [[], ["--lccp"]])
def test_constants_are_priced_alike_from_the_option_and_the_model(pare, tmp_path, options):
    model, target = write_text(tmp_path, "model.yaml", TAPS), board(tmp_path, "cortex-m0plus")
    weights = tmp_path / "w.txt"
    weights.write_text("".join(f"w {k} {k + 1}\n" for k in range(8)))
    (unknown,) = check(pare, model, target, *options)
    (given,) = check(pare, model, target, "--constants", weights, *options)
    model.write_text(model.read_text() + "\nconstants_file: w.txt\n")
    (named,) = check(pare, model, target, *options)
    assert given == named
    assert instructions(given) < 0.9 * instructions(unknown)


def test_only_the_routines_that_a_program_may_call_count(pare, tmp_path):
    """On an M0+, a difference of two `f64` has a routine of its own, of 1,796 bytes."""

    def code_bytes(value):
        text = MATHEMATICS.replace("sin(x[i] * 1e9) + pow(abs(x[i]), 0.3) + exp(x[i] / 9)", value)
        model = write_text(tmp_path, "model.yaml", text)
        return check(pare, model, board(tmp_path, "cortex-m0plus"))[0]["code_bytes"]

    plain = code_bytes("x[i] + x[0] + 3")
    assert code_bytes("x[i] - x[0] + 3") > plain + 1700
    assert code_bytes("x[i] + x[0] * -3") > plain + 1700 + 1400


def test_printing_the_loops_needs_no_folder(pare, tmp_path):
    words = [write_text(tmp_path, "model.yaml", TRIANGLE), "--target", board(tmp_path)]
    assert "for (" in pare.run("generate", *words, "--print-after", "lower").stdout
    assert "needs -o DIR" in pare.run("generate", *words, status=2).stderr


def test_a_routine_is_priced_by_its_operands(pare, tmp_path):
    def price(argument):
        text = TRIANGLE.replace("x[i] * x[j]", f"sin(x[j] * {argument})")
        model = write_text(tmp_path, "model.yaml", text)
        return instructions(check(pare, model, board(tmp_path))[0])

    assert 1.3 * price(0.7) < price(50) < price(1e9) / 2


@ARM
@pytest.mark.parametrize(
    ("model", "mapping", "target"),
    [("gauss", "cyclic-2x2", "can"), ("lu", "cyclic-rows", "rs485")],
)
def test_a_node_with_its_runtime_is_within_the_bounds(released, tmp_path, model, mapping, target):
    """If the runtime has grown, `PARE_FIT=runtime ./dev bench estimates` measures it anew."""
    path, sizes = MODELS / f"{model}.yaml", {"N": 12}
    program = Generated(released, tmp_path, path, mapping, "bus", sizes, target)
    image = statistics(program.make("image").stdout)
    (entry,) = check(released, path, target, "--mapping", mapping, sizes=sizes)
    assert image["flash_bytes"] <= entry["code_bytes"] <= 1.5 * image["flash_bytes"] + 256
    stack = image["worst_stack_bytes"]
    assert stack <= entry["stack_bytes"] <= 2 * stack + 256


@ARM
def test_the_instructions_of_a_node_include_its_frames(released, tmp_path):
    options = ["--target", "can-fd", "--mapping", "cyclic-rows", "--set", "N=10"]
    (entry,) = released.json("measure", MODELS / "lu.yaml", *options)["mappings"]
    counted = entry["measured"]["instructions"]
    assert entry["predicted"]["instructions"] == pytest.approx(counted, rel=0.2)
