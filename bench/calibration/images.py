"""Builds a case for a core and runs it on the emulator. A program is measured only once."""

import hashlib
import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.calibration.cases import Case
from bench.timing import PARE, ROOT

OPERATIONS = ROOT / "build" / "tools" / "operations"
BUS = "kind: cluster\nprocessors: 4\nbus: {framing: can-fd, bit_rate: 1 Mbit/s}"


@dataclass
class Image:
    case: Case
    core: str
    predicted: dict[str, Any]  # the entry of `check --json`, unless it is for the fit
    for_any_constants: dict[str, Any]  # the same without --constants
    run: list[float]  # by operation, if it is for the fit
    written: list[float]
    instructions: int  # 0 if it is not run, or the seeded inputs make it fail
    other_instructions: int  # on other inputs, for a random model that is kept out of the fit
    stack_bytes: int
    own_stack_bytes: int
    code_bytes: int  # all of its flash but the constants
    routines: dict[str, int]  # the bytes of each section that comes from a library
    name: str  # of its source and its image in the cache


def output_of(*command: str | Path) -> str:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout


def hash_of(paths: Iterable[Path], more: str = "") -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(paths))) + more.encode()).hexdigest()


def routines_in(linker_map: str) -> dict[str, int]:
    kept = linker_map.partition("Linker script and memory map")[2]
    pattern = r"^ (\.(?:text|s?rodata|s?data|ARM\.ex)\S*)\s+0x\w+\s+0x(\w+) \S+\.a\((\S+)\)"
    found = re.findall(pattern, kept, re.MULTILINE)
    return {f"{member} {section}": -(-int(size, 16) // 4) * 4 for section, size, member in found}


def figures_in(said: str) -> dict[str, int]:
    """The greatest among the nodes."""
    lines = re.findall(r"^(\w+): (\d+)$", said, re.MULTILINE)
    return dict(sorted((key, int(value)) for key, value in lines))


def run_on_emulator(folder: Path, case: Case, cache: Path, seed: int = 1) -> str:
    """Most of the time goes to building the host's program, so an `mcu` case keeps its own."""
    make = ["make", "-s", "-C", str(folder), "PORT=qemu", "CFLAGS=-O0"]
    wanted = {"OP_BLOCK_COPY": ",-u,memcpy", "OP_BLOCK_MOVE": ",-u,memmove"}.get(case.linked, "")
    make.append(f"BOARD_LDLIBS=-Wl,-Map=image.map{wanted}")
    if not case.is_run:
        return output_of(*make, "image")
    host = cache / f"{hash_of(folder.glob('host/*'))}.host"
    if case.on_a_bus or not host.exists():
        said = output_of(*make, "images", "check")
        if not case.on_a_bus:
            Path(shutil.copy(folder / "pare-build/program", cache / folder.parent.name)).replace(
                host
            )
        return said
    return output_of(*make, f"--eval=again: image; @{host} check {seed}", "again")


def own_stack_bytes(folder: Path) -> int:
    """Of all its functions together, which is right for a probe."""
    frames = "".join(path.read_text() for path in folder.glob("*/cross-firmware.su"))
    return sum(map(int, re.findall(r"\t(\d+)\t", frames)))


def build_and_run(folder: Path, case: Case, cache: Path) -> dict[str, Any]:
    said = run_on_emulator(folder, case, cache)
    figures = figures_in(said)
    if "flash_bytes" not in figures or "results differ" in said:
        raise SystemExit(said)
    if case.group == "random" and not case.is_fitted:
        other = figures_in(run_on_emulator(folder, case, cache, seed=2))
        figures["other_instructions"] = other.get("instructions", 0)
    return figures | {
        "routines": routines_in((folder / "image.map").read_text()),
        "own_stack_bytes": own_stack_bytes(folder),
    }


def program_hash(folder: Path) -> str:
    tools = re.findall(
        r"^(?:CORE_FLAGS|MACHINE).*", (folder / "config.mk").read_text(), re.MULTILINE
    )
    code = (path for path in folder.rglob("*.[ch]") if path.parent.name not in ("host", "board"))
    return hash_of((path for path in code if path.name != "config.h"), str(tools))


def constants_option(case: Case, sizes: list[str], scratch: Path) -> list[str | Path]:
    text = case.model.read_text()
    if "\nconstants:" not in text or "\nconstants_file:" in text:
        return []
    output_of(PARE, "eval", case.model, *sizes, "--template", "-o", scratch / "constants.txt")
    return ["--constants", scratch / "constants.txt"]


def checked(*words: str | Path) -> dict[str, Any]:
    report = subprocess.run([PARE, "check", *words, "--json"], capture_output=True).stdout
    return dict(json.loads(report)["mappings"][0])


def image_of(case: Case, core: str, cache: Path, is_for_fit: bool) -> Image | None:
    """None if the mapping does not fit, as one with a grid of more than four nodes does not."""
    with tempfile.TemporaryDirectory() as name:
        target, folder = Path(name, "target.yaml"), Path(name, "program")
        keys = "memory: 8 MiB\nflash: 8 MiB\nreserved: 0\nclock: 100 MHz"
        target.write_text(
            f"name: t\ncore: {core}\n{keys}\n{BUS if case.on_a_bus else 'kind: mcu'}\n"
        )
        sizes = [f"--set={size}" for size in case.sizes]
        choice: list[str | Path] = [
            case.model,
            "--mapping",
            case.mapping,
            "--target",
            target,
            *sizes,
        ]
        constants = constants_option(case, sizes, Path(name))
        output_of(PARE, "generate", *choice, *constants, "-o", folder)
        if not folder.exists():
            return None
        known = cache / f"{program_hash(folder)}.json"
        if not known.exists():
            known.write_text(json.dumps(build_and_run(folder, case, cache)))
            for made in [*folder.glob("firmware/*.c"), *folder.glob("pare-build/image.elf")]:
                shutil.copy(made, known.with_suffix(made.suffix))
        counts, predicted = [], {"flash_bytes": 1 << 40}
        for_any_constants = predicted
        if is_for_fit:
            command: list[str | Path] = [OPERATIONS, case.model, case.mapping, target]
            command += [constants[-1] if constants else "-", *case.sizes]
            counts = subprocess.run(command, capture_output=True, text=True).stdout.split()
        else:
            predicted = checked(*choice, *constants)
            for_any_constants = checked(*choice) if constants else predicted
    figures = json.loads(known.read_text())
    tables = sum(size for name, size in figures["routines"].items() if " .text" not in name)
    return Image(
        case,
        core,
        predicted,
        for_any_constants,
        [float(count) for count in counts[::2]],
        [float(count) for count in counts[1::2]],
        figures.get("instructions", 0),
        figures.get("other_instructions", 0),
        figures["worst_stack_bytes"],
        figures["own_stack_bytes"],
        max(figures["code_bytes"] + tables, figures["flash_bytes"] - predicted["flash_bytes"]),
        figures["routines"],
        known.stem,
    )
