"""The CPU time of one-processor `c` code against the loop nests in by_hand/, both at -O2."""

import ctypes
import random
import re
import subprocess
import tempfile
import time
from array import array
from dataclasses import dataclass
from pathlib import Path

import yaml

from bench.timing import PARE, ROOT

RUNS = 9


@dataclass
class Case:
    model: str
    schedule: dict[str, str]
    by_hand: str = "by_hand"  # the function with the same order of loops
    streams: bool = False  # inputs are lazy and results are sent


CASES = [
    Case("gauss", {"A[i,j,k]": "k", "M[i,j]": "i"}),
    Case("gauss", {"A[i,j,k]": "k, i, j", "M[i,j]": "i, i, j"}),
    Case("gauss", {"A[i,j,k]": "k, i, j", "M[i,j]": "i, i, j"}, streams=True),
    Case("matmul", {"S[i,j,k]": "i, j, k", "C[i,j]": "i, j, K"}),
    Case("matmul", {"S[i,j,k]": "i, j, k", "C[i,j]": "i, j, K"}, streams=True),
    Case("matmul", {"S[i,j,k]": "i, k, j", "C[i,j]": "i, K, j"}, "by_hand_in_rows"),
    Case("jacobi", {"U[t,i]": "t", "v[i]": "T+1"}),
    Case("jacobi", {"U[t,i]": "t, i", "v[i]": "T+1, i"}),
    Case("jacobi", {"U[t,i]": "t, i", "v[i]": "T+1, i"}, streams=True),
]


def load(source: Path, library: Path) -> ctypes.CDLL:
    subprocess.run(["cc", "-std=c99", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    return ctypes.CDLL(str(library))


def generate(case: Case, sizes: dict[str, int], folder: Path) -> Path:
    model = yaml.safe_load((ROOT / "models" / f"{case.model}.yaml").read_text())
    mapping: dict[str, object] = {
        "schedule": {key: vector.split(", ") for key, vector in case.schedule.items()}
    }
    if case.streams:
        mapping |= {"broadcast": "lazy", "results": "send"}
    path = folder / "model.yaml"
    path.write_text(yaml.dump(model | {"parameters": sizes, "mappings": {"m": mapping}}))
    choices = ["--target=ethernet", "--backend=c", f"--output={folder / 'program'}"]
    subprocess.run([PARE, "generate", path, *choices], check=True, capture_output=True)
    return folder / "program" / f"{case.model}_run.c"


def arrays_of(model: str, sizes: dict[str, int]) -> tuple[list[bytes], int]:
    """The inputs, and the bytes of the output."""
    rng, n = random.Random(1), sizes["N"]
    if model == "matmul":
        rows, depth = sizes["M"], sizes["K"]
        return [rng.randbytes(rows * depth), rng.randbytes(depth * n)], 4 * rows * n
    count = n * (n + 1) if model == "gauss" else n
    values = array("d", (rng.random() + n * (i % (n + 2) == 0) for i in range(count))).tobytes()
    return [values], len(values)


def measure(case: Case, folder: Path) -> tuple[dict[str, int], float, float]:
    """The sizes, and the least seconds by hand and generated. The two take turns."""
    source = ROOT / "bench" / "by_hand" / f"{case.model}.c"
    sizes = {name: int(size) for name, size in re.findall(r"(\w) = (\d+),", source.read_text())}
    functions = [
        load(source, folder / "by_hand.so")[case.by_hand],
        load(generate(case, sizes, folder), folder / "generated.so")[f"{case.model}_run"],
    ]
    inputs, length = arrays_of(case.model, sizes)
    outputs = [ctypes.create_string_buffer(length) for _ in functions]
    times: list[list[float]] = [[], []]
    for _ in range(RUNS):
        for function, output, taken in zip(functions, outputs, times, strict=True):
            start = time.process_time()
            function(*inputs, output)
            taken.append(time.process_time() - start)
    if outputs[0].raw != outputs[1].raw:
        raise SystemExit(f"{case.model}: the generated code and the hand-written one differ")
    return sizes, min(times[0]), min(times[1])


def main() -> None:
    print("| Model | Sizes | Schedule | By hand (ms) | Generated (ms) | Ratio |")
    print("|---|---|---|--:|--:|--:|")
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            sizes, by_hand, generated = measure(case, Path(scratch))
        where = ", ".join(f"{name} = {size}" for name, size in sizes.items())
        order = f"`[{next(iter(case.schedule.values()))}]`" + (", lazy, send" * case.streams)
        times = f"{by_hand * 1000:.1f} | {generated * 1000:.1f} | {generated / by_hand:.2f}"
        print(f"| {case.model} | {where} | {order} | {times} |", flush=True)
