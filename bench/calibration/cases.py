"""The programs that are measured, and which of them are kept out of the fit."""

import math
import os
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from bench.calibration.filters import random_filter
from bench.calibration.probes import LINKED, TIMED, probe_model
from bench.networks import TARGET
from bench.timing import PARE, ROOT

sys.path.append(str(ROOT / "tests"))
from support.random_models import random_model  # type: ignore[import-not-found]  # noqa: E402

RANDOM_MODELS = int(os.environ.get("PARE_RANDOM_MODELS", "100"))
FITTED_SEEDS = range(1000, 1000 + 6 * RANDOM_MODELS)
OTHER_SEEDS = range(10000, 10000 + RANDOM_MODELS)
FITTED_FILTERS = range(23 * RANDOM_MODELS // 10)
OTHER_FILTERS = range(9000, 9000 + RANDOM_MODELS)
MOST_ON_A_BUS = 12
NODE_STEP = 7  # every so many of the kernels also run on a bus

# The type of a kernel's data, that of its sums, and how a sum comes back to the first.
FORMATS = [
    ("i8", "i32", r"sat_i8((\1) >> 7)"),
    ("f32", "f32", r"(\1)"),
    ("i32", "i64", r"sat_i32((\1) >> 9)"),
    ("i16", "i32", r"sat_i16((\1) >> 8)"),
    ("f64", "f64", r"(\1)"),
    ("u8", "i32", r"sat_u8((\1) >> 8)"),
    ("f32", "f32", r"(\1)"),
    ("u16", "u32", r"u16((\1) >> 8)"),
    ("i16", "i64", r"sat_i16((\1) >> 15)"),
]
FORMATS_EACH = 3
WIDE_FORMAT = FORMATS[2]
FITTED_KERNELS = 30  # the first in kernels.yaml


@dataclass(frozen=True)
class Case:
    model: Path
    mapping: str
    group: str
    is_fitted: bool
    on_a_bus: bool = False
    sizes: tuple[str, ...] = ()
    linked: str = ""  # the one operation that may call a library
    timed: str = ""  # the operation whose instructions it shows
    is_run: bool = True  # or only built, for its stack and code


def probes(folder: Path) -> Iterator[Case]:
    for operation, probe in [*LINKED.items(), *TIMED.items()]:
        text = yaml.safe_dump(probe_model(probe))
        path = folder / f"probe-{zlib.crc32(text.encode()):08x}.yaml"
        path.write_text(text)
        linked = operation if LINKED.get(operation) == probe else ""
        timed = operation if (LINKED | TIMED)[operation] == probe else ""
        yield Case(path, "m", "probes", True, linked=linked, timed=timed)


def cases_of(paths: list[Path], group: str, on_a_bus: bool = False) -> Iterator[Case]:
    """One processor takes the mappings that have no grid, and a bus those with an allocation."""
    for number, path in enumerate(paths):
        model = yaml.load(path.read_text(), yaml.CBaseLoader)
        sizes = {name: int(size) for name, size in model.get("parameters", {}).items()}
        if on_a_bus:
            sizes = {name: min(size, MOST_ON_A_BUS) for name, size in sizes.items()}
        settings = tuple(f"{name}={size}" for name, size in sizes.items())
        for name, mapping in model.get("mappings", {}).items():
            if "allocation" in mapping if on_a_bus else "grid" not in mapping:
                yield Case(path, name, group, number % 2 == 0, on_a_bus, settings)


def made_once(path: Path, *command: str | Path) -> Path:
    if not path.exists():
        subprocess.run([PARE, *command, "-o", path], check=True, capture_output=True)
    return path


def random_models(folder: Path, seeds: range) -> list[Path]:
    """Without their allocations."""
    paths = [folder / f"random-{seed}.yaml" for seed in seeds]
    keys = r"^    (allocation|grid|fold|broadcast):.*\n(      .*\n)*"
    for seed, path in zip(seeds, paths, strict=True):
        if not path.exists():
            path.write_text(re.sub(keys, "", random_model(seed).text, flags=re.MULTILINE))
    return paths


def polybench_kernels(checkout: Path, folder: Path) -> list[Path]:
    options = [f"-I{checkout / 'utilities'}", "-DMINI_DATASET"]
    return [
        made_once(folder / f"kernel-{Path(line).stem}.yaml", "import", checkout / line, *options)
        for line in (checkout / "utilities/benchmark_list").read_text().split()
    ]


def ends_of_front(model: Path, group: str, is_fitted: bool) -> Iterator[Case]:
    target = model.with_name("roomy.yaml")
    target.write_text(TARGET)
    front = made_once(model.with_stem(f"front-{model.stem}"), "explore", model, "--target", target)
    names = re.findall(r"^  (front-\d+):", front.read_text(), re.MULTILINE)
    for name in dict.fromkeys([names[0], names[-1]]):
        yield Case(front, name, group, is_fitted)


def networks(source: Path, folder: Path) -> Iterator[Case]:
    for number, network in enumerate(sorted(source.glob("*.tflite"))):
        model = made_once(folder / f"net-{network.stem}.yaml", "import", network)
        yield from ends_of_front(model, "networks", number % 2 == 1)


def write_kernel(folder: Path, name: str, keys: dict[str, Any], types: tuple[str, ...]) -> Path:
    data, sums, narrowed = types
    model = {"name": name, "type": data, "outputs": ["y"], **keys}
    model["types"] = dict.fromkeys(model.pop("sums", []), sums) | model.get("types", {})
    path = folder / f"{name}-{data}-{sums}.yaml"
    path.write_text(re.sub(r"NARROW<(.*?)>", narrowed, yaml.safe_dump(model, width=math.inf)))
    return path


def kernels(folder: Path) -> Iterator[Case]:
    """They take the formats in turn, and all take the one that is hardest on the stack."""
    texts = yaml.safe_load(Path(__file__).with_name("kernels.yaml").read_text())
    for number, name in enumerate(texts):
        first = number // 2 * FORMATS_EACH
        formats = [FORMATS[(first + turn) % len(FORMATS)] for turn in range(FORMATS_EACH)]
        for one in dict.fromkeys([*formats, WIDE_FORMAT]):
            path = write_kernel(folder, name, texts[name], one)
            yield from ends_of_front(path, "kernels", number < FITTED_KERNELS)


def filters(folder: Path) -> Iterator[Case]:
    for seed in (*FITTED_FILTERS, *OTHER_FILTERS):
        path = folder / f"filter-{seed}.yaml"
        path.write_text(yaml.safe_dump(random_filter(seed), width=math.inf, sort_keys=False))
        yield Case(path, "m", "filters", seed in FITTED_FILTERS, is_run=False)


def all_cases(folder: Path) -> list[Case]:
    """The command line may name a checkout of PolyBench/C and a folder of networks."""
    library = sorted((ROOT / "models").glob("*.yaml"))
    cases = [*probes(folder), *cases_of(library, "library")]
    signals = cases_of(sorted((ROOT / "bench/signals").glob("*.yaml")), "library")
    cases += (replace(case, is_fitted=True) for case in signals)
    cases += cases_of(library, "library, on a bus", on_a_bus=True)
    for other in filter(Path.is_dir, map(Path, sys.argv[1:])):
        if (other / "utilities/benchmark_list").exists():
            cases += cases_of(polybench_kernels(other, folder), "PolyBench")
        cases += networks(other, folder)
    own = list(kernels(folder))
    cases += own
    cases += (replace(case, group="kernels, on a node", on_a_bus=True) for case in own[::NODE_STEP])
    cases += filters(folder)
    fitted = cases_of(random_models(folder, FITTED_SEEDS), "random")
    cases += (replace(case, is_fitted=True) for case in fitted if case.mapping == "m1")
    others = cases_of(random_models(folder, OTHER_SEEDS), "random")
    return [*cases, *(replace(case, is_fitted=False) for case in others)]
