"""The run time of generated `c` code at -O2 with and without LCCP, and the time LCCP takes."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from bench.timing import PARE, ROOT, cost_of

RUNS = 7
TARGET = "name: host\nkind: cluster\nprocessors: 1\nmemory: 1 GiB\nreserved: 0\n"

# A bundled model and its sizes. Each has a mapping `by-rows` on one processor.
CASES = [
    ("powers", {"N": 700}),
    ("row-constants", {"N": 700}),
    ("black-hole", {"NY": 500, "NZ": 500}),
]


def run(*words: str | Path) -> str:
    done = subprocess.run(
        words, check=True, capture_output=True, text=True, env={**os.environ, "CFLAGS": "-O2"}
    )
    return done.stdout + done.stderr


def milliseconds(folder: Path, output: str, *choices: str | Path) -> float:
    """Of the computation alone, without its files: the least of the runs."""
    program = folder / "program"
    run(PARE, "generate", *choices, "--target", folder / "host.yaml", "--backend=c", "-o", program)
    files = [f"IN={folder / 'in.txt'}", f"OUT={folder / output}"]
    said = "".join(run("make", "-C", program, "run", "STATS=1", *files) for _ in range(RUNS))
    return min(map(int, re.findall(r"^microseconds: (\d+)", said, re.MULTILINE))) / 1e3


def main() -> None:
    print("| Model | Sizes | Without (ms) | With LCCP (ms) | Time saved | `pare lccp` (CPU s) |")
    print("|---|---|--:|--:|--:|--:|")
    for name, sizes in CASES:
        model = [f"{ROOT}/models/{name}.yaml", *(f"--set={k}={v}" for k, v in sizes.items())]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "host.yaml").write_text(TARGET)
            # Negative inputs would take the short cuts of pow and sqrt to NaN.
            lines = run(PARE, "eval", *model, "--template").replace(" -", " ")
            (folder / "in.txt").write_text(lines)
            plain = milliseconds(folder, "plain.txt", *model, "--mapping=by-rows")
            once = milliseconds(folder, "once.txt", *model, "--mapping=by-rows", "--lccp")
            if (folder / "plain.txt").read_bytes() != (folder / "once.txt").read_bytes():
                raise SystemExit(f"{name}: the results with and without LCCP differ")
            seconds = cost_of(PARE, "lccp", *model, "-o", folder / "once.yaml").cpu_seconds
        where = ", ".join(f"{key} = {size}" for key, size in sizes.items())
        saved = 1 - once / plain
        print(f"| {name} | {where} | {plain:.2f} | {once:.2f} | {saved:.0%} | {seconds:.2f} |")
