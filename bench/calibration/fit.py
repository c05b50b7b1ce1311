"""Fits each operation's instructions and bytes on a core, and writes the table that pare reads."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from bench.calibration.images import Image
from bench.calibration.probes import LENGTH
from bench.calibration.runtime import with_runtime
from bench.timing import ROOT

Rows = Sequence[tuple[list[float], float]]  # the counts of each operation, and the total

TABLE = ROOT / "analyzer/target/instruction_costs.inc"
PULL = 0.05  # of each cost towards its first guess, against one case's relative error
OUTLIER = 0.1  # errors beyond this count linearly
SIZE_PULL = 0.1
UNDER_WEIGHT = 30  # of a size that is predicted too low
SPARE_BYTES = 256  # that pare adds to each program, or as much again to a smaller one
MARGIN = 1.25  # beyond the images that are hardest to bound
LEAST_MARGIN = 1.38  # beyond the likeliest sizes
IN_LINE = 14  # instructions in a turn of a probe, up to which it tells too little of bytes
ROUNDS = 40
DAMPING = 0.8
BYTES_EACH = 3  # the first guess for an instruction

# First guesses of instructions where they are not 1: on Thumb-1, Thumb-2 and RISC-V.
GUESSES = {
    "OP_SCALED_ADD": (2, 1, 2),
    "OP_MULTIPLY": (1.5, 1, 1),
    "OP_MULTIPLY_ADD": (2.5, 1, 2),
    "OP_SCALE_BY_2": (2.5, 1.3, 2),
    "OP_SCALE_BY_3": (4, 1.5, 2),
    "OP_SCALE_BY_MORE": (3, 1.5, 1.5),
    "OP_ROUND_UP": (2, 1.5, 2),
    "OP_CHOOSE": (3, 3.3, 2),
    "OP_MERGED_SHIFT": (1, 0.3, 1),
    "OP_LIMIT": (2, 2.5, 1.5),
    "OP_STORE_NEXT": (1, 0.6, 1),
    "OP_WIDEN": (1, 0.4, 1),
    "OP_SELECT": (1.5, 1.5, 1),
    "OP_DIVIDE_BY_CONSTANT": (30, 3, 1),
    "OP_UNSIGNED_BY_CONSTANT": (30, 2, 1),
    "OP_WIDE_SELECT": (2, 2, 2),
    "OP_WIDE_LIMIT": (5, 4, 3),
    "OP_SAME_BRANCH": (1, 0.7, 0.5),
    "OP_WAITING_SPILL": (1, 0.7, 0.7),
    "OP_SAVE": (2, 1.5, 5),
    "OP_SAVE_MORE": (10, 2, 10),
    "OP_WORD_PRODUCT": (26, 1, 2),
    "OP_ADD_WORD_PRODUCT": (24, 1, 6),
    "OP_WIDE_CARRY": (1, 3, 1),
    "OP_OUTER_SPILL": (0.7, 0.7, 0.7),
    "OP_WIDE_ADD": (3, 2, 4),
    "OP_WIDE_SHIFT": (4, 3, 4),
    "OP_WIDE_SHIFT_BY_VALUE": (12, 9, 9),
    "OP_WIDENING_MULTIPLY": (40, 1, 2),
    "OP_WIDE_MULTIPLY": (40, 4, 6),
    "OP_WIDE_ABS": (5, 4, 4),
    "OP_WIDE_CHOOSE": (7, 5, 6),
    "OP_LOAD_SIGNED": (2, 1, 1),
    "OP_LOAD_WIDE": (2, 1, 2),
    "OP_STORE_WIDE": (2, 1, 2),
    "OP_INDEX": (2, 1.5, 2),
    "OP_POINTER_STEP": (1, 0.2, 1),
    "OP_ABS": (3, 2, 3),
    "OP_TRUTH": (3, 3, 1.5),
    "OP_REST": (2, 1.5, 1),
    "OP_FAR_CELL": (2, 1, 2),
    "OP_LOOP_TEST": (3, 3, 2),
    "OP_OUTER_TURN": (3, 2, 1.5),
    "OP_BLOCK_COPY": (25, 20, 10),
    "OP_BLOCK_FILL": (25, 20, 10),
    "OP_BLOCK_WORD": (0.7, 0.6, 1),
    "OP_COPIED_BYTE": (2, 2, 6),
    "OP_COPIED_ALIGNED_BYTE": (0.7, 0.7, 6),
    "OP_FILLED_BYTE": (0.5, 0.4, 4),
    "OP_F32 + FLOAT_CHOOSE": (2, 2, 2),
    "OP_F64 + FLOAT_CHOOSE": (3, 2, 3),
    "OP_BRANCH": (2, 2, 1),
    "OP_LOOP_TURN": (2, 2, 1.5),
    "OP_INTRINSIC_ACCESS": (0, 0, 0),
    "OP_MCU_RUNTIME": (3, 3, 3),
    "OP_STREAM_VALUE": (5, 4, 5),
    "OP_STREAM_CALL": (10, 8, 8),
    "OP_BUS_VALUE": (60, 45, 50),
    "OP_BUS_BLOCK": (90, 70, 80),
    "OP_BUS_BYTE": (16, 13, 15),
    "OP_BUS_TICK": (14, 12, 13),
    "OP_BUS_PAUSE": (26, 22, 24),
    "OP_BUS_OPERATION": (0.5, 0.3, 0.3),
    "OP_BUS_FRAME": (800, 650, 700),
    "OP_BUS_OTHER_FRAME": (450, 350, 400),
    "OP_BUS_RUNTIME": (9000, 7000, 8000),
}
# The fit cannot tell these from the sums and loads around them. On the M0+ they are calls with four
# arguments, and on RISC-V six instructions that are seldom short, with their spills.
PRODUCT_BYTES = {
    "cortex-m0plus": {"OP_WIDENING_MULTIPLY": 20, "OP_WIDE_MULTIPLY": 20},
    "rv32imc": {"OP_ADD_WORD_PRODUCT": 38},
}
BYTE_GUESSES = {"OP_INTRINSIC": 4, "OP_SAME_BRANCH": 20, "OP_LOAD_WIDE": 5, "OP_STORE_WIDE": 5}
# With the test for a return.
BUS_CALL_BYTES = {"OP_BUS_VALUE": 32, "OP_BUS_BLOCK": 32, "OP_BUS_TICK": 16, "OP_BUS_PAUSE": 16}


def operation_names() -> list[str]:
    header = (ROOT / "analyzer/target/instructions.h").read_text()
    floats = re.findall(r"^    (FLOAT_\w+),", header, re.MULTILINE)[:-1]
    names = re.findall(r"^    (OP_\w+),", header, re.MULTILINE)[:-1]
    return names + [f"OP_{kind} + {name}" for kind in ("F32", "F64") for name in floats]


NAMES = operation_names()


def dot(counts: list[float], costs: list[float]) -> float:
    return sum(count * cost for count, cost in zip(counts, costs, strict=True))


def robustly(error: float) -> float:
    return OUTLIER / max(abs(error), OUTLIER)


def least_squares(
    rows: Rows,
    guesses: list[float],
    weight_of: Callable[[float], float],
    is_free: list[bool] | None = None,
    pull: float = PULL,
) -> list[float]:
    """Costs that bring each ratio of prediction to total near 1, by descent in their logarithms."""
    costs = list(guesses)
    sums = [dot(counts, costs) for counts, _ in rows]
    users = [[n for n, (counts, _) in enumerate(rows) if counts[i]] for i in range(len(costs))]
    for _, i in itertools.product(range(ROUNDS), range(len(costs))):
        if guesses[i] == 0 or (is_free and not is_free[i]):
            continue
        slope, curve = pull * math.log(costs[i] / guesses[i]), pull
        for n in users[i]:
            counts, total = rows[n]
            error, share = math.log(sums[n] / total), counts[i] * costs[i] / sums[n]
            weight = weight_of(error)
            slope, curve = slope + weight * share * error, curve + weight * share**2
        change = costs[i] * math.expm1(max(min(-slope / curve, 0.3), -0.3)) * DAMPING
        costs[i] += change
        for n in users[i]:
            sums[n] += change * rows[n][0][i]
    return costs


def own_bytes(image: Image) -> float:
    return image.code_bytes - sum(image.routines.values())


def first_instructions(core: str) -> list[float]:
    family = 0 if core == "cortex-m0plus" else 2 if core == "rv32imc" else 1
    return [float(GUESSES.get(name, (1, 1, 1))[family]) for name in NAMES]


def probed_instructions(core: str, images: list[Image]) -> list[float]:
    """Each probe corrects the guess for its operation, in turns, as some have several."""
    costs = first_instructions(core)
    probes = [(NAMES.index(image.case.timed), image) for image in images if image.case.timed]
    for _, (i, probe) in itertools.product(range(ROUNDS), probes):
        if probe.run[i] > 1:
            rest = probe.instructions - dot(probe.run, costs)
            costs[i] = max(costs[i] + rest / probe.run[i] / 2, 1)
    return costs


def probed_bytes(core: str, probes: dict[str, Image]) -> list[float]:
    sizes = [BYTES_EACH * min(count, 8) for count in first_instructions(core)]
    for name, size in BYTE_GUESSES.items():
        sizes[NAMES.index(name)] = size
    for name, probe in probes.items():
        i = NAMES.index(name)
        if probe.written[i] > 0 and (
            probe.instructions > IN_LINE * LENGTH or name == "OP_MCU_RUNTIME"
        ):
            rest = own_bytes(probe) - dot(probe.written, sizes)
            sizes[i] = max(sizes[i] + rest / probe.written[i], 4)
    return sizes


def only_from_below(error: float) -> float:
    return 0 if error > 0 else UNDER_WEIGHT


def bounding_bytes(images: list[Image], guesses: list[float]) -> list[float]:
    """The likeliest sizes get a margin. Those of the images that are then close are raised more."""
    sizes = least_squares(
        [(i.written, own_bytes(i)) for i in images], guesses, robustly, pull=SIZE_PULL
    )
    needs = [(i.written, max(own_bytes(i) - SPARE_BYTES, own_bytes(i) / 2)) for i in images]
    sizes = least_squares(
        [(written, MARGIN * need) for written, need in needs],
        [size * LEAST_MARGIN for size in sizes],
        only_from_below,
        pull=SIZE_PULL,
    )
    worst = max(need / dot(written, sizes) for written, need in needs)
    return [size * max(worst, 1) for size in sizes]


def routine_groups(probes: dict[str, Image]) -> dict[frozenset[str], int]:
    """The bytes of the routines that just these operations link."""
    always = probes["OP_MCU_RUNTIME"].routines
    users: defaultdict[str, set[str]] = defaultdict(set)
    sizes: dict[str, int] = {}
    for name, probe in probes.items():
        sizes |= probe.routines
        for routine in probe.routines:
            if routine not in always or name == "OP_MCU_RUNTIME":
                users[routine].add(name)
    groups: defaultdict[frozenset[str], int] = defaultdict(int)
    for routine, names in users.items():
        groups[frozenset(names)] += sizes[routine]
    assert len(groups) <= 64, "an operation has a bit for each group"
    return dict(groups)


def refitted(costs: list[float], rows: Rows, weight_of: Callable[[float], float]) -> list[float]:
    """Only the costs of the bus change, as its few images would distort the others."""
    return least_squares(rows, costs, weight_of, [name.startswith("OP_BUS") for name in NAMES])


def core_rows(core: str, images: list[Image]) -> list[str]:
    alone = [image for image in images if not image.case.on_a_bus]
    nodes = [image for image in images if image.case.on_a_bus and image.instructions]
    probes = {image.case.linked: image for image in alone if image.case.linked}
    ran = [(image.run, image.instructions) for image in alone if image.instructions]
    instructions = least_squares(ran, probed_instructions(core, alone), robustly)
    instructions = refitted(instructions, [(i.run, i.instructions) for i in nodes], robustly)
    sizes = bounding_bytes(alone, probed_bytes(core, probes))
    for name, size in (BUS_CALL_BYTES | PRODUCT_BYTES.get(core, {})).items():
        sizes[NAMES.index(name)] = size
    groups = routine_groups(probes)
    rows = [f"[CORE_{core.upper().replace('-', '_')}] = {{{{"]
    for i, name in enumerate(NAMES):
        mask = sum(1 << bit for bit, users in enumerate(groups) if name in users)
        stack = (
            max(probes[name].stack_bytes - probes[name].own_stack_bytes, 0) if name in probes else 0
        )
        rows.append(
            f"    [{name}] = {{{instructions[i]:.2f}, {sizes[i]:.1f}, {stack}, {mask:#x}}},"
        )
    return [*rows, f"}}, {{{', '.join(map(str, groups.values()))}}}}},"]


def write_table(images: list[Image]) -> None:
    rows = ["/* Written by `PARE_FIT=1 ./dev bench estimates`. */"]
    for core in dict.fromkeys(image.core for image in images):
        rows += core_rows(core, [i for i in images if i.core == core and i.case.is_fitted])
    TABLE.write_text("\n".join(rows) + "\n")


def refit_runtime() -> None:
    heading, *cores = re.split(r"(?=^\[CORE_)", TABLE.read_text(), flags=re.MULTILINE)
    names = [rows[len("[CORE_") : rows.index("]")].lower().replace("_", "-") for rows in cores]
    TABLE.write_text(heading + "".join(map(with_runtime, cores, names)))
