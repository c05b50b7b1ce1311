"""Whether the default search covers each bundled mapping, and how long it takes on each model."""

import os
import tempfile
from pathlib import Path

from bench.explore import run, without_mappings
from bench.timing import ROOT

# PARE_TARGETS=can,rs485 chooses others.
TARGETS = os.environ.get("PARE_TARGETS", "can-fd,epiphany").split(",")

Scores = tuple[float, float, float]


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
                f"| {len(front)} | {len(gaps) - len(missed)} of {len(gaps)} "
                f"| {', '.join(missed)} |",
                flush=True,
            )
    print(f"\nThe fronts cover {covered} of the {total} written mappings that fit.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_fronts(Path(folder))
