"""The plots' data against an enumeration of what each processor holds."""

import json
import re
from collections import Counter

import pytest
from support import oracle
from support.program import MODELS, settings
from support.random_models import random_model
from support.reports import EXAMPLES, SUMS, Page, first_target, write_report
from support.scope import seeds

SEEDS = seeds(4, sweep=60)


def enumerated(text, sizes, name):
    """{(processor, step, value)}, and the number of steps."""
    model = oracle.Model(text, sizes)
    mapping = oracle.Mapping(model, name)
    reads = [read for _, _, own in model.dependences for read in own]
    held = mapping.receivers(reads) | mapping.emitters(reads) | mapping.keepers()
    steps = {(time, 0): step for step, time in enumerate(mapping.times, 1)}
    steps[mapping.moments[-1]] = len(steps) + 1
    holdings = {(p, steps[moment], value) for p, moment, value in held if moment in steps}
    return model, holdings, len(mapping.times)


def cell_of(processor, runs):
    return sum(edge <= processor[runs["coordinate"]] for edge in runs["edges"][1:]) if runs else 0


def check_profile(entry, text, sizes):
    model, holdings, step_count = enumerated(text, sizes, entry["name"])
    totals, parts = Counter(), Counter()
    for processor, step, value in holdings:
        width = int(model.type(value[0])[1:]) // 8
        totals[processor, step] += width
        parts[processor, step, value[0]] += width
    heat, timeline = entry["heat_map"], entry["timeline"]
    cells = [[0] * len(row) for row in heat["peak_bytes"]]
    for (processor, _), total in totals.items():
        row, column = cell_of(processor, heat["rows"]), cell_of(processor, heat["columns"])
        cells[row][column] = max(cells[row][column], total)
    assert heat["peak_bytes"] == cells
    if not totals:
        assert timeline is None
        return
    fullest = tuple(timeline["processor"])
    assert timeline["step_count"] == step_count
    assert timeline["peak_step"] in timeline["steps"]
    assert totals[fullest, timeline["peak_step"]] == timeline["peak_bytes"] == max(totals.values())
    assert timeline["sampled"] == (timeline["steps"] != list(range(1, step_count + 2)))
    for variable in timeline["variables"]:
        name = variable["name"]
        assert variable["bytes"] == [parts[fullest, step, name] for step in timeline["steps"]]
    for variable in entry["lifetimes"]:
        drawn = {
            (fullest, step, (variable["name"], *element))
            for element, first, last in variable["values"]
            for step in range(first, last + 1)
        }
        own = {each for each in holdings if (each[0], each[2][0]) == (fullest, variable["name"])}
        assert drawn - own == set() and (variable["sampled"] or own - drawn == set())


def only_mapping(pare, folder, text, sizes):
    """With processors to spare nothing is folded, and with no memory few sizes are tried."""
    (folder / "model.yaml").write_text(text)
    target = folder / "many.yaml"
    target.write_text("name: many\nkind: cluster\nprocessors: 4096\nmemory: 1\nreserved: 1\n")
    options = ["--target", target, *settings(sizes), "-o", folder / "out"]
    return first_target(pare.json("report", folder / "model.yaml", *options))["mappings"][0]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models(released, tmp_path, seed):
    model = random_model(seed, mappings=1)
    sizes = model.sizes[-1]
    check_profile(only_mapping(released, tmp_path, model.text, sizes), model.text, sizes)


def test_a_sampled_curve_and_grouped_processors(released, tmp_path):
    text = (MODELS / "gauss.yaml").read_text()
    text = text[: text.index("mappings:")] + (
        "type: f64\nmappings:\n  long:\n"
        "    schedule:\n      A[i,j,k]: [k, i, j]\n      M[i,j]: [i, 0, j]\n"
        "    allocation:\n      A[i,j,k]: [i, j]\n      M[i,j]: [i, j]\n    broadcast: lazy(1)\n"
    )
    entry = only_mapping(released, tmp_path, text, {"N": 9})
    assert entry["timeline"]["sampled"] and len(entry["heat_map"]["peak_bytes"]) == 8
    check_profile(entry, text, {"N": 9})


def test_a_small_model(pare, tmp_path):
    for entry in first_target(write_report(pare, tmp_path))["mappings"]:
        check_profile(entry, SUMS, {"N": 20})


def test_size_1200000_is_small_and_shows_the_true_peak(released):
    folder = EXAMPLES / "decimator"
    entry = first_target(json.loads((folder / "report.json").read_text()))["mappings"][0]
    options = ["--set", "N=1200000", "--mapping", entry["name"], "--effort", 0]
    peak = released.json("analyze", MODELS / "decimator.yaml", *options)["mappings"][0][
        "peak_bytes"
    ]
    curves = [variable["bytes"] for variable in entry["timeline"]["variables"]]
    assert max(map(sum, zip(*curves, strict=True))) == peak
    assert re.search(
        r"Sampled at 12\d of 21,600,000 steps", Page(folder / "target-epiphany.html").text
    )
    assert all(path.stat().st_size < 60_000 for path in folder.iterdir())
