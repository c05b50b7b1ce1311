"""The CPU time of `pare check` for each bundled mapping, its workers included."""

import resource
import statistics
import subprocess
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
PARE = ROOT / "build" / "pare"
TARGETS = ["can", "epiphany"]  # 4 and 16 processors
LARGE = 1_200_000


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(model: Path, *options: str) -> float:
    before = cpu_seconds()
    done = subprocess.run([str(PARE), "check", str(model), *options], capture_output=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{model.name} {' '.join(options)}: {done.stderr.decode()}")
    return cpu_seconds() - before


def main() -> None:
    headings = [
        f"{target}, {size} (s)" for target in TARGETS for size in ("as given", f"{LARGE:,}")
    ]
    print(f"| Model | Mapping | {' | '.join(headings)} |\n|---|---|{'--:|' * len(headings)}")
    every: list[float] = []
    for path in sorted((ROOT / "models").glob("*.yaml")):
        model = yaml.load(path.read_text(), yaml.BaseLoader)
        large = [f"--set={name}={LARGE}" for name in model.get("parameters", {})]
        for mapping in model.get("mappings", {}):
            row = [
                seconds(path, "--mapping", mapping, "--target", target, *sizes)
                for target in TARGETS
                for sizes in ([], large)
            ]
            every += row
            cells = " | ".join(f"{time:.2f}" for time in row)
            print(f"| {path.stem} | {mapping} | {cells} |", flush=True)
    quick = sum(time < 1 for time in every)
    print(f"\nMedian {statistics.median(every):.2f} s; {quick} of {len(every)} take under 1 s.")
