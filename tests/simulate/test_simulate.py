"""`pare simulate` against known figures, and against a second reading of the lifetimes."""

import re

import pytest
from support import oracle
from support.cases import case_name, differences, known_figures
from support.program import MODELS, settings
from support.random_models import random_model
from support.scope import seeds

SEEDS = seeds(40)
GAUSS = MODELS / "gauss.yaml"


@pytest.mark.parametrize("case", known_figures(small_only=True), ids=case_name)
def test_known_figures(pare, case):
    model, expected = case
    report = pare.json("simulate", model, *settings(expected["parameters"]))
    assert differences(report, expected) == []


def compare_with_oracle(program, folder, seed):
    model = random_model(seed, mappings=3)
    for sizes in model.sizes[0], model.sizes[1 + seed % 2]:
        report = program.json("simulate", model.write(folder), "--per-processor", *settings(sizes))
        assert differences(report, oracle.figures(model.text, sizes)) == [], sizes


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models(released, tmp_path, seed):
    compare_with_oracle(released, tmp_path, seed)


@pytest.mark.parametrize("seed", range(1000, 1003))
def test_random_models_in_each_build(pare, tmp_path, seed):
    compare_with_oracle(pare, tmp_path, seed)


def test_random_models_are_varied():
    texts = [random_model(seed).text for seed in range(100)]
    features = {
        "skewed domain": r"for .* i\S* <= j",
        "stride": r"for .*mod \d\) = ",
        "hole": r"for .* != ",
        "existential index": r"2\*e\+3\*f",
        "scalar": r"- [ABC] = ",
        "affine left side": r"- [ABC]\[[^]]*[-+*][^]]*\] = ",
        "several time dimensions": r"schedule:\n.*: \[[^(]*, ",
        "conditional key": r"\] for .*: \[",
        "scheme by variable": r"broadcast: \{",
        **{word: word for word in ["eager", r"lazy\n", r"lazy\(", "block", r"cyclic[],]"]},
        **{word: word for word in [r"cyclic\(", "results: send", "results: keep"]},
        **{kind: f": {kind}" for kind in "i8 u8 i16 u16 i32 u32 i64 u64 f32 f64".split()},
    }
    counts = {name: sum(bool(re.search(p, text)) for text in texts) for name, p in features.items()}
    assert {name: count for name, count in counts.items() if count < 2} == {}


def test_text_compares_the_mappings(pare):
    text = pare.run("simulate", GAUSS, "--set", "N=13").stdout
    rows = {line.split()[0]: line.replace(",", "").split() for line in text.splitlines() if line}
    assert text.startswith("gauss at N = 13\n")
    assert max(map(len, text.splitlines())) <= 100
    for mapping in pare.json("simulate", GAUSS, "--set", "N=13")["mappings"]:
        keys = ["processors", "steps", "peak_bytes", "broadcasts", "unicasts", "input_broadcasts"]
        row = rows[mapping["name"]]
        assert row[1:4] + row[5:8] == [str(mapping[key]) for key in keys]


def test_text_of_one_mapping_lists_its_dependences(pare):
    arguments = ["simulate", GAUSS, "--set", "N=13", "--mapping", "wavefront-lazy"]
    rows = [line.split() for line in pare.run(*arguments).stdout.splitlines()]
    for dependence in pare.json(*arguments)["mappings"][0]["dependences"]:
        assert [str(value) for value in dependence.values()] in rows


@pytest.mark.parametrize("size", [300, 1_200_000, 2**62])
def test_too_many_values_are_refused(released, size):
    result = released.run("simulate", GAUSS, "--set", f"N={size}", "--timeout", 20, status=3)
    assert re.search(r"more than \d+ million (values|reads)", result.stderr)
    assert "pare analyze" in result.stderr
    assert result.stdout == ""


def test_a_time_past_64_bits_is_refused(pare, tmp_path):
    model = tmp_path / "model.yaml"
    model.write_text(
        "name: far\nparameters: {N: 10000}\ninputs: []\noutputs: [A]\n"
        "equations:\n  - A[i] = i for 0 <= i < N\n"
        f"mappings:\n  m:\n    schedule:\n      A[i]: [{10**15}*i]\n"
    )
    assert "past 64 bits" in pare.run("simulate", model, status=3).stderr
    assert pare.json("simulate", model, "--set", "N=2")["mappings"][0]["steps"] == 2


def test_per_processor_needs_json(pare):
    assert "--json" in pare.run("simulate", GAUSS, "--per-processor", status=2).stderr


@pytest.mark.parametrize("axes, size", [(20, 3), (7, 10**6), (3, 216)])
def test_a_deep_nest_is_refused_without_listing_it(pare, tmp_path, axes, size):
    """The last has 216 * 216 * 217 / 2 values, just past the limit."""
    indices = [f"i{axis}" for axis in range(axes)]
    condition = " and ".join(["i0 <= i1", *(f"1 <= {index} <= N" for index in indices)])
    element = f"A[{','.join(indices)}]"
    model = tmp_path / "model.yaml"
    model.write_text(
        f"name: deep\nparameters: {{N: {size}}}\ninputs: []\noutputs: [A]\n"
        f"equations:\n  - {element} = 1 for {condition}\n"
        f"mappings:\n  m:\n    schedule:\n      {element}: [0]\n"
    )
    assert "5 million values" in pare.run("simulate", model, "--timeout", 20, status=3).stderr
