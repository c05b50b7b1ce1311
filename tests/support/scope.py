"""How much a run of the tests covers. docs/architecture.md describes the two variables."""

import os

HAS_ALL_TOOLS = bool(os.environ.get("PARE_ALL_TOOLS"))
SWEEP = bool(os.environ.get("PARE_SWEEP"))


def seeds(count, sweep=None, first=0):
    """`count` seeds. A sweep has `sweep` of them, or else ten times as many."""
    return range(first, first + ((sweep or 10 * count) if SWEEP else count))
