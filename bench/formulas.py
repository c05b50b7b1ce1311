"""How many formulas of folded mappings are exact, and how close the others' bounds are."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from bench.analysis import Json, all_formulas, is_exact, report_of
from bench.timing import ROOT, Mapping, bundled_mappings

sys.path.append(str(ROOT / "tests"))
from support.formulas import isl_value  # type: ignore[import-not-found]  # noqa: E402
from support.random_models import random_model  # type: ignore[import-not-found]  # noqa: E402

# At which a bound is held against its figure. Long periods need the larger ones.
SIZES = (6007, 5007, 4007, 3007)
LARGER_SIZES = (600007, 500007, 400007, 300007)
RANDOM_SEEDS = range(7000, 7300)


def refolded(mapping: Mapping) -> Iterator[str]:
    """The mapping on 8 or 4 x 4 processors, in blocks and cyclically, if it has any to fold."""
    model = yaml.safe_load(mapping.path.read_text())
    written = model["mappings"][mapping.name]
    vectors = list(written.get("allocation", {}).values())
    if not vectors or "mod" in str(vectors):
        return
    grid = [8] if len(vectors[0]) == 1 else [4, 4]
    for fold in ("block", "cyclic"):
        model["mappings"] = {"m": written | {"grid": grid, "fold": [fold] * len(grid)}}
        yield yaml.safe_dump(model, sort_keys=False)


def long_periods() -> Iterator[str]:
    for name in ("gauss", "cholesky"):
        model = yaml.safe_load((ROOT / "models" / f"{name}.yaml").read_text())
        fold = {"grid": [32, 32], "fold": ["cyclic", "cyclic"]}
        model["mappings"] = {"m": model["mappings"]["wavefront"] | fold}
        yield yaml.safe_dump(model, sort_keys=False)
    yield (ROOT / "bench" / "mappings" / "moduli.yaml").read_text()


def random_folds() -> Iterator[str]:
    texts = (random_model(seed, mappings=1).text for seed in RANDOM_SEEDS)
    return (text for text in texts if "grid:" in text)


def excesses(path: Path, report: Json, large_sizes: tuple[int, ...]) -> list[float]:
    """Each bound over its figure at large sizes. A missing formula is infinitely far."""
    sizes = dict(zip(report["parameters"], large_sizes, strict=False))
    large = report_of(path, "--effort=0", *(f"--set={name}={size}" for name, size in sizes.items()))
    (entry,) = large["mappings"]
    totals = report["mappings"][0]["formulas"]
    parts = [*entry["variables"].values(), *entry["dependences"]]
    figures = [*(entry[key] for key in totals), *(part["peak"] for part in parts)]
    return [
        float(isl_value(formula["isl"], sizes)) / max(figure, 1) if formula else float("inf")
        for formula, figure in zip(all_formulas(report), figures, strict=True)
        if not is_exact(formula)
    ]


def print_row(title: str, texts: Iterable[str], sizes: tuple[int, ...], path: Path) -> None:
    exact: list[bool] = []
    bounds: list[float] = []
    stopped = 0
    for text in texts:
        path.write_text(text)
        try:
            report = report_of(path)
            marks = [is_exact(formula) for formula in all_formulas(report)]
            bounds += [] if all(marks) else excesses(path, report, sizes)
            exact += marks
        except subprocess.CalledProcessError:
            stopped += 1
    close = [sum(excess <= factor for excess in bounds) for factor in (1.1, 2)]
    cells = [title, len(exact), sum(exact), len(bounds), *close, f"{max(bounds):.2f}", stopped]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    print("| Mappings | Formulas | Exact | Bounds | Within 10% | Within 2 times ", end="")
    print("| Loosest | Models at a limit |\n|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "folded.yaml"
        bundled = dict.fromkeys(text for one in bundled_mappings() for text in refolded(one))
        print_row("Those of `models/`", bundled, SIZES, path)
        print_row("With long periods", long_periods(), LARGER_SIZES, path)
        print_row("Random", random_folds(), LARGER_SIZES, path)
