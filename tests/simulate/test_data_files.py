"""Data files as people save them, and the messages for those that are wrong."""

import random
import struct

import pytest

MODEL = """\
name: copy
parameters: {N: 2}
types: {n: i8, K: i8}
inputs:
  - m[i,j] for 1 <= i <= N and j = -1
  - n
outputs: [M, K]
equations:
  - M[i] = m[i,-1] for 1 <= i <= N
  - K = n
"""
CLEAN = "m 1 -1 0.5\nm 2 -1 -1250\nn 3\n"


@pytest.fixture
def evaluate(pare, tmp_path):
    def run(text, *arguments, model=MODEL, status=0):
        (tmp_path / "model.yaml").write_text(model)
        (tmp_path / "in").write_bytes(text if isinstance(text, bytes) else text.encode())
        options = {"cwd": tmp_path, "status": status}
        return pare.run("eval", "model.yaml", "--inputs", "in", *arguments, **options)

    return run


SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(" ", "\t"),
    "semicolons": "sep=;\n" + CLEAN.replace(" ", ";"),
    "commas and spaces": CLEAN.replace(" ", ", "),
    "spreadsheet": "Run 3 of 5,,,\n,,,\nname,i,j,value\nm,1,-1,0.5\nm,2,-1,-1.25E+03\nn,,,3.0\n",
    "header of an input": "m i j value\n" + CLEAN,
    "quotes": '"m","1","-1","0.5"\n"m",2,-1,-1250\n"n",3\n',
    "comments": "# Größe 大小\n\n  n +3  # scalar\n\nm 2 -1 -1250.\nm 01 -1 .5\n",
    "assignments": "m[1,-1] = 0.5\nm[2][-1]=-1250;\nn = 3\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(evaluate, form):
    result = evaluate(SAVED[form])
    assert (result.stdout, result.stderr) == ("M 1 0.5\nM 2 -1250\nK 3\n", "")


@pytest.mark.parametrize(
    "line, message",
    [
        ("", "model.yaml:5:5: error: m[2,-1] is missing from 'in'"),
        ("m 1 -1 7", "in:3:1: error: m[1,-1] is repeated: line 1 gives it already"),
        ("m 3 -1 7", "in:3:1: error: m[3,-1] is outside the domain of m"),
        ("mm 2 -1 7", "in:3:1: error: the model has no input 'mm'"),
        ("M 2 7", "in:3:1: error: M is computed"),
        ("2 -1 7", "in:3:1: error: a line must start with an input's name"),
        ("m 2 7", "in:3:1: error: m takes 2 subscripts and a number, but the line has 2"),
        ("m,2,-1,0,5", "in:3:1: error: m takes 2 subscripts and a number, but the line has 4"),
        ("m;2;-1;0,5", "in:3:8: error: this comma is ambiguous"),
        ("m 2 -1,5", "in:3:5: error: this comma is ambiguous"),
        ('m,2,-1,"1,250"', "in:3:9: error: this comma is ambiguous"),
        ("m 2 -1 7 V", "in:3:1: error: m takes 2 subscripts"),
        ("m 2 -1 7V", "in:3:8: error: '7V' is not a number"),
        ("m 2 -1 (7)", "in:3:8: error: a number in brackets is ambiguous"),
        ("m 2 -1 1e999", "in:3:8: error: 1e999 does not fit"),
        ("m 2.5 -1 7", "in:3:3: error: a subscript (i64) must be a whole number"),
        (f"m {2**64 + 2} -1 7", f"in:3:3: error: {2**64 + 2} does not fit"),
        ("m 2 \u22121 7", "in:3:5: error: this character is not plain ASCII"),
    ],
)
def test_bad_lines(evaluate, line, message):
    result = evaluate(f"m 1 -1 0.5\r\nn 3\r\n{line}\r\n", status=2)
    assert result.stderr.startswith(message)
    assert result.stdout == ""


@pytest.mark.parametrize(
    "kind, number, message",
    [
        ("i8", "128", "i8 holds -128 to 127"),
        ("u8", "-1", "u8 holds 0 to 255"),
        ("i8", "0.5", "must be a whole number"),
        ("i8", "nan", "must be a whole number"),
        ("i64", str(2**63), "does not fit"),
        ("u64", str(2**64), "does not fit"),
        ("i64", "9007199254740993.0", "may have lost digits"),
        ("f32", "1e39", "does not fit"),
    ],
)
def test_a_number_must_fit_its_input(evaluate, kind, number, message):
    text, model = CLEAN.replace("n 3", f"n {number}"), MODEL.replace("i8", kind)
    assert message in evaluate(text, model=model, status=2).stderr


def test_several_errors_are_reported_and_their_number_is_bounded(evaluate):
    messages = evaluate("m 9 9 9\n" * 10_000, status=2).stderr
    assert messages.count("error:") == 20


def test_an_empty_file_names_each_input(evaluate):
    messages = evaluate("", status=2).stderr
    assert "lacks 2 of the 2 values of m" in messages and "n is missing" in messages


def test_utf16_is_named(evaluate):
    assert "UTF-16" in evaluate(CLEAN.encode("utf-16"), status=2).stderr


@pytest.mark.parametrize("kind, code", [("f32", "f"), ("f64", "d")])
def test_floats_read_back_exactly(evaluate, kind, code):
    rng = random.Random(1)
    numbers = [struct.unpack(code, rng.randbytes(struct.calcsize(code)))[0] for _ in range(500)]
    numbers = [x for x in numbers if x == x] + [-0.0, float("inf"), 2.0**-149]
    text = "n 0\n" + "".join(f"m {i} -1 {x!r}\n" for i, x in enumerate(numbers, 1))
    result = evaluate(text, "--set", f"N={len(numbers)}", model=f"type: {kind}\n{MODEL}")
    printed = [float(line.split()[2]) for line in result.stdout.splitlines()[:-1]]
    assert [struct.pack(code, x) for x in printed] == [struct.pack(code, x) for x in numbers]


def test_columns_in_another_order_are_not_taken_for_headers(evaluate):
    messages = evaluate("i,j,name,value\n1,-1,m,0.5\n", status=2).stderr
    assert messages.startswith("in:2:1: error: a line must start with an input's name")
