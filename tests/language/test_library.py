"""The bundled models compute what they say, by the textbook's formulas."""

import cmath
import itertools
import random
import shutil

import pytest
from language_support import evaluate, table
from support.program import MODELS


@pytest.fixture
def run(released, tmp_path):
    def evaluated(name, inputs, **sizes):
        path = tmp_path / "model.yaml"
        shutil.copy(MODELS / f"{name}.yaml", path)
        return evaluate(released, path, inputs, sizes)

    return evaluated


def integers(name, least, most, *ranges):
    rng = random.Random(name)
    return table(name, lambda *_: rng.randint(least, most), *ranges)


def dominant(name, rows, columns):
    values = integers(name, -3, 3, range(rows), range(columns))
    return {key: value + 20.0 * (key[1] == key[2]) for key, value in values.items()}


def product(out, left, right, i, j):
    return sum(
        out.get((left, i, k), left == "L" and i == k) * out.get((right, k, j), 0) for k in range(5)
    )


def clamp(value, least, most):
    return max(least, min(most, value))


def test_lu(run):
    a = dominant("a", 5, 5)
    out = run("lu", a, N=5)
    assert {key: product(out, "L", "U", *key[1:]) for key in a} == pytest.approx(a)


def test_qr(run):
    a = dominant("a", 5, 3)
    out = run("qr", a, M=5, N=3)
    assert {key: product(out, "Q", "R", *key[1:]) for key in a} == pytest.approx(a)
    for j, k in itertools.product(range(3), repeat=2):
        assert sum(out["Q", i, j] * out["Q", i, k] for i in range(5)) == pytest.approx(int(j == k))


def test_trisolve(run):
    lower = {key: value for key, value in dominant("L", 5, 5).items() if key[2] <= key[1]}
    b = integers("b", -9, 9, range(5))
    x = run("trisolve", lower | b, N=5)
    rows = table("b", lambda i: sum(lower["L", i, j] * x["x", j] for j in range(i + 1)), range(5))
    assert rows == pytest.approx(b)


def test_fir(run):
    x, w = integers("x", -32768, 32767, range(9)), integers("w", -16000, 16000, range(4))
    sums = [sum(w["w", k] * x.get(("x", n - k), 0) for k in range(4)) for n in range(9)]
    assert list(run("fir", x | w, N=9, K=4).values()) == [
        clamp(s >> 15, -32768, 32767) for s in sums
    ]


def test_edges(run):
    p = integers("p", 0, 60, range(4), range(5))

    def sobel(y, x):
        near = [(a, b, p.get(("p", y + a, x + b), 0)) for a in (-1, 0, 1) for b in (-1, 0, 1)]
        across = sum(b * (2 - abs(a)) * value for a, b, value in near)
        down = sum(a * (2 - abs(b)) * value for a, b, value in near)
        return min(255, abs(across) + abs(down))

    assert run("edges", p, H=4, W=5) == table("e", sobel, range(4), range(5))


def test_shortest_paths(run):
    w = integers("w", 1, 30, range(5), range(5))

    def shortest(i, j):
        ways = ((i, *via, j) for n in range(5) for via in itertools.permutations(range(5), n))
        return min(sum(w["w", a, b] for a, b in itertools.pairwise(way)) for way in ways)

    assert run("shortest-paths", w, N=5) == table("d", shortest, range(5), range(5))


def test_alignment(run):
    """GTT-AC against GTTGAC is five matches and a gap."""
    a, b = (["ACGT".index(base) for base in text] for text in ("TGTTACGG", "GGTTGACTA"))
    inputs = table("a", a.__getitem__, range(8)) | table("b", b.__getitem__, range(9))
    inputs |= table("score", lambda p, q: 3 if p == q else -3, range(4), range(4))
    assert run("alignment", inputs, M=8, N=9) == {("best",): 5 * 3 - 2}


def test_fft(run):
    inputs = integers("xr", -9, 9, range(8)) | integers("xi", -9, 9, range(8))
    for s, k in itertools.product(range(3), range(4)):
        twiddle = cmath.exp(-1j * cmath.pi * (k >> s << s) / 4)
        inputs |= {("wr", s, k): twiddle.real, ("wi", s, k): twiddle.imag}
    out = run("fft", inputs, H=4, S=3)
    x = [complex(inputs["xr", n], inputs["xi", n]) for n in range(8)]
    for k in range(8):
        at = int(f"{k:03b}"[::-1], 2)
        wanted = sum(x[n] * cmath.exp(-2j * cmath.pi * n * k / 8) for n in range(8))
        assert complex(out["yr", at], out["yi", at]) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("name", ["beamformer", "depthwise", "edges", "kalman", "strided-conv"])
def test_lccp_keeps_the_results(released, tmp_path, name):
    path, out, inputs = MODELS / f"{name}.yaml", tmp_path / "out.yaml", tmp_path / "in.txt"
    released.run("lccp", path, "-o", out)
    released.run("eval", path, "--template", "-o", inputs)
    before, after = (released.run("eval", each, "--inputs", inputs).stdout for each in (path, out))
    assert before == after
