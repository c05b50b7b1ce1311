"""Random models against a brute-force count of distinct terms, and against `pare eval`."""

import pytest
from distinct_terms import Count
from lccp_support import assert_same_results, transform
from redundant_models import redundant_model
from support import oracle
from support.program import settings
from support.random_models import random_model
from support.scope import seeds

SEEDS = seeds(12)


def check(pare, model, folder):
    """One written model must be right at every size, where it has nothing left to share."""
    path = model.write(folder)
    report, out = transform(pare, path, folder)
    for sizes in model.sizes:
        count = Count(oracle.Model(model.text, sizes))
        written = folder / "again.yaml"
        if sizes == model.sizes[-1]:
            assert report["operations"] == {"before": count.before, "after": count.after}
        else:
            written.write_text(out.read_text().partition("\nmappings:")[0])
            assert (
                pare.json("lccp", written, *settings(sizes))["operations"]["before"] == count.after
            )
        assert_same_results(pare, path, out, sizes)
    simulated = pare.json("simulate", out)["mappings"]
    for mapping, effect in zip(simulated, report["mappings"], strict=False):
        for name in ("peak_bytes", "broadcasts", "input_broadcasts"):
            assert effect[name]["after"] in (mapping[name], None)
        for temporary in effect["temporaries"]:
            assert temporary["peak"] in (mapping["variables"][temporary["name"]]["peak"], None)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_model(released, tmp_path, seed):
    check(released, random_model(seed, mappings=1), tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_model_rich_in_recomputation(released, tmp_path, seed):
    check(released, redundant_model(seed), tmp_path)
