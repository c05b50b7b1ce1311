"""The folder of the `mcu` back end, on this machine and on each core's emulated board."""

import re
import subprocess

import pytest
from support.generated import Generated, statistics
from support.program import MODELS
from support.random_models import random_model
from support.scope import SWEEP, needs_tools, seeds
from support.targets import write_target

ARM = needs_tools("arm-none-eabi-gcc", "qemu-system-arm")
RISC_V = needs_tools("riscv64-unknown-elf-gcc", "qemu-system-riscv32")
CORES = [pytest.param(f"cortex-{name}", marks=ARM) for name in ("m0plus", "m4", "m7", "m55")]
CORES += [pytest.param("rv32imc", marks=RISC_V)]

# A state, a constant, streams that are no box, and each width of type.
MIXED = """name: NAME
types: {x: i8, w: i16, y: i32, g: f32, z: f64, P: i64, Pn: i64}
inputs: ["x[i,j] for 0 <= j <= i < 5", "w[j] for 0 <= j < 5", g, P]
constants: [w]
streams: [x, y]
state: {P: Pn}
outputs: [y, z, Pn]
equations:
  - y[i,j] = x[i,j] * w[j] + P for 0 <= j <= i < 5
  - z = sqrt(g) * 3 + y[4,4]
  - Pn = P / (y[2,1] - y[2,1] + x[0,0]) + 7
mappings:
  m: {schedule: {"y[i,j]": [i, j], z: [5, 0], Pn: [5, 1]}}
"""

# GCC 12 for RISC-V would do four of these with one product of words.
BLEND = """name: blend
type: u8
inputs: ["x[i] for 0 <= i < 64", "z[i] for 0 <= i < 64"]
outputs: [y]
equations: ["y[i] = (x[i] * z[i]) >> 8 for 0 <= i < 64"]
mappings: {m: {schedule: {"y[i]": [i]}}}
"""


def mixed(pare, folder, target="cortex-m4", name="net"):
    (folder / "model.yaml").write_text(MIXED.replace("NAME", name))
    return Generated(pare, folder, folder / "model.yaml", "m", "mcu", target=target)


@pytest.mark.parametrize("name", ["net", "math", "main", "config", "constants", "signal"])
def test_runs_on_this_machine_whatever_its_name(released, tmp_path, name):
    program = mixed(released, tmp_path, name=name)
    assert program.run("CFLAGS=-O0")[0] == program.expect().stdout
    (source,) = (program.folder / "firmware").glob("*.c")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{source.parent}"]
    subprocess.run(["cc", *flags, "-c", source, "-o", tmp_path / "alone.o"], check=True)
    own = "#include <signal.h>\nsig_atomic_t flag;\n"
    subprocess.run(["cc", *flags, "-fsyntax-only", "-xc", "-"], input=own, text=True, check=True)


def test_the_header_says_how_long_a_stream_is(pare, tmp_path):
    header = (mixed(pare, tmp_path).folder / "firmware/net.h").read_text()
    assert " * x: 15 values, which are its elements among 25 values, [0 .. 4][0 .. 4]." in header


@pytest.mark.parametrize("core", CORES)
def test_runs_on_its_core(released, tmp_path, core):
    program = mixed(released, tmp_path, core)
    expected = program.expect().stdout
    outputs, said = program.run("PORT=qemu", "CFLAGS=-O0")
    assert outputs == expected
    image = statistics(program.make("image", "PORT=qemu", "CFLAGS=-O0").stdout)
    library_bytes = image["ram_bytes"] - program.report["allocated_bytes"]
    (entry,) = released.json("check", tmp_path / "model.yaml", "--target", core)["mappings"]
    assert 0 <= library_bytes <= entry["library_bytes"] <= library_bytes + 60
    assert 0 < statistics(said)["stack_bytes"] <= image["worst_stack_bytes"] < 1024
    assert program.make("check", "PORT=qemu", "CFLAGS=-O0", "CALLS=3").stdout.startswith("ok: 17 ")


@pytest.mark.parametrize("core", CORES)
def test_upper_halves_of_products_of_bytes(released, tmp_path, core):
    (tmp_path / "model.yaml").write_text(BLEND)
    released.run("measure", tmp_path / "model.yaml", "--target", core)


@ARM
def test_division_by_zero_is_an_error_on_the_board_too(released, tmp_path):
    program = mixed(released, tmp_path)
    inputs = program.inputs()
    inputs.write_text(re.sub(r"x 0 0 .*", "x 0 0 0", inputs.read_text()))
    for port in ("host", "qemu"):
        outputs, said = program.run(f"PORT={port}", "CFLAGS=-O0", succeeds=False)
        assert outputs is None and "division by zero in equation 3" in said


# Its instructions are known: 1 + 2 * TURNS + 1, and one more for a large number on RISC-V.
COUNTED = """
#ifdef __riscv
#define LOOP "lui a0, %hi(" TURNS ")\\n 1: addi a0, a0, -1\\n bnez a0, 1b\\n ret"
#else
#define LOOP ".syntax unified\\n ldr r0, =" TURNS "\\n 1: subs r0, #1\\n bne 1b\\n bx lr\\n .ltorg"
#endif
__attribute__((naked)) void counted(void);
void counted(void) { __asm__(LOOP); }
"""


@pytest.mark.parametrize("core", CORES)
def test_instructions_are_counted_exactly(released, tmp_path, core):
    program = mixed(released, tmp_path, core)
    program.inputs()
    source = program.folder / "firmware" / "net.c"
    turns = 3 << 27 if SWEEP else 3 << 12  # the first wraps the counters
    text = source.read_text().replace("void net_run(", "void net_run(net_memory *);void unused(")
    own = COUNTED.replace("TURNS", f'"{turns}"').replace("counted(void)", "net_run(net_memory *m)")
    source.write_text(text + own)
    said = program.run("PORT=qemu", "CFLAGS=-O0", "CPPFLAGS=-w")[1]
    assert statistics(said)["instructions"] == 2 * turns + 2


@ARM
@pytest.mark.parametrize("seed", seeds(4, first=4000))
def test_random_model_on_a_board(released, tmp_path, seed):
    model = random_model(seed, mappings=1).write(tmp_path)
    model.write_text(re.sub(r"^    (grid|fold):.*\n", "", model.read_text(), flags=re.MULTILINE))
    core = ["cortex-m0plus", "cortex-m4", "cortex-m7", "cortex-m55"][seed % 4]
    program = Generated(released, tmp_path, model, "m1", "mcu", target=core)
    assert program.make("check", "PORT=qemu", "CFLAGS=-O0").stdout.startswith("ok: ")


@ARM
@pytest.mark.parametrize("backend", ["mcu", "bus"])
def test_image_past_a_limit_is_refused(released, tmp_path, backend):
    """The image is swollen after `check` has passed it."""
    keys = {"kind": "mcu" if backend == "mcu" else "cluster", "processors": 1, "core": "cortex-m4"}
    target = write_target(tmp_path, **keys, memory="16 KiB", flash="32 KiB")
    program = Generated(released, tmp_path, MODELS / "decimator.yaml", "streaming", backend,
                        {"N": 20, "K": 5}, target)  # fmt: skip
    (source,) = [*program.folder.glob("firmware/*.c"), *program.folder.glob("node.c")]
    entry = re.compile(r"(void (decimator_run|pare_node)\(.*\)\n\{)")
    text = source.read_text()
    for swelling, message in [
        ("volatile char a[17000];", "data and stack, but the target has 16384"),
        ("static const char a[33000] = {1};", "flash, but the target has 32768"),
        ("static volatile char a[200];", "data, but allocated_bytes is"),
    ]:
        source.write_text(entry.sub(rf'\1 {swelling} __asm__("" :: "r"(a) : "memory");', text))
        assert message in program.make("image", "CPPFLAGS=-w", succeeds=False).stderr
        assert not list(program.folder.glob("pare-build/*.elf"))


@ARM
def test_nodes_run_together_on_their_boards(released, tmp_path):
    program = Generated(
        released, tmp_path, MODELS / "gauss.yaml", "cyclic-2x2", "bus", {"N": 6}, "can"
    )
    expected = program.expect().stdout
    runs = [program.run("PORT=qemu", "CFLAGS=-O0") for _ in range(2)]
    assert [outputs for outputs, _ in runs] == [expected] * 2
    assert len({statistics(said)["instructions"] for _, said in runs}) == 1


@needs_tools("cmake", "c++")
def test_cmake_takes_the_firmware_into_a_cpp_program(released, tmp_path):
    program = mixed(released, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.15)\nproject(app C CXX)\n"
        f'add_subdirectory("{program.folder.name}/firmware")\n'
        "add_executable(app app.cpp)\ntarget_link_libraries(app PRIVATE net)\n"
    )
    (tmp_path / "app.cpp").write_text(
        '#include "net.h"\n'
        "void net_read_x(net_memory *, int8_t *x, int32_t n) { while (n--) x[n] = 1; }\n"
        "void net_write_y(net_memory *, const int32_t *, int32_t) {}\n"
        "int main() { net_memory m; net_init(&m); *net_input_g(&m) = 4;\n"
        "    net_run(&m); net_run(&m); return int(*net_output_Pn(&m)); }\n"
    )
    for command in (["-S.", "-Bb"], ["--build", "b"]):
        subprocess.run(["cmake", *command], cwd=tmp_path, check=True, capture_output=True)
    assert subprocess.run([tmp_path / "b" / "app"]).returncode == 14


def test_replaces_and_removes_its_folders(pare, released, tmp_path):
    program = mixed(released, tmp_path)
    (program.folder / "firmware" / "mine.c").write_text("mine")
    program.make("CFLAGS=-O0")
    words = [
        MODELS / "gauss.yaml",
        "--mapping=cyclic-2x2",
        "--set=N=4",
        "--target=can",
        "--backend=c",
    ]
    pare.run("generate", *words, "-o", program.folder)
    assert [path.name for path in program.folder.glob("*/*.[ch]")] == ["mine.c"]
    assert program.make("check", "CFLAGS=-O0").stdout.startswith("ok: ")
    assert not (program.folder / "host").exists()
