"""What the tests of `pare lccp` share."""

import re

from support.program import settings
from support.random_arithmetic import write_inputs


def write_model(folder, equations, inputs, parameters="n: 10", more=""):
    """Every variable on a left side is an output."""
    outputs = dict.fromkeys(re.match(r"\w+", line)[0] for line in equations)
    lines = ["name: example", f"parameters: {{{parameters}}}", f"outputs: [{', '.join(outputs)}]"]
    lines += ["inputs:", *(f"  - {line}" for line in inputs)] if inputs else []
    lines += ["equations:", *(f"  - {line}" for line in equations), more]
    path = folder / "model.yaml"
    path.write_text("\n".join(lines))
    return path


def transform(pare, model, folder, *options):
    """Gives the report and the new model's file."""
    out = folder / "once.yaml"
    return pare.json("lccp", model, "-o", out, *options), out


def assert_same_results(pare, model, out, sizes=None, inputs=None):
    data = out.with_name("in.txt")
    if inputs:
        data.write_text(inputs)
    else:
        write_inputs(data, model, sizes)
    before, after = (
        pare.run("eval", path, "--inputs", data, *settings(sizes or {})).stdout
        for path in (model, out)
    )
    assert before == after


def values(report):
    return sorted(temporary["values"] for temporary in report["temporaries"])
