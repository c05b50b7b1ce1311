"""PolyLib's counts against barvinok's."""

import pytest
from support.program import MODELS

# PolyLib has been seen to count 6 of this set's 7 points at N = 5, M = 3.
MISCOUNTED = """\
name: miscounted
parameters: {N: 5, M: 3}
assume: N >= 0 and M >= 0
outputs: [y]
equations:
  - y[i,j] = 1 for 0 <= i <= N and 0 <= j <= M and 3i-j-M+3 >= 0 and j-i-N+M+2 >= 0
mappings:
  parallel:
    schedule:
      y[i,j]: [0]
    allocation:
      y[i,j]: [i, j]
"""


@pytest.mark.parametrize(
    ("model", "mapping"),
    [("gauss", "wavefront"), ("fusion", "as-written"), ("cholesky", "by-column")],
)
def test_the_engines_agree(released, model, mapping):
    options = ["analyze", MODELS / f"{model}.yaml", "--mapping", mapping, "--set", "N=9"]
    audited = released.json(*options, "--engine", "polylib")
    findings = audited.pop("polylib")
    assert findings["confirmed"] > findings["skipped"] + findings["overruled"]
    assert audited == released.json(*options)


def test_a_set_that_troubles_polylib_changes_no_result(pare, tmp_path):
    path = tmp_path / "model.yaml"
    path.write_text(MISCOUNTED)
    audited = pare.json("analyze", path, "--engine", "polylib")
    assert audited.pop("polylib")["confirmed"] > 0
    assert audited["mappings"][0]["processors"] == 7
    assert audited == pare.json("analyze", path)


def test_a_misspelt_engine_gets_a_suggestion(pare):
    result = pare.run("analyze", MODELS / "gauss.yaml", "--engine", "polylb", status=2)
    assert "polylib" in result.stderr
