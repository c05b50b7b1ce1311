"""Runs each cmocka program of this folder, as released and under the sanitizers."""

import subprocess
from pathlib import Path

import pytest
from support.program import BUILDS, ENVIRONMENT, ROOT

PROGRAMS = sorted(path.stem for path in Path(__file__).parent.glob("test_*.c"))


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, build):
    program = BUILDS[build] / "tests" / name
    result = subprocess.run([program], capture_output=True, text=True, cwd=ROOT, env=ENVIRONMENT)
    assert result.returncode == 0, result.stdout + result.stderr
