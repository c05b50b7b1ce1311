"""`buffer_bytes` against `peak_bytes` for the folded and one-processor mappings in models/."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import yaml

from bench.timing import PARE, ROOT

SIZE = 96
# Large enough for every mapping to fit as it is written.
TARGET = "{name: large, kind: cluster, processors: 4096, memory: 1024 GiB, reserved: 0}"


def figures(path: Path, target: Path) -> list[tuple[str, int, int]]:
    """Each mapping's name, buffer bytes and peak bytes."""
    model = yaml.load(path.read_text(), yaml.BaseLoader)
    mappings = model.get("mappings", {})
    names = [name for name, keys in mappings.items() if "grid" in keys or "allocation" not in keys]
    if not names:
        return []
    choices = [f"--set={name}={SIZE}" for name in model["parameters"]]
    choices += [f"--mapping={name}" for name in names]
    command = [str(PARE), "check", str(path), f"--target={target}", "--json", *choices]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [(one["name"], one["buffer_bytes"], one["peak_bytes"]) for one in report["mappings"]]


def main() -> None:
    print("| Model | Mapping | `buffer_bytes` | `peak_bytes` | Ratio |\n|---|---|--:|--:|--:|")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch) / "target.yaml"
        target.write_text(TARGET)
        for path in sorted((ROOT / "models").glob("*.yaml")):
            for name, buffers, peak in figures(path, target):
                ratios.append(buffers / peak)
                print(f"| {path.stem} | {name} | {buffers:,} | {peak:,} | {ratios[-1]:.2f} |")
    print(f"| Geometric mean | | | | {statistics.geometric_mean(ratios):.2f} |")
