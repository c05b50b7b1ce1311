"""pare init, and the forms that a command line may take."""

import json
import re
import resource
import shlex
import signal

import jsonschema
import pytest
import yaml
from install_support import run
from support.program import MODELS


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_starters_own_commands_work(released, tmp_path):
    released.run("init", cwd=tmp_path)
    lines = re.findall(
        r"^#   ((?:pare|make) .*?)(?:  .*)?$", (tmp_path / "model.yaml").read_text(), re.M
    )
    assert [line.split()[1] for line in lines] == ["analyze", "check", "explore", "generate", "-C"]
    for program, *words in map(shlex.split, lines):
        words += ["--effort=0.05"] * (words[0] == "explore")
        result = run(released.path if program == "pare" else program, *words, cwd=tmp_path)
    assert "256 of 256 results are identical" in result.stdout


def test_the_starter_names_a_schema_beside_it(pare, tmp_path):
    model = tmp_path / "my filter.yaml"
    assert set(pare.json("init", model)["written"]) == set(map(str, contents(tmp_path)))
    path = re.match(r"# yaml-language-server: \$schema=(\S+)\n", model.read_text())[1]
    jsonschema.validate(
        yaml.safe_load(model.read_text()), json.loads((tmp_path / path).read_text())
    )


def test_nothing_is_replaced(pare, tmp_path):
    (tmp_path / "model.yaml").write_text("mine")
    (tmp_path / "link.yaml").symlink_to("nowhere.yaml")
    for name in ("model.yaml", "link.yaml", "."):
        assert "exists already" in pare.run("init", name, cwd=tmp_path, status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.yaml", "model.yaml"]

    pare.run("init", "--schemas", cwd=tmp_path)
    (tmp_path / ".pare-schemas" / "model.schema.json").write_text("mine too")
    before = contents(tmp_path)
    assert len(before) == 4 and before[tmp_path / "model.yaml"] == b"mine"
    assert pare.json("init", "other.yaml", cwd=tmp_path) == {"written": ["other.yaml"]}
    assert before.items() < contents(tmp_path).items()


def test_a_failed_write_leaves_nothing(released, tmp_path):
    def small_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "cannot write" in released.run("init", "no/m.yaml", cwd=tmp_path, status=2).stderr
    released.run("init", cwd=tmp_path, status=3, preexec_fn=small_files)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("words", [["-j1", "-oout"], ["-j=1", "-o=out"], ["-j", "1", "-o", "out"]])
def test_a_value_may_touch_its_letter(pare, tmp_path, words):
    pare.run("eval", MODELS / "fir.yaml", "--template", *words, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_two_dashes_end_the_options(pare, tmp_path):
    pare.run("init", "--", "-m.yaml", cwd=tmp_path)
    assert (tmp_path / "-m.yaml").exists()


def test_help_for_a_command(pare):
    assert pare.run("help", "check").stdout == pare.run("check", "--help").stdout


def test_status_with_sigchld_ignored(pare):
    def ignore():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    pare.run("analyze", "no-such-model.yaml", status=2, preexec_fn=ignore)
