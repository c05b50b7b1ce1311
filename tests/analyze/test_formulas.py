"""Every form of every formula, against enumeration on each processor."""

import itertools
import json
import re

import pytest
import yaml
from support.formulas import check_formula, check_formulas, isl_value
from support.program import MAPPED_MODELS, MODELS, settings
from support.random_models import random_model
from support.scope import seeds
from support.targets import changed_model, check, write_target

NOTHING_COMPUTED = 55  # at its smallest size
SEEDS = sorted({*seeds(8, sweep=300), NOTHING_COMPUTED})


def check_at_sizes(program, path, analyzed, sizes):
    """Gives False if the sizes do not meet the model's assumptions."""
    options = ["simulate", path, "--per-processor", *settings(sizes)]
    result = program.run(*options, "--json", status=None)
    if result.returncode != 0:
        assert "assum" in result.stderr, result.stderr
        return False
    simulated = json.loads(result.stdout)
    for ours, theirs in zip(analyzed["mappings"], simulated["mappings"], strict=True):
        check_formulas(ours, theirs, sizes)
    return True


def sizes_to_try(names):
    """All equal, from the smallest up, and then each one small while the others are not."""
    for size in (1, 2, 3, 4, 5, 8):
        yield dict.fromkeys(names, size)
    for odd_one, size in itertools.product(names, (1, 3)):
        yield {name: size if name == odd_one else 6 + at for at, name in enumerate(names)}
    yield {name: 11 - at for at, name in enumerate(names)}


@pytest.fixture(scope="module")
def analyses():
    return {}


def analysis_of(program, path, analyses):
    if path not in analyses:
        analyses[path] = program.json("analyze", path, "--periodic")
    return analyses[path]


@pytest.mark.parametrize("path", MAPPED_MODELS, ids=lambda path: path.stem)
def test_bundled_models(released, path, analyses):
    analyzed = analysis_of(released, path, analyses)
    names = list(analyzed["parameters"])
    tried = [check_at_sizes(released, path, analyzed, sizes) for sizes in sizes_to_try(names)]
    assert any(tried)


def test_nine_in_ten_unfolded_dependences_are_exact(released, analyses):
    exact = []
    for path in MAPPED_MODELS:
        written = yaml.load(path.read_text(), yaml.BaseLoader)["mappings"]
        for mapping in analysis_of(released, path, analyses)["mappings"]:
            if "grid" not in written[mapping["name"]]:
                exact += [each["formula"]["exact"] for each in mapping["dependences"]]
    assert sum(exact) >= 0.9 * len(exact)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_models(released, seed, tmp_path):
    model = random_model(seed)
    path = model.write(tmp_path)
    analyzed = released.json("analyze", path, "--periodic", "--timeout", 500)
    for sizes in model.sizes:
        assert check_at_sizes(released, path, analyzed, sizes)


def mapping_of(program, model, name, *options):
    return program.json("analyze", MODELS / model, "--mapping", name, *options)["mappings"][0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "wavefront",
            [
                "min(a0-1, floor((a1+1)/2))",
                "min(a1-1, floor((a0+1)/2))",
                "min(a0-1, a1-1, floor((a0+a1+1)/3))",
            ],
        ),
        ("column-front", ["min(a0-1, floor((a1+1)/2))", "1", "min(a0-1, floor((a1+1)/2))"]),
        ("fastest", ["1", "1", "1"]),
    ],
)
def test_the_papers_gaussian_elimination(pare, name, expected):
    formulas = [
        each["formula"] for each in mapping_of(pare, "gauss.yaml", name)["dependences"][2:5]
    ]
    assert [formula["text"] for formula in formulas] == expected
    assert all(formula["exact"] for formula in formulas)


@pytest.mark.parametrize(
    ("model", "name", "text"),
    [
        ("gauss.yaml", "wavefront", "4 if N = 2; else floor((5N+8)/3)"),
        ("fusion.yaml", "as-written", "2N"),
        ("fusion.yaml", "fused", "2"),
    ],
)
def test_the_worst_processor_has_a_short_exact_formula(pare, model, name, text):
    formula = mapping_of(pare, model, name)["formulas"]["computed_peak"]
    assert (formula["text"], formula["exact"]) == (text, True)


def test_a_line_buffer_is_in_terms_of_the_width(pare, tmp_path):
    path = tmp_path / "blur.yaml"
    path.write_text(
        "name: blur\nparameters: {H: 48, W: 64}\nassume: H >= 8 and W >= 8\n"
        "inputs:\n  - x[i,j] for 0 <= i < H and 0 <= j < W\noutputs: [y]\nequations:\n"
        "  - y[i,j] = x[i-2,j] + x[i-1,j] + x[i,j] for 2 <= i < H and 0 <= j < W\n"
        "mappings:\n  rows:\n    schedule:\n      y[i,j]: [i, j]\n"
        "    broadcast: lazy\n    results: send\n"
    )
    assert pare.json("analyze", path)["mappings"][0]["variables"]["x"]["formula"]["text"] == "2W+1"


def test_periodic_numbers_keep_to_their_cap(pare):
    def periodic(*options):
        return mapping_of(pare, "gauss.yaml", "wavefront", *options)["formulas"]["computed_peak"][
            "periodic"
        ]

    assert periodic("--periodic") == "4 if N = 2; else 5/3*N + [2, 7/3, 8/3]_N"
    assert "floor" in periodic("--max-period", 2)


def folded_model(folder, name, mapping, grid, fold):
    return changed_model(folder, name, mapping, f"grid: {grid}, fold: {[fold] * len(grid)}")


def all_formulas(mapping):
    parts = [*mapping["variables"].values(), *mapping["dependences"]]
    return [*mapping["formulas"].values(), *(each["formula"] for each in parts)]


@pytest.mark.parametrize("fold", ["block", "cyclic"])
@pytest.mark.parametrize(
    ("name", "mapping", "grid"), [("cholesky", "rows-on-4", [8]), ("gauss", "fastest", [4, 4])]
)
def test_a_fold_in_one_size_has_exact_formulas(pare, released, tmp_path, name, mapping, grid, fold):
    path = folded_model(tmp_path, name, mapping, grid, fold)
    analyzed = pare.json("analyze", path, "--periodic")
    assert all(formula["exact"] for formula in all_formulas(analyzed["mappings"][0]))
    for size in (2, 3, 5, 9, 12, 17, 26, 35):
        assert check_at_sizes(released, path, analyzed, {"N": size})
    formula = analyzed["mappings"][0]["formulas"]["peak_bytes"]["isl"]
    (large,) = released.json("analyze", path, "--effort", 0, "--set", "N=1000003")["mappings"]
    assert isl_value(formula, {"N": 1000003}) == large["peak_bytes"]


@pytest.mark.parametrize(
    ("name", "mapping", "grid", "fold"),
    [
        ("matmul", "outer-product-2x2", [4, 3], "block"),
        ("fft", "butterflies", [8], "cyclic"),
        ("seidel", "sweep-per-processor", [8], "block"),
    ],
)
def test_a_fold_in_several_sizes_has_exact_formulas(released, tmp_path, name, mapping, grid, fold):
    path = folded_model(tmp_path, name, mapping, grid, fold)
    analyzed = released.json("analyze", path)
    assert all(formula["exact"] for formula in all_formulas(analyzed["mappings"][0]))
    for sizes in [(1, 1, 1), (3, 16, 2), (17, 2, 5), (9, 10, 4), (12, 8, 1)]:
        assert check_at_sizes(
            released, path, analyzed, dict(zip(analyzed["parameters"], sizes, strict=False))
        )


@pytest.mark.parametrize(
    ("model", "name", "text"),
    [
        ("kalman.yaml", "rows-cyclic", "N*ceil((N-a0)/4)"),
        ("gauss.yaml", "cyclic-2x2", "floor((N-a0)/2)*ceil((N-a1)/2)"),
        ("matmul.yaml", "tiled", "min(16, 4M, 4N, M*N)"),
    ],
)
def test_floors_and_cases_are_written_for_people(pare, model, name, text):
    assert text in [formula["text"] for formula in all_formulas(mapping_of(pare, model, name))]


def assert_all_close(program, path, analyzed, sizes):
    """Some formulas are bounds, and each of those is within 10% at the sizes."""
    (mapping,) = analyzed["mappings"]
    (large,) = program.json("analyze", path, "--effort", 0, *settings(sizes))["mappings"]
    parts = [*large["variables"].values(), *large["dependences"]]
    figures = [*(large[key] for key in mapping["formulas"]), *(part["peak"] for part in parts)]
    excesses = [
        isl_value(formula["isl"], sizes) / figure
        for formula, figure in zip(all_formulas(mapping), figures, strict=True)
        if not formula["exact"]
    ]
    assert min(excesses) >= 1 and max(excesses) < 1.1


@pytest.mark.parametrize(
    ("mapping", "fold"),
    [
        ("weight-stationary", "cyclic"),
        pytest.param("output-stationary", "block", marks=pytest.mark.long),
    ],
)
def test_bounds_in_three_sizes_are_close(released, tmp_path, mapping, fold):
    path = folded_model(tmp_path, "matmul", mapping, [4, 4], fold)
    analyzed = released.json("analyze", path, "--timeout", 500)
    assert check_at_sizes(released, path, analyzed, {"M": 9, "N": 2, "K": 13})
    assert_all_close(released, path, analyzed, {"M": 60007, "N": 50007, "K": 40007})


def test_a_formula_changes_at_large_constants(pare, tmp_path):
    path = tmp_path / "window.yaml"
    path.write_text(
        "parameters: {N: 9}\ninputs: ['x[i] for 0 <= i < N']\noutputs: [y]\nequations:\n"
        "  - y[i] = x[i] for 0 <= i < N and i < 5000\n"
        "  - y[i] = x[i] + x[i-5000] for 5000 <= i < N\n"
        "mappings: {m: {schedule: {'y[i]': [i]}, broadcast: lazy, results: send}}\n"
    )
    formula = pare.json("analyze", path)["mappings"][0]["variables"]["x"]["formula"]
    for size in (1, 4999, 5000, 5001, 5002, 9999, 10000, 10001, 10002, 10**12):
        check_formula(formula, min(max(size - 5000, 0), 5000) + 1, {"N": size})
    assert formula["exact"] and len(formula["text"]) < 80


@pytest.mark.parametrize(
    ("name", "mapping", "grid"),
    [
        ("jacobi", "skewed", [8]),
        pytest.param("gauss", "wavefront", [4, 4], marks=pytest.mark.long),
        pytest.param("gauss", "wavefront", [32, 32], marks=pytest.mark.long),
    ],
)
def test_formulas_out_of_reach_give_way_to_close_bounds(released, tmp_path, name, mapping, grid):
    path = folded_model(tmp_path, name, mapping, grid, "cyclic")
    analyzed = released.json("analyze", path, "--timeout", 500)
    for size in (3, 7, 20, 67):
        assert check_at_sizes(released, path, analyzed, dict.fromkeys(analyzed["parameters"], size))
    assert_all_close(released, path, analyzed, dict.fromkeys(analyzed["parameters"], 50001))


@pytest.mark.long
def test_mixed_moduli_get_close_bounds_on_peaks_and_traffic(released, tmp_path):
    holes = "0 <= i < N and 0 <= j < N and (i+j) mod 3 != 0 and floor(j/7) mod 2 = 0"
    path = tmp_path / "holes.yaml"
    path.write_text(
        "parameters: {N: 9}\ninputs: ['x[j] for 0 <= j < N']\noutputs: [z]\nequations:\n"
        f"  - y[i,j] = x[j] + x[i] for {holes}\n"
        f"  - z[i,j] = y[i,j] + y[j,i] for {holes} and floor(i/7) mod 2 = 0\n"
        "mappings:\n  m:\n    schedule: {'y[i,j]': [i+j], 'z[i,j]': [2i+2j+1]}\n"
        "    allocation: {'y[i,j]': [j mod 3], 'z[i,j]': [floor(j/7) mod 2]}\n"
    )
    analyzed = released.json("analyze", path, "--timeout", 500)
    for size in (1, 2, 8, 15, 44):
        assert check_at_sizes(released, path, analyzed, {"N": size})
    assert_all_close(released, path, analyzed, {"N": 500001})


def test_a_bound_stays_close_where_one_size_is_far_above_another(released, tmp_path):
    path = folded_model(tmp_path, "matmul", "weight-stationary", [4, 4], "cyclic")
    analyzed = released.json("analyze", path)
    for name in analyzed["parameters"]:
        sizes = dict.fromkeys(analyzed["parameters"], 20011) | {name: 10**9}
        assert_all_close(released, path, analyzed, sizes)


def test_a_rough_bound_is_named_as_such(released, tmp_path):
    path = changed_model(tmp_path, "gauss", "fastest", "grid: [5, 4], fold: [block, block]")
    assert not re.search("rough bounds.* the peak of m", released.run("analyze", path).stdout)
    path.write_text(path.read_text() + "    broadcast: pipeline\n")
    assert re.search("rough bounds.* the peak of m", released.run("analyze", path).stdout)


def test_the_text_labels_a_bound_and_leaves_out_small_sizes(released, tmp_path):
    path = folded_model(tmp_path, "jacobi", "skewed", [8], "cyclic")
    assert re.search("^peak_bytes .* at most", released.run("analyze", path).stdout, re.M)
    path = folded_model(tmp_path, "gauss", "fastest", [4, 4], "block")
    assert re.search("^processors .* 16 for N >= 10$", released.run("analyze", path).stdout, re.M)


@pytest.mark.parametrize("scheme", ["eager", "lazy", "lazy(1)", "pipeline"])
def test_many_blocks_get_bounds_of_a_block(pare, released, tmp_path, scheme):
    path = changed_model(tmp_path, "gauss", "fastest", "grid: [5, 4], fold: [block, block]")
    path.write_text(path.read_text() + f"    broadcast: {scheme}\n")
    analyzed = pare.json("analyze", path, "--periodic")
    (mapping,) = analyzed["mappings"]
    formula = mapping["variables"]["m"]["formula"]
    assert not formula["exact"]
    loosest = 1001000 if scheme == "pipeline" else 200 * 251
    assert isl_value(formula["isl"], {"N": 1000}) <= 1.1 * loosest
    assert mapping["formulas"]["processors"]["text"] == "20"
    assert mapping["formulas"]["steps"]["exact"]
    for size in (2, 3, 7, 13):
        assert check_at_sizes(released, path, analyzed, {"N": size})


def test_a_count_with_many_floors_has_a_formula(pare, released, tmp_path):
    path = tmp_path / "wedge.yaml"
    path.write_text(
        "parameters: {N: 7, M: 9}\nassume: N >= 0 and M >= 0\noutputs: [y]\nequations:\n"
        "  - y[i,j,h] = 1 for 0<=i<=N and 0<=j<=M and 0<=2h<=i+j and 2j<=N+i and (i+M) mod 2 = 0\n"
        'mappings:\n  m: {schedule: {"y[i,j,h]": [0]}}\n'
    )
    analyzed = pare.json("analyze", path)
    assert analyzed["mappings"][0]["variables"]["y"]["formula"]["exact"]
    for n, m in itertools.product((0, 3, 8), (1, 4, 9)):
        assert check_at_sizes(released, path, analyzed, {"N": n, "M": m})


def test_a_target_gives_the_formulas_of_the_fold_that_check_picks(pare, released):
    options = [MODELS / "gauss.yaml", "--mapping", "fastest", "--target", "can"]
    (ours,) = pare.json("analyze", *options)["mappings"]
    formula = ours["formulas"]["peak_bytes"]
    assert formula["exact"]
    (checked,) = released.json("check", *options)["mappings"]
    assert ours["folded"] == checked["folded"] is not None
    assert isl_value(formula["isl"], {"N": 64}) == ours["peak_bytes"] == checked["peak_bytes"]
    largest = ours["largest"]
    assert largest["memory"] == checked["available_bytes"]
    peaks = [isl_value(formula["isl"], {"N": largest["sizes"]["N"] + more}) for more in (0, 1)]
    assert peaks[0] <= largest["memory"] < peaks[1]


@pytest.mark.parametrize(("streams", "limit"), [("[p, q]", "no limit"), ("[]", "50")])
def test_a_microcontroller_has_no_host(pare, released, tmp_path, streams, limit):
    path = tmp_path / "rows.yaml"
    path.write_text(
        "parameters: {H: 20, W: 160}\nassume: H >= 2 and W >= 1\ntype: u8\noutputs: [q]\n"
        f"inputs: ['p[y,x] for 0 <= y < H and 0 <= x < W']\nstreams: {streams}\n"
        "equations: ['q[y,x] = p[y-1,x] + p[y,x] for 1 <= y < H and 0 <= x < W']\n"
        "mappings: {m: {schedule: {'q[y,x]': [y, x]}}}\n"
    )
    target = write_target(tmp_path, kind="mcu", processors=1, memory=8100)
    (ours,) = pare.json("analyze", path, "--target", target)["mappings"]
    assert ours["peak_bytes"] == check(released, path, target)[0]["peak_bytes"]
    formula = ours["formulas"]["peak_bytes"]["isl"]
    (wider,) = check(released, path, target, sizes={"H": 7, "W": 300})
    assert isl_value(formula, {"H": 7, "W": 300}) == wider["peak_bytes"]
    assert re.search(f"H +{limit}\n", pare.run("analyze", path, "--target", target).stdout)


@pytest.mark.parametrize(("memory", "size"), [("31", None), ("32", 2), ("215", 14), ("216", 15)])
def test_the_largest_size_is_the_last_within_the_memory(pare, released, memory, size):
    largest = mapping_of(pare, "gauss.yaml", "wavefront", "--memory", memory)["largest"]
    assert largest == {"memory": int(memory), "exact": True, "sizes": {"N": size}}
    for n in [size, size + 1] if size else [2]:
        options = [MODELS / "gauss.yaml", "--mapping", "wavefront", "--set", f"N={n}"]
        peak = released.json("simulate", *options)["mappings"][0]["peak_bytes"]
        assert (peak <= int(memory)) == (n == size)


def test_a_peak_that_does_not_grow_sets_no_limit(pare):
    options = [MODELS / "fusion.yaml", "--mapping", "fused", "--memory", "1KiB"]
    assert "N  no limit" in pare.run("analyze", *options).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--memory", "much"], "--memory"),
        (["--memory", "64", "--effort", "0"], "needs formulas"),
        (["--backend", "c"], "needs --target"),
    ],
)
def test_bad_questions_about_memory_are_refused(pare, options, message):
    assert message in pare.run("analyze", MODELS / "gauss.yaml", *options, status=2).stderr


def test_lccp_has_the_formulas_of_both_models(pare, released, tmp_path):
    paths = {"before": MODELS / "powers.yaml", "after": tmp_path / "once.yaml"}
    report = pare.json("lccp", paths["before"], "-o", paths["after"])
    for side, path in paths.items():
        simulated = released.json("simulate", path, "--set", "N=7")["mappings"]
        for ours, truth in zip(report["mappings"], simulated, strict=True):
            formulas = ours["formulas"][side]
            assert isl_value(formulas["peak_bytes"]["isl"], {"N": 7}) == truth["peak_bytes"]
            peaks = {name: each["peak"] for name, each in truth["variables"].items()}
            found = formulas["variables"].items()
            assert {name: isl_value(each["isl"], {"N": 7}) for name, each in found} == peaks
