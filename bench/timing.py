"""What the benchmarks share: where things are, and what a command costs."""

import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
PARE = ROOT / "build" / "pare"


@dataclass(order=True)
class Cost:
    seconds: float
    cpu_seconds: float  # with all that it started
    megabytes: float  # of its largest process


def cost_of(
    *command: str | Path, runs: int = 3, statuses: tuple[int, ...] = (0,), stdin: Path | None = None
) -> Cost:
    """The quickest of some runs."""
    costs = []
    for _ in range(runs):
        with open(stdin or os.devnull) as source:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in statuses:
            raise SystemExit(f"{' '.join(map(str, command))} ended with {process.returncode}")
        costs.append(Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000))
    return min(costs)


@dataclass
class Mapping:
    path: Path
    name: str
    is_folded: bool
    parameters: list[str]

    def sizes(self, size: int) -> list[str]:
        return [f"--set={name}={size}" for name in self.parameters]


def bundled_mappings() -> Iterator[Mapping]:
    for path in sorted((ROOT / "models").glob("*.yaml")):
        model = yaml.load(path.read_text(), yaml.BaseLoader)
        for name, mapping in model.get("mappings", {}).items():
            yield Mapping(path, name, "grid" in mapping, list(model.get("parameters", {})))
