"""Flash budgets, the values of constants, sensors, and state in a caller's own program."""

import subprocess

import pytest
from support.generated import Generated, statistics
from support.targets import check, write_target

# Each node smooths its own sensor, and node 0 gives the weighted sum of the first two.
FILTER = """
name: smooth
parameters: {N: 3}
assume: N >= 2
type: i32
inputs: ["s[i] for 0 <= i < N", "x[i] for 0 <= i < N", "w[i] for 0 <= i < N"]
constants: [w]
state: {s: n}
outputs: [n, y]
equations:
  - n[i] = s[i] + w[i] * x[i] for 0 <= i < N
  - y = n[0] + n[1]
mappings:
  nodes:
    schedule: {"n[i]": [0], y: [1]}
    allocation: {"n[i]": [i], "x[i]": [i], y: [0]}
  alone:
    schedule: {"n[i]": [i], y: [N]}
    broadcast: lazy
"""
WEIGHTS = "w 0 1\nw 1 10\nw 2 100\n"
STATE = "s 0 5\ns 1 6\ns 2 7\n"
SAMPLES = "x 0 1\nx 1 2\nx 2 3\n"


@pytest.fixture
def model(tmp_path):
    (tmp_path / "w.txt").write_text(WEIGHTS)
    path = tmp_path / "model.yaml"
    path.write_text(FILTER)
    return path


def generated(pare, model, backend):
    options = ["--constants", model.parent / "w.txt"]
    return Generated(pare, model.parent, model, "nodes", backend, options=options)


def test_constants_are_charged_to_flash_or_else_to_memory(pare, model):
    def entry(status, **keys):
        target = write_target(model.parent, **keys)
        return check(pare, model, target, "--mapping=alone", sizes={"N": 99}, status=status)[0]

    exact, short, without = entry(0, flash=400), entry(1, flash=399), entry(0)
    assert exact["constant_bytes"] == exact["flash_bytes"] == 400
    assert not short["fits"] and short["headroom_bytes"] > 0
    assert without["flash_bytes"] == 0
    assert without["allocated_bytes"] == exact["allocated_bytes"] + 400
    assert not entry(1, memory=without["allocated_bytes"] - 1)["fits"]
    target = write_target(model.parent, flash=8)
    assert "16 B of flash" in pare.run("check", model, "--target", target, status=1).stdout


def test_a_state_is_updated_in_place(pare, model):
    target = write_target(model.parent, flash="1 MiB")
    (entry,) = check(pare, model, target, "--mapping=alone", sizes={"N": 1000})
    assert 4000 <= entry["buffer_bytes"] <= 4016
    use = entry["traffic"]["broadcast"]
    assert (use["inputs"]["bytes"], use["results"]["bytes"]) == (4000, 4)


def test_generate_needs_each_constant(pare, model):
    words = ["generate", model, "--target=can", "--mapping=nodes", "-o", model.parent / "out"]
    assert "--constants" in pare.run(*words, status=2).stderr
    (model.parent / "w.txt").write_text("w 0 1\nw 2 3\n" + SAMPLES)
    said = pare.run(*words, "--constants", model.parent / "w.txt", status=2).stderr
    assert "w[1] is missing" in said and not (model.parent / "out").exists()


def test_a_data_file_cannot_change_a_constant(released, model):
    program = generated(released, model, "c")
    (model.parent / "in.txt").write_text(STATE + SAMPLES + "w 1 11\n")
    outputs, said = program.run("CFLAGS=-O0", succeeds=False)
    assert outputs is None and "in.txt:7:5: error: w[1] is a constant" in said
    (model.parent / "in.txt").write_text(STATE + SAMPLES)
    assert program.run("CFLAGS=-O0", "CALLS=2")[0] == "n 0 7\nn 1 46\nn 2 607\ny 53\n"


EXTREMES = {
    "f32": ["-inf", "nan", "-0", "1e-45", "3.4028235e38", "0.1", "16777216"],
    "f64": ["inf", "-0", "5e-324", "1e300", "0.1", "1e22", "3"],
    "i64": ["-9223372036854775808", "9223372036854775807"],
    "u64": ["18446744073709551615", "0"],
    "i32": ["-2147483648", "2147483647"],
}


@pytest.mark.parametrize("backend", ["c", "opencl"])
def test_constants_keep_their_bits(released, tmp_path, backend):
    """Their domains have holes, and start below 0."""
    domains = {t: f"i = 2j-3 and 0 <= j < {len(numbers)}" for t, numbers in EXTREMES.items()}
    lines = ["name: bits", "parameters: {}", "inputs:"]
    lines += [f"  - c{t}[i] for {domain}" for t, domain in domains.items()]
    lines += [f"constants: [{', '.join('c' + t for t in domains)}]"]
    lines += [f"outputs: [{', '.join('y' + t for t in domains)}]", "types:"]
    lines += [f"  {letter}{t}: {t}" for t in domains for letter in "cy"]
    lines += ["equations:", *(f"  - y{t}[i] = c{t}[i] for {d}" for t, d in domains.items())]
    lines += ["mappings:", "  m:", "    schedule:", *(f"      y{t}[i]: [0]" for t in domains)]
    model, data = tmp_path / "model.yaml", tmp_path / "in.txt"
    model.write_text("\n".join(lines))
    data.write_text(
        "".join(f"c{t} {2 * j - 3} {x}\n" for t in EXTREMES for j, x in enumerate(EXTREMES[t]))
    )
    program = Generated(released, tmp_path, model, "m", backend, options=["--constants", data])
    assert program.run("CFLAGS=-O0")[0] == program.expect().stdout


SENSORS = """
#include <stdint.h>
int32_t pare_sense_x(long i)
{
    static int32_t calls;
    return (int32_t)i + ++calls;
}
"""


def test_nodes_read_their_sensors_in_each_call(released, model):
    program = generated(released, model, "bus")
    (program.folder / "sensors.c").write_text(SENSORS)
    (model.parent / "in.txt").write_text(STATE)
    outputs, said = program.run("CFLAGS=-O0", "SENSORS=sensors.c", "CALLS=3")
    assert outputs == "n 0 11\nn 1 96\nn 2 1207\ny 107\n"
    (entry,) = check(released, model, model.parent / "board.yaml", "--mapping=nodes")
    use = entry["traffic"]["broadcast"]
    # Beyond the frames of each call, one brings the state, and nodes 1 and 2 return theirs.
    assert statistics(said)["data_frames"] == 3 * (use["frames"] - use["roll_call_frames"]) + 3


CALLER = r"""
#include "smooth_run.h"
#include <stdio.h>
int main(void)
{
    int32_t s[] = {5, 6, 7}, n[3], y;
    for (int32_t tick = 1; tick <= 3; tick++) {
        int32_t x[] = {tick, tick, tick};
        smooth_run(tick == 1 ? s : NULL, x, tick == 3 ? n : NULL, &y);
        printf("%d ", (int)y);
    }
    printf("%d", (int)n[2]);
}
"""


def test_the_function_keeps_its_state_between_calls(released, model):
    folder = generated(released, model, "c").folder
    (folder / "caller.c").write_text(CALLER)
    subprocess.run(["cc", "caller.c", "smooth_run.c", "-o", "caller"], cwd=folder, check=True)
    assert subprocess.check_output(folder / "caller", text=True) == "22 44 77 607"
