"""Replicas, pipelines, owned inputs, state and constants: analyze against simulate."""

import pytest
from support.cases import differences
from support.formulas import check_formulas
from support.program import settings
from support.random_models import SHARING, random_model
from support.scope import seeds

FEATURES = {**{feature: (feature,) for feature in SHARING}, "all": SHARING}


def compare(pare, path, sizes, *options):
    analyzed = pare.json("analyze", path, *settings(sizes), *options)
    simulated = pare.json("simulate", path, *settings(sizes))
    assert differences(analyzed, simulated) == []
    return analyzed


@pytest.mark.parametrize("seed", seeds(6))
@pytest.mark.parametrize("feature", FEATURES)
def test_numbers(released, tmp_path, feature, seed):
    model = random_model(seed + 100 * list(FEATURES).index(feature), sharing=FEATURES[feature])
    for sizes in model.sizes[::2]:
        compare(released, model.write(tmp_path), sizes, "--effort", 0)


@pytest.mark.parametrize("seed", seeds(3, sweep=40))
def test_formulas(pare, tmp_path, seed):
    model = random_model(seed, mappings=1, sharing=SHARING)
    path = model.write(tmp_path)
    (analyzed,) = compare(pare, path, model.sizes[1])["mappings"]
    for sizes in model.sizes:
        simulated = pare.json("simulate", path, *settings(sizes), "--per-processor")
        check_formulas(analyzed, simulated["mappings"][0], sizes)
