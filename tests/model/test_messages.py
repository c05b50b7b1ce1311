"""Each mistake in a model gets one message, at its place, with its cause and a remedy."""

import re

import pytest

FIRST = "A[i,j,k]: [i+j+k]"
LAST = "M[i,j] = A[i,j,i-1]"
DOMAIN = "for 1 <= k < i <= N and k < j <= N+1"
RESULT = "v[i] = U[T,i] for 0 <= i < N"
FOLD = "fold: [cyclic]"
SCALAR = "  - n\noutputs: [y]\nequations:\n  - S[n,-1] = §n"

# The model, old text, new text with `§` at the place of the error, and parts of the message.
MISTAKES = [
    # YAML
    ("gauss", "      for 1 <= k", "  §for 1 <= k", "indent a line that continues"),
    ("gauss", "\n      for 1 <= k", " # pivot\n      §for 1 <= k", "comment only after"),
    ("gauss", "  - M", "§\t- M", "indented with a tab", "indent with spaces"),
    ("gauss", "[i+j+k]", "§[i+j+k", "each bracket is closed"),
    ("gauss", "name: gauss", 'name: §"gauss', "close the quote"),
    ("gauss", "*by-element", "§*by-elemnt", "did you mean 'by-element'"),
    ("gauss", "assume: N >= 2", "assume: §!(N < 2)", "as a tag"),
    ("gauss", "outputs:", "§name: again\noutputs:", "'name' is repeated"),
    ("gauss", "mappings:", "§---\nmappings:", "second YAML document"),
    ("gauss", "name: gauss", 'name: "§a\\nb"', "one line"),
    # Keys and names
    ("gauss", "equations:", "§equation:", "did you mean 'equations'"),
    ("gauss", "assume:", "§asume:", "did you mean 'assume'"),
    ("gauss", "broadcast:", "§brodcast:", "did you mean 'broadcast'"),
    ("gauss", "{N: 64}", "{§N:64}", "a ':' and a space"),
    ("gauss", "{N: 64}", "{N: 1,§000}", "without commas"),
    ("gauss", "{N: 64}", "{N: 64, §MAX: 1}", "isl would read it as 'max'"),
    ("gauss", "{N: 64}", "{N: §6.4}", "whole number"),
    ("gauss", "{N: 64}", "§[N]", "must be a map"),
    ("gauss", "N >= 2", "§N >= 100", "N=64 do not meet 'assume'"),
    ("gauss", "N >= 2", "§N > 2 and N < 2", "no sizes meet"),
    ("gauss", "N >= 2", "N >= §K", "'K' is not a parameter"),
    ("gauss", "outputs: [M]", "outputs: [§m]", "is an input"),
    ("gauss", "outputs: [M]", "outputs: [M, §M]", "repeated"),
    ("gauss", "outputs: [M]", "outputs: [§M[i,j]]", "names alone"),
    ("gauss", "outputs: [M]", "outputs: §[]", "at least one output"),
    ("matmul", "type: i32", "type: §i23", "did you mean 'i32'"),
    ("matmul", "{A: i8,", "{§a: i8,", "did you mean 'A'"),
    ("decimator", "w[k] * x", "§W[k] * x", "defines 'W'", "did you mean 'w'"),
    ("gauss", LAST, "M[i,j] = §A[i,j]", "3 subscripts", "2 here"),
    ("jacobi", RESULT, RESULT + "\n  - §u[-1] = 0", "is an input"),
    ("jacobi", RESULT, RESULT + "\n  - §N = 0", "is a parameter"),
    ("decimator", "outputs: [y]\nequations:\n  - S[n,-1] = 0", SCALAR, "index or the scalar"),
    # Expressions
    ("gauss", LAST, LAST + " §^ 2", "pow(a, b)"),
    ("gauss", LAST, LAST + " §** 2", "pow(a, b)"),
    ("gauss", LAST, LAST + " * 0.5§f", "no suffix"),
    ("gauss", LAST, LAST + " * §1e999", "too large"),
    ("gauss", LAST, LAST + " * §α", "ASCII"),
    ("gauss", LAST, LAST + " * §sqr(2)", "did you mean 'sqrt'"),
    ("gauss", LAST, LAST + " * §pow(2)", "takes 2 operands"),
    ("gauss", LAST, LAST + " * §floor(0.5)", "must divide an integer"),
    ("gauss", LAST, "M[i,j] = A[i,j,i-1] §+= 1", "equation of its own"),
    ("gauss", LAST, "M[i,j] = A[i]§[j]", "one pair of brackets"),
    ("gauss", LAST, "M[i,j] = §A(i,j,0)", "square brackets"),
    ("gauss", LAST, "M[i,j] = A[i,j,§m[1,1]]", "cannot depend on data"),
    ("gauss", LAST, "M[i,j] = A[i,j,§q]", "'q' is not a parameter or an index"),
    ("gauss", LAST, "§M[i,j] = i > 1 ? 1 : 0", "select(condition, a, b)"),
    ("decimator", "w[k] * x", "w[k] * §1e39 * x", "too large for f32"),
    ("gauss", DOMAIN, "for 1 <= k < i <= N§, k < j <= N+1", "with 'and'"),
    ("gauss", DOMAIN, "for i §in 1..N", "0 <= i < N"),
    ("gauss", DOMAIN, DOMAIN + " and §k", "not a condition"),
    ("gauss", DOMAIN, DOMAIN + " and (k > 0§", "expected ')'"),
    ("gauss", FIRST, "A[i,j,k]: [§N*i+j]", "not affine"),
    ("gauss", FIRST, "A[i,j,k]: [i§/2]", "floor(a/b)"),
    ("gauss", FIRST, "A[i,j,k]: [i§%2]", "a mod b"),
    ("gauss", FIRST, "A[i,j,k]: [floor(i/§N)]", "positive whole number"),
    ("gauss", FIRST, "A[i,j,k]: [i mod §0]", "positive whole number"),
    ("gauss", FIRST, "A[i,j,k]: [§0.5*i]", "only whole numbers"),
    # Places within other styles of text
    ("jacobi", RESULT, ">\n    v[i] =\n      U[T,i] +\n\n    §w for 0 <= i < N", "'w' is not"),
    ("jacobi", RESULT, "|- # é\n    v[i] =\n    §w for 0 <= i < N", "'w' is not"),
    ("jacobi", RESULT, '&a "v[i] = 2 \\u00d7\\t1 \\\n    \\ + §w for 0 <= i < N"', "'w' is not"),
    ("jacobi", RESULT, "'v[i] = 2 × 1\n    − §w for 0 <= i < N'", "'w' is not"),
    # Faults that only some sizes show
    ("gauss", LAST, "M[i,j] = §A[i,j,i]", "at N=2, M[1,1] reads A[1,1,1], which no equation"),
    ("gauss", "= m[i,j]", "= §m[i,j-floor(N/100)]", "at N=100, A[1,1,0] reads m[1,0]"),
    ("jacobi", RESULT, RESULT + "\n  - §v[70] = 0", "at N=71, T=1, v[70] is defined twice"),
    ("jacobi", RESULT, "§v[0] = U[T,i] for 0 <= i < N", "v[0] is defined twice", "[0] and [1]"),
    ("jacobi", RESULT, "v[i] = 0 for §0 <= i", "i has no upper bound"),
    ("jacobi", RESULT, "§v[i] = 0", "no upper or lower bound"),
    ("jacobi", RESULT, "v[i] = 0 for §0 <= i < n", "unbounded", "did you mean 'N'"),
    ("gauss", "= A[i,j,k-1]", "= §A[i,j,k]", "at N=2, A[2,2,1] depends on itself"),
    ("jacobi", RESULT, "v[i] = §v[N-1-i] for 0 <= i < N and 2i != N-1", "v[0] depends on itself"),
    # Mappings
    ("cholesky", "L[i,j] for i > j", "§L[i,j] for i >= j", "at N=1,", "both cover L[1,1]"),
    ("cholesky", "L[i,j] for i = j", "§L[i,j] for i = j < 9", "at N=9,", "covers L[9,9]"),
    ("cholesky", "      A[i,j,k]: [i]\n      L", "      §L", "allocation has no key for A"),
    (
        "cholesky",
        "    allocation: *by-element",
        "      §a[i,j]: [0, 0]\n    allocation: *by-element",
        "a is an input",
    ),
    ("cholesky", "L[i,j]: [i]", "L[i,j]: §[i, j]", "2 coordinates", "has 1"),
    ("cholesky", "L[i,j]: [i]", "L[i,j]: §[]", "at least one"),
    ("cholesky", "L[i,j]: [i]", "L[i+1,j]: [§i]", "not a subscript of the key by itself"),
    ("cholesky", "grid: [4]", "grid: §[4, 4]", "2 items", "1 coordinate"),
    ("cholesky", "grid: [4]", "grid: [§0]", "at least 1"),
    ("cholesky", "grid: [4]\n    " + FOLD, "grid: §[4]", "needs 'fold'"),
    ("cholesky", FOLD, "fold: [§cyclic(0)]", "at least 1"),
    ("cholesky", FOLD, "fold: [§blocks]", "did you mean 'block'"),
    ("cholesky", FOLD, FOLD + "\n    broadcast: §lazy(3)", "but it has 2"),
    ("cholesky", FOLD, FOLD + "\n    broadcast: §lazy(K)", "needs a whole number"),
    ("cholesky", FOLD, FOLD + "\n    broadcast: {§l: lazy}", "did you mean 'L'"),
    ("cholesky", FOLD, FOLD + "\n    results: §kept", "keep, send"),
    ("gauss", "mappings:", "mappings:\n  §schedule: {A[i,j,k]: [k]}", "needs a name"),
    (
        "gauss",
        "M[i,j]: [2*i+j]",
        "§M[i,j]: [2*i+j-3]",
        "illegal for A[i,j,i-1] in equation 3: at N=2, M[1,1] at time [0] reads A[1,1,0], "
        "which is produced at time [2]",
        "is 3: add it to its time",
    ),
    ("jacobi", "v[i]: [T+1]", "§v[i]: [1]", "is T: add it"),
    ("gauss", FIRST, "§A[i,j,k]: [i+j]", "no delay mends this"),
]


def errors(result):
    return re.findall(r"^\S+:(\d+):(\d+): error: ", result.stderr, re.MULTILINE)


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake[3])
def test_one_message_at_the_place(pare, edited, mistake):
    name, old, new, *parts = mistake
    path = edited(name, old, new)
    before, after = path.read_text().split("§")
    path.write_text(before + after)
    result = pare.run("simulate", path, status=2)
    lines = before.split("\n")
    assert errors(result) == [(str(len(lines)), str(len(lines[-1]) + 1))], result.stderr
    assert all(part in result.stderr for part in parts), result.stderr
    assert result.stdout == ""


def test_several_mistakes_in_one_run(pare, edited):
    path = edited(
        "matmul",
        *("B: i8", "B: int"),
        *("A[i,0] * B[0,j]", "A[i,0] * * B[0,j]"),
        *("A[i,k] * B[k,j]", "A[i,k+1] * Z[k,j]"),
        *("results: send", "result: send"),
    )
    result = pare.run("simulate", path, status=2)
    assert sorted(int(line) for line, _ in errors(result)) == [6, 12, 13, 13, 32], result.stderr


def test_a_size_that_assume_forgot(pare, edited):
    message = pare.run("simulate", edited("matmul", " and K >= 1", ""), status=2).stderr
    assert "at M=1, N=1, K=0, C[0,0] reads S[0,0,-1]" in message
    assert "add 'K >= 1' to 'assume'" in message


def test_a_long_cycle_without_mappings(pare, tmp_path):
    path = tmp_path / "ring.yaml"
    equations = [f"v{n}[i] = v{(n + 1) % 12}[i] for 0 <= i < N" for n in range(12)]
    path.write_text(f"parameters: {{N: 9}}\noutputs: [v0]\nequations: {equations}\n")
    message = pare.run("eval", path, status=2).stderr
    assert "at N=1, v11[0] depends on itself: it reads v0[0], which reads v1[0]" in message


@pytest.mark.parametrize(
    ("condition", "warning"),
    [("0 <= i < N and i >= K", "nothing bounds 'K'"), ("N < i < N", "holds at no size")],
)
def test_a_doubtful_condition_is_a_warning(pare, edited, condition, warning):
    path = edited("jacobi", RESULT, f"v[i] = U[T,i] for {condition}")
    assert warning in pare.run("simulate", path, "--set", "N=3").stderr


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--set", "N", "NAME=VALUE"),
        ("--set", "n=4", "did you mean 'N'"),
        ("--set", "N=", "is empty"),
        ("--set", "N=1e3", "whole number"),
        ("--set", "N=4,K=2", "repeat it"),
        ("--set", "N=1", "N=1 do not meet 'assume'"),
        ("--mapping", "wavefrnt", "did you mean 'wavefront'"),
    ],
)
def test_bad_choices(pare, edited, option, value, message):
    assert message in pare.run("simulate", edited("gauss"), option, value, status=2).stderr


def test_only_the_chosen_mapping_is_checked(pare, edited):
    path = edited("gauss", FIRST, "A[i,j,k]: [0]")
    figures = pare.json("simulate", path, "--mapping", "rows", "--set", "N=3")
    assert [mapping["name"] for mapping in figures["mappings"]] == ["rows"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (b"# no more\n", "empty"), (b"- a\n", "must be a map"), (b"a: \xe9", "UTF-8")],
)
def test_files_that_are_no_model(pare, tmp_path, content, message):
    path = tmp_path / "model.yaml"
    path.write_bytes(content)
    assert message in pare.run("simulate", path, status=2, errors="replace").stderr
