"""Input past a limit is refused with status 3, and input just within it is read."""

import pytest


def model(value="0", condition="0 <= i < N", time="i", more=""):
    return (
        f"parameters: {{N: 2}}\noutputs: [y]\nequations:\n  - y[i] = {value} for {condition}\n"
        f"mappings:\n  m:\n    schedule:\n      y[i]: [{time}]\n{more}"
    )


def laughs():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]" for n in range(1, 30)]
    return "\n".join(lines)


def cases(count):
    return " or ".join(f"i = {n * n}" for n in range(count))


def divisions(count):
    return "+".join(["floor(i/2)"] * count)


def scattered(count):
    equations = "".join(f"  - y[{n * n}] = 1\n" for n in range(3, count + 3))
    return f"outputs: [y]\nequations:\n{equations}mappings: {{m: {{schedule: {{y[i]: [0]}}}}}}\n"


TOO_MUCH = {
    "1024 KiB": model(more="#" * 2**20),
    "nested deeper than the limit of 32": "a: " + "[" * 100_000,
    "aliases written out": laughs(),
    "nested deeper than the limit of 200": model(value="(" * 201 + "1" + ")" * 201),
    "the expression is nested": model(value="-" * 100_000 + "1"),
    "2000 operations": model(value="+".join("1" * 2001)),
    "operations in a row": model(value=f"min({','.join('1' * 2001)})"),
    "1000000 operations": model(value="(0 < " * 60 + "i" + " < 1)" * 60),
    "64 bits": model(value=str(2**64)),
    "N is past the limit of 64 bits": model().replace("N: 2", f"N: {2**63}"),
    "10^15": model(time="100000000*(100000000*i)"),
    "more coordinates": model(time=", ".join("i" * 33)),
    "more indices": model(condition=" < ".join(["i", *(f"e{n}" for n in range(32))])),
    "more parameters": model().replace("N: 2", ", ".join(f"N{n}: 1" for n in range(33))),
    "more subscripts": model().replace("y[i] =", f"y[{','.join('i' * 33)}] ="),
    "more cases": model(condition=cases(257)),
    "floor, ceil and mod": model(time=divisions(33)),
    "size of the grid": model(more=f"    allocation: {{y[i]: [i]}}\n    grid: [{10**16}]\n")
    + "    fold: [block]\n",
    "more keys": model(more="".join(f"      y[{n}]: [0]\n" for n in range(256))),
    "more convex pieces": scattered(257),
    "'assume' has more cases": model(more=f"assume: {[f'{n} != 0' for n in 'ABCDEFGHN']}").replace(
        "N: 2", ", ".join(f"{n}: 2" for n in "ABCDEFGHN")
    ),
    "fixed value": model(more=f"fixed: {{T: {10**16}}}\n"),
}

JUST_ENOUGH = {
    "brackets": model(value="(" * 200 + "1" + ")" * 200),
    "operations": model(value="+".join("1" * 2000), time="+".join("i" * 2000)),
    "integer": model(value=str(2**64 - 1)),
    "coefficient": model(time=f"{10**15}*i"),
    "coordinates": model(time=", ".join("i" * 32)),
    "cases": model(condition=cases(256)),
    "divisions": model(time=divisions(32)),
}


@pytest.mark.parametrize("message", TOO_MUCH)
def test_past_a_limit(pare, tmp_path, message):
    path = tmp_path / "model.yaml"
    path.write_text(TOO_MUCH[message])
    result = pare.run("simulate", path, status=3)
    assert message in result.stderr and result.stderr.count("error:") == 1, result.stderr


@pytest.mark.parametrize("name", JUST_ENOUGH)
def test_within_a_limit(pare, tmp_path, name):
    path = tmp_path / "model.yaml"
    path.write_text(JUST_ENOUGH[name])
    assert pare.run("simulate", path).stderr == ""


def test_a_thousand_equations(released, tmp_path):
    stages = range(1, 1001)
    path = tmp_path / "pipeline.yaml"
    path.write_text(
        "parameters: {N: 2}\ninputs: [v0[i] for 0 <= i < N]\noutputs: [v1000]\nequations:\n"
        + "".join(f"  - v{n}[i] = v{n - 1}[N-1-i] for 0 <= i < N\n" for n in stages)
        + "mappings:\n  m:\n    schedule:\n"
        + "".join(f"      v{n}[i]: [{n}*N+i]\n" for n in stages)
    )
    assert released.json("simulate", path)["mappings"][0]["steps"] == 2000
