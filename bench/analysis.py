"""`pare analyze` against an iscc script, and as sizes, grids and models grow, in CPU time."""

import json
import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from bench.timing import PARE, ROOT, Cost, Mapping, bundled_mappings, cost_of

ISCC = ROOT / ".env" / "run" / "bin" / "iscc"
Json = dict[str, Any]
SMALL, LARGE = 12, 1_200_000


def analyze(path: Path, mapping: str, *options: str) -> Cost:
    return cost_of(PARE, "analyze", path, "--mapping", mapping, "--json", *options)


def iscc(mapping: Mapping, folder: Path) -> Cost:
    script = folder / "peer.iscc"
    tool = ROOT / "build" / "tools" / "iscc_script"
    script.write_bytes(subprocess.check_output([tool, mapping.path, mapping.name]))
    return cost_of(ISCC, stdin=script)


def report_of(path: Path, *options: str) -> Json:
    report: Json = json.loads(subprocess.check_output([PARE, "analyze", path, "--json", *options]))
    return report


def all_formulas(report: Json) -> list[Json | None]:
    (entry,) = report["mappings"]
    parts = [*entry["variables"].values(), *entry["dependences"]]
    return [*entry["formulas"].values(), *(part["formula"] for part in parts)]


def is_exact(formula: Json | None) -> bool:
    return bool(formula and formula["exact"])


def exact_formulas(mapping: Mapping) -> list[bool]:
    report = report_of(mapping.path, "--mapping", mapping.name)
    return [is_exact(formula) for formula in all_formulas(report)]


def compare_bundled(folder: Path) -> None:
    print("| Model | Mapping | iscc (ms) | pare (ms) | Ratio ", end="")
    print("| Numbers alone (ms) | Large / small | MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    ratios, quick_ratios, growths, costs = [], [], [], []
    exact: dict[bool, list[bool]] = {False: [], True: []}
    ratios_by_kind: dict[bool, list[float]] = {False: [], True: []}
    for mapping in bundled_mappings():
        peer, own = iscc(mapping, folder), analyze(mapping.path, mapping.name)
        numbers = analyze(mapping.path, mapping.name, "--effort=0")
        small, large = (
            analyze(mapping.path, mapping.name, *mapping.sizes(size)) for size in (SMALL, LARGE)
        )
        ratios.append(own.cpu_seconds / peer.cpu_seconds)
        ratios_by_kind[mapping.is_folded].append(ratios[-1])
        quick_ratios.append(numbers.cpu_seconds / peer.cpu_seconds)
        growths.append(large.cpu_seconds / small.cpu_seconds)
        costs += [own, large]
        exact[mapping.is_folded] += exact_formulas(mapping)
        print(
            f"| {mapping.path.stem} | {mapping.name} | {1000 * peer.cpu_seconds:.0f} "
            f"| {1000 * own.cpu_seconds:.0f} | {ratios[-1]:.1f} | {1000 * numbers.cpu_seconds:.0f} "
            f"| {growths[-1]:.1f} | {large.megabytes:.0f} |",
            flush=True,
        )
    print(f"\nAgainst iscc, geometric mean: {geometric_mean(ratios):.2f}; ", end="")
    print(f"numbers alone: {geometric_mean(quick_ratios):.2f}.")
    print(f"Size {LARGE:,} over size {SMALL}, at worst: {max(growths):.2f}.")
    megabytes = max(cost.megabytes for cost in costs)
    slowest = max(cost.cpu_seconds for cost in costs)
    print(f"Slowest: {slowest:.2f} s. Largest: {megabytes:.0f} MB.")
    for is_folded, marks in exact.items():
        kind = "folded" if is_folded else "unfolded"
        print(f"The {kind} mappings take {geometric_mean(ratios_by_kind[is_folded]):.2f} ", end="")
        print(f"times as long as iscc. Exact formulas: {sum(marks)} of {len(marks)}.")
    print()


def grow_grids(folder: Path) -> None:
    print("| gauss at the large size | 4 x 4 (s) | 32 x 32 (s) |\n|---|--:|--:|")
    for fold in ("block", "cyclic"):
        cells = []
        for side in (4, 32):
            path = folder / "grid.yaml"
            text = (ROOT / "models" / "gauss.yaml").read_text()
            path.write_text(text.replace("grid: [2, 2]", f"grid: [{side}, {side}]"))
            cost = analyze(path, f"{fold}-2x2", f"--set=N={LARGE}")
            cells.append(f"{cost.cpu_seconds:.2f}")
        print(f"| {fold} | {' | '.join(cells)} |")


def pipeline(stages: int) -> str:
    """A chain of three-point filters, each on its own processor and two samples behind the last."""
    numbers = range(1, stages + 1)
    return "\n".join(
        [
            f"name: pipeline\nparameters: {{N: 4096}}\nassume: N >= {2 * stages + 1}",
            f"inputs:\n  - s0[i] for 0 <= i < N\noutputs: [s{stages}]\nequations:",
            *(
                f"  - s{k}[i] = s{k - 1}[i-2] + s{k - 1}[i-1] + s{k - 1}[i] for {2 * k} <= i < N"
                for k in numbers
            ),
            "mappings:\n  stream:\n    broadcast: lazy\n    results: send\n    schedule:",
            *(f"      s{k}[i]: [i+{k}]" for k in numbers),
            "    allocation:",
            *(f"      s{k}[i]: [{k}]" for k in numbers),
        ]
    )


def grow_pipeline(folder: Path) -> None:
    seconds = []
    for stages in (20, 200):
        path = folder / "pipeline.yaml"
        path.write_text(pipeline(stages))
        seconds.append(analyze(path, "stream").cpu_seconds)
    print(f"\nA pipeline of 20 equations: {seconds[0]:.2f} s; of 200: {seconds[1]:.2f} s, ", end="")
    print(f"{seconds[1] / seconds[0]:.1f} times as long.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        compare_bundled(Path(folder))
        grow_grids(Path(folder))
        grow_pipeline(Path(folder))
