"""Buffers are never smaller than the peak, and each way to contract them comes near it."""

import math
from pathlib import Path

import pytest
from support.generated import document
from support.program import MODELS, settings
from support.random_models import random_model
from support.scope import seeds
from support.targets import write_target, write_vast_target

OWN_MODELS = Path(__file__).parent / "models"


def check(pare, folder, model, *choices):
    target = write_vast_target(folder)
    return pare.json("check", model, "--target", target, "--backend", "c", *choices)["mappings"]


def test_bundled_mappings_come_near_their_peaks(released, tmp_path):
    ratios = []
    for path in sorted(MODELS.glob("*.yaml")):
        model = document(path)
        sizes = settings(dict.fromkeys(model["parameters"], 96))
        for name, mapping in model.get("mappings", {}).items():
            if "grid" in mapping or "allocation" not in mapping:
                (figures,) = check(released, tmp_path, path, "--mapping", name, *sizes)
                ratios.append(figures["buffer_bytes"] / figures["peak_bytes"])
    assert min(ratios) >= 1
    assert math.prod(ratios) ** (1 / len(ratios)) <= 1.5


@pytest.mark.parametrize(
    ("model", "mapping", "most_ratio"),
    [
        pytest.param(MODELS / "gauss.yaml", "cyclic-2x2", 1.05, id="in place, cyclic"),
        pytest.param(MODELS / "matmul.yaml", "outer-product-2x2", 1, id="block-cyclic"),
        pytest.param(MODELS / "cholesky.yaml", "rows-on-4", 1.1, id="packed triangle"),
        pytest.param(MODELS / "jacobi.yaml", "sweeps-on-3", 1, id="skewed lattice"),
        pytest.param(MODELS / "fusion.yaml", "fused", 1, id="one buffer for three variables"),
        pytest.param(OWN_MODELS / "pipeline.yaml", "streaming", 1.05, id="line buffers"),
        pytest.param(OWN_MODELS / "stages.yaml", "in-turn", 1.25, id="shared space"),
    ],
)
def test_contraction(pare, tmp_path, model, mapping, most_ratio):
    (figures,) = check(pare, tmp_path, model, "--mapping", mapping)
    assert 1 <= figures["buffer_bytes"] / figures["peak_bytes"] <= most_ratio


@pytest.mark.parametrize("seed", seeds(20, sweep=300, first=1000))
def test_random_buffers_hold_the_simulated_peak(released, tmp_path, seed):
    path = random_model(seed).write(tmp_path)
    simulated = released.json("simulate", path)["mappings"]
    for figures, truth in zip(check(released, tmp_path, path), simulated, strict=True):
        assert truth["peak_bytes"] <= figures["buffer_bytes"] <= figures["allocated_bytes"]


@pytest.mark.parametrize("backend", ["c", "bus"])
@pytest.mark.parametrize("seed", seeds(3, sweep=40, first=2000))
def test_generating_is_clean_under_the_sanitizers(pare, tmp_path, seed, backend):
    path = random_model(seed, mappings=1).write(tmp_path)
    choices = ["--backend", backend, "--target", write_target(tmp_path, processors=1000)]
    report = pare.json("generate", path, *choices, "-o", tmp_path / "out")
    (figures,) = pare.json("check", path, *choices)["mappings"]
    assert report["allocated_bytes"] == figures["allocated_bytes"]
