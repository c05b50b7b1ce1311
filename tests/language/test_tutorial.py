"""Runs the commands of docs/tutorial.md, and compares what it shows with what they print."""

import os
import re
import subprocess

from support.program import BUILDS, ROOT


def test_tutorial(tmp_path):
    text = (ROOT / "docs" / "tutorial.md").read_text()
    environment = {**os.environ, "PATH": f"{BUILDS['released']}{os.pathsep}{os.environ['PATH']}"}
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    assert {kind for kind, _ in blocks} == {"sh", "text"}
    printed = ""
    for kind, body in blocks:
        if kind == "text":
            assert set(body.splitlines()) <= set(printed.splitlines()), printed
            continue
        result = subprocess.run(
            ["bash", "-ec", body],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == ("# exit status 1" in body), result.stdout + result.stderr
        printed = result.stdout
