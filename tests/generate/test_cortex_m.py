"""The promise: a node built for a Cortex-M takes what `pare check` says it takes."""

import re
import subprocess

import pytest
from support.generated import Generated, bundled_mappings, statistics
from support.program import MODELS
from support.random_models import random_model
from support.scope import needs_tools
from support.targets import write_target

pytestmark = needs_tools("arm-none-eabi-gcc", "qemu-system-arm")
MOST_STACK = 1024


def assert_promise_holds(program, node=0):
    (checked,) = program.pare.json("check", program.model, *program.choices)["mappings"]
    sizes = program.make("cortex-m", f"NODE={node}").stdout.splitlines()[1].split()
    data, allocated = int(sizes[1]) + int(sizes[2]), checked["allocated_bytes"]
    assert allocated == program.report["allocated_bytes"]
    if checked["node_bytes"]:
        assert max(checked["node_bytes"]) == allocated
        allocated = checked["node_bytes"][node]
    # Each node has room for the C library's data, even one that calls none of its functions.
    library = re.search(r"PARE_LIBRARY_BYTES (\d+)", (program.folder / "config.h").read_text())
    assert 0 <= allocated - data <= max(64, allocated * 0.05) + int(library[1])
    return data


def deepest_stack(program):
    """Of the image that was last built, in which no frame grows with the data."""
    built = program.folder / "pare-build"
    assert "dynamic" not in "".join(path.read_text() for path in built.glob("*.su"))
    return statistics((built / "node.elf.txt").read_text())["worst_stack_bytes"]


@pytest.mark.parametrize(
    ("model", "mapping", "sizes"),
    [
        pytest.param(model, mapping, [sizes[0], {}][number % 2], id=f"{model.stem}-{mapping}")
        for number, (model, mapping, sizes) in enumerate(bundled_mappings())
    ],
)
def test_data_of_bundled_mapping(released, tmp_path, model, mapping, sizes):
    program = Generated(released, tmp_path, model, mapping, "bus", sizes, "can-fd")
    assert_promise_holds(program)
    assert deepest_stack(program) < MOST_STACK


@pytest.mark.parametrize("seed", range(3000, 3010))
@pytest.mark.long
def test_data_of_random_model(released, tmp_path, seed):
    model = random_model(seed, mappings=1).write(tmp_path)
    target = write_target(tmp_path, processors=16, bus={"largest_payload": 8 + seed % 5 * 61})
    assert_promise_holds(Generated(released, tmp_path, model, "m1", "bus", target=target))


def test_data_with_every_library_function(released, tmp_path):
    model = tmp_path / "model.yaml"
    calls = "sqrt(V) + exp(V) + log(V) + sin(V) + cos(V) + pow(V, V) + round(V) + V % 3"
    model.write_text(
        "name: all\ninputs: [x]\noutputs: [y]\n"
        f"equations: ['y = {calls.replace('V', 'x')} + {calls.replace('V', 'f32(x)')}']\n"
        "mappings: {m: {schedule: {y: [0]}}}\n"
    )
    program = Generated(released, tmp_path, model, "m", "bus", target="can")
    assert_promise_holds(program)
    assert statistics(program.make("check", "PORT=qemu").stderr)["stack_bytes"] < MOST_STACK


def test_build_fails_if_the_data_exceed_the_promise(released, tmp_path):
    program = Generated(released, tmp_path, MODELS / "gauss.yaml", "cyclic-2x2", "bus", {"N": 5})
    steps = program.folder / "node_steps.h"
    steps.write_text(
        steps.read_text().replace("struct pare_memory {", "struct pare_memory { int i[999];")
    )
    assert "steps_have_their_memory" in program.make("cortex-m", succeeds=False).stderr


def test_there_is_no_image_of_a_node_that_does_not_exist(released, tmp_path):
    program = Generated(released, tmp_path, MODELS / "gauss.yaml", "cyclic-2x2", "bus", {"N": 5})
    assert "no such node" in program.make("image", "NODE=4", succeeds=False).stderr


def test_each_node_of_a_pipeline_has_only_its_own_buffers(released, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text("""
name: funnel
type: i32
inputs: ["x[i] for 0 <= i < 512"]
outputs: [z]
equations:
  - a[i] = x[i] - x[511-i] for 0 <= i < 128
  - b[i] += a[4*i+k] * a[127-i] for 0 <= i < 32 and 0 <= k < 4
  - z[i] = b[i] + b[31-i] for 0 <= i < 8
mappings:
  m:
    schedule: {"a[i]": [0], "b[i]": [1], "z[i]": [2]}
    allocation: {"a[i]": [0], "b[i]": [1], "z[i]": [2]}
""")
    program = Generated(released, tmp_path, model, "m", "bus", target="can-fd")
    first, second, third = (assert_promise_holds(program, node) for node in range(3))
    assert first > second + 256 > third + 512
    expected = program.expect().stdout
    assert program.run("PORT=qemu")[0] == expected


def test_node_has_no_heap(released, tmp_path):
    program = Generated(released, tmp_path, MODELS / "cholesky.yaml", "rows-on-4", "bus")
    program.make("cortex-m", "NODE=3")
    image = program.folder / "pare-build" / "node.elf"
    names = subprocess.check_output(["arm-none-eabi-nm", image], text=True)
    assert "pare_node" in names and "malloc" not in names and "sbrk" not in names


def test_one_node_runs_on_the_emulator_in_a_small_stack(released, tmp_path):
    stacks = []
    for size in (20, 200):
        model, sizes = MODELS / "decimator.yaml", {"N": size, "K": size // 4}
        program = Generated(released, tmp_path / str(size), model, "streaming", "bus", sizes)
        expected = program.expect().stdout
        outputs, said = program.run("PORT=qemu")
        assert outputs == expected
        stacks.append(statistics(said)["stack_bytes"])
    # The deepest call is the one that asks for a frame again, which depends on timing.
    assert max(stacks) < MOST_STACK / 2 and abs(stacks[1] - stacks[0]) <= 64
