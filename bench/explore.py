"""How fast `pare explore` is, and whether its fronts cover the bundled mappings."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.timing import PARE, ROOT

# PARE_TARGETS=can,rs485 chooses others.
TARGETS = os.environ.get("PARE_TARGETS", "can-fd,epiphany").split(",")

Scores = tuple[float, float, float]


@dataclass
class Run:
    report: dict[str, Any]
    seconds: float
    cpu_seconds: float


def run(*arguments: str | Path) -> Run:
    start = time.perf_counter()
    command = [PARE, *arguments, "--json", "--timeout", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        text = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(map(str, command))} ended with {process.returncode}")
    return Run(json.loads(text), time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def without_mappings(model: Path, folder: Path) -> Path:
    path = folder / model.name
    path.write_text(model.read_text().partition("\nmappings:")[0] + "\n")
    return path


def print_rates(folder: Path) -> None:
    model = without_mappings(ROOT / "models" / "gauss.yaml", folder)
    print("| Workers | Seconds | Pruned | Evaluated | Pruned a second | Evaluated a second |")
    print("|--:|--:|--:|--:|--:|--:|")
    seconds = []
    for jobs in ("1", "2"):
        done = run("explore", model, "--target", "can", "--jobs", jobs)
        coverage = done.report["searches"][0]["coverage"]
        counts = [coverage["pruned"], coverage["evaluated"]]
        cells = [f"{count:,}" for count in counts] + [f"{n / done.seconds:.1f}" for n in counts]
        print(f"| {jobs} | {done.seconds:.1f} | {' | '.join(cells)} |", flush=True)
        seconds.append(done.seconds)
    print(f"\nTwo workers are {seconds[0] / seconds[1]:.2f} times as fast as one.\n")


def written_scores(model: Path, target: str) -> dict[str, Scores]:
    """Of the mappings that fit. A figure that `check` gives up on is no bar to covering one."""
    delivery = "point_to_point" if target == "epiphany" else "broadcast"
    scores = {}
    for entry in run("check", model, "--target", target).report["mappings"]:
        traffic = (entry["traffic"] or {}).get(delivery) or {"bytes": float("inf")}
        estimate = entry["time_estimate"] or {"seconds": float("inf")}
        if entry["fits"]:
            scores[entry["name"]] = (
                entry["allocated_bytes"],
                estimate["seconds"],
                traffic["bytes"],
            )
    return scores


def shortfall(front: list[Scores], written: Scores) -> float:
    """By what share the nearest point of the front is worse, in its worst objective."""
    ratios = [max(a / b for a, b in zip(point, written, strict=True) if b) for point in front]
    return min(ratios, default=float("inf")) - 1


def print_fronts(folder: Path) -> None:
    print("| Model | Target | Seconds | CPU seconds | Front | Covered | Missed, and by how much |")
    print("|---|---|--:|--:|--:|--:|---|")
    covered = total = 0
    for model in sorted((ROOT / "models").glob("*.yaml")):
        for target in TARGETS if "\nmappings:" in model.read_text() else []:
            done = run("explore", without_mappings(model, folder), "--target", target)
            front = [
                (point["allocated_bytes"], point["time"], point["traffic_bytes"])
                for search in done.report["searches"]
                for point in search["front"]
            ]
            gaps = {
                name: shortfall(front, one) for name, one in written_scores(model, target).items()
            }
            missed = [f"{name} {gap:.2%}" for name, gap in gaps.items() if gap > 0]
            covered += len(gaps) - len(missed)
            total += len(gaps)
            print(
                f"| {model.stem} | {target} | {done.seconds:.1f} | {done.cpu_seconds:.1f} "
                f"| {len(front)} | {len(gaps) - len(missed)} of {len(gaps)} | {', '.join(missed)} |",
                flush=True,
            )
    print(f"\nThe fronts cover {covered} of the {total} written mappings that fit.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_rates(Path(folder))
        print_fronts(Path(folder))
