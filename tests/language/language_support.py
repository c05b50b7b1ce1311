"""Writes small models, and runs them through every command."""

import itertools

from support.generated import Generated
from support.program import settings
from support.targets import write_target


def write(folder, text, name="model.yaml"):
    path = folder / name
    path.write_text(text)
    return path


def table(name, function, *ranges):
    """The values of one variable, as `evaluate` takes and gives them."""
    return {(name, *at): function(*at) for at in itertools.product(*ranges)}


def evaluate(pare, path, inputs, sizes=None):
    """Gives the outputs, and leaves the inputs in in.txt."""
    lines = (f"{' '.join(map(str, key))} {value!r}\n" for key, value in inputs.items())
    data = write(path.parent, "".join(lines), "in.txt")
    report = pare.json("eval", path, "--inputs", data, *settings(sizes or {}))
    return {
        (output["name"], *row[:-1]): float(row[-1]) if isinstance(row[-1], str) else row[-1]
        for output in report["outputs"]
        for row in output["values"]
    }


def assert_program_agrees(pare, path, mapping, backend="c", sizes=None, words=()):
    target = write_target(path.parent, processors=64)
    program = Generated(pare, path.parent, path, mapping, backend, sizes, target)
    expected = program.expect()
    assert expected.returncode == 0, expected.stderr
    assert program.run("CFLAGS=-O0", *words)[0] == expected.stdout


def refusal(pare, folder, text, *options, status=2):
    """The one message that a model gets."""
    said = pare.run("eval", write(folder, text), "--template", *options, status=status).stderr
    assert said.count("error:") == 1, said
    return said
