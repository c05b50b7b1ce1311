"""What `pare check` predicts of an image, against the image: instructions, stack and code.

The tables are of the models that the costs were not fitted on. With PARE_FIT=1 it measures the
others instead, and writes the costs anew; with PARE_FIT=runtime only the size of the bus's runtime.
PARE_CORES and PARE_RANDOM_MODELS make it shorter.
"""

import itertools
import os
from collections.abc import Callable

from bench.calibration.cases import all_cases
from bench.calibration.fit import TABLE, refit_runtime, write_table
from bench.calibration.images import Image, image_of
from bench.timing import ROOT

ALL_CORES = "cortex-m0plus,cortex-m4,cortex-m7,cortex-m55,rv32imc"
SLACK_BYTES = 256
NEAR = 0.15
APART = 1.25


def instructions(image: Image) -> float:
    return float(image.predicted["time_estimate"]["instructions"])


def bound_cells(images: list[Image], key: str, size: Callable[[Image], int], most: float) -> str:
    under = sum(
        min(image.predicted[key], image.for_any_constants[key]) < size(image) for image in images
    )
    over = sum(image.predicted[key] > most * size(image) + SLACK_BYTES for image in images)
    return f"{under} | {over}"


def ranking_cell(images: list[Image]) -> str:
    pairs = [
        (slow, quick)
        for slow, quick in itertools.permutations(images, 2)
        if (slow.case.model, slow.case.group) == (quick.case.model, quick.case.group)
        and slow.instructions >= APART * quick.instructions
    ]
    return (
        f"{sum(instructions(slow) <= instructions(quick) for slow, quick in pairs)} of {len(pairs)}"
    )


def print_row(core: str, group: str, images: list[Image]) -> None:
    ran = [image for image in images if image.instructions]
    ratios = sorted(instructions(image) / image.instructions for image in ran) or [float("nan")]
    near = sum(abs(ratio - 1) <= NEAR for ratio in ratios)
    others = [instructions(i) / i.other_instructions for i in ran if i.other_instructions]
    blind = [
        i.for_any_constants["time_estimate"]["instructions"] / i.instructions
        for i in ran
        if i.for_any_constants is not i.predicted
    ]
    near_blind = sum(abs(ratio - 1) <= NEAR for ratio in blind)
    near_others = sum(abs(ratio - 1) <= NEAR for ratio in others)
    print(
        f"| {core} | {group} | {len(images)} | {near} of {len(ran)} "
        f"| {near_others} of {len(others)} | {near_blind} of {len(blind)} "
        f"| {ratios[0]:.2f} to {ratios[-1]:.2f} | {ranking_cell(ran)} "
        f"| {bound_cells(images, 'stack_bytes', lambda image: image.stack_bytes, 2)} "
        f"| {bound_cells(images, 'code_bytes', lambda image: image.code_bytes, 1.5)} |",
        flush=True,
    )


def measure(core: str, is_fitted: bool) -> list[Image]:
    cache = ROOT / "build" / "estimates"
    cache.mkdir(exist_ok=True)
    cases = [case for case in all_cases(cache) if case.is_fitted == is_fitted]
    return [image for case in cases if (image := image_of(case, core, cache, is_fitted))]


def main() -> None:
    if fit := os.environ.get("PARE_FIT"):
        if fit != "runtime":
            write_table([image for core in ALL_CORES.split(",") for image in measure(core, True)])
        refit_runtime()
        print(f"Wrote {TABLE.relative_to(ROOT)}.")
        return
    print(
        "| Core | Models | Images | Instructions within 15% | On other inputs "
        "| Without the constants "
        "| Predicted over counted | Ranked wrongly | Stack under | over | Code under | over |"
    )
    print(f"|---|---|{'--:|' * 10}")
    for core in os.environ.get("PARE_CORES", ALL_CORES).split(","):
        images = measure(core, False)
        for group, some in itertools.groupby(images, lambda image: image.case.group):
            print_row(core, group, list(some))
        print_row(core, "all", images)
