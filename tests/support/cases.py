"""The bundled models' known figures, and how a report is compared with them."""

import json

from support.program import MODELS, ROOT

SMALL = 100


def known_figures(small_only=False):
    """(model file, expected report) for each size in tests/cases."""
    return [
        (MODELS / path.name.replace(".expected.json", ".yaml"), expected)
        for path in sorted((ROOT / "tests" / "cases").glob("*.expected.json"))
        for expected in json.loads(path.read_text())
        if not small_only or max(expected["parameters"].values()) < SMALL
    ]


def case_name(case):
    model, expected = case
    return "-".join([model.stem, *map(str, expected["parameters"].values())])


def differences(actual, expected, path=""):
    """Where `actual` departs from `expected`, a line each. Only `actual` may have more keys."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        found = [f"{path}/{key} is missing" for key in expected if key not in actual]
        for key in expected:
            if key in actual:
                found += differences(actual[key], expected[key], f"{path}/{key}")
        return found
    if isinstance(expected, list) and isinstance(actual, list):
        if len(actual) != len(expected):
            return [f"{path} has {len(actual)} entries, not {len(expected)}"]
        return [
            line
            for position, (got, wanted) in enumerate(zip(actual, expected, strict=True))
            for line in differences(got, wanted, f"{path}/{label(wanted, position)}")
        ]
    same = actual == expected and type(actual) is type(expected)
    return [] if same else [f"{path} is {actual!r}, not {expected!r}"]


def label(entry, position):
    if isinstance(entry, dict) and "reference" in entry:
        return f"{entry.get('equation')}:{entry['reference']}"
    return entry.get("name", position) if isinstance(entry, dict) else position


def agreed_figures(pare, path, *options):
    """Those of the first mapping, on which analysis and enumeration must agree."""
    analyzed = pare.json("analyze", path, "--effort", 0, *options)
    assert differences(analyzed, pare.json("simulate", path, *options)) == []
    return analyzed["mappings"][0]
