import pytest
from install_support import run
from support.program import ROOT


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that was staged with DESTDIR, and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    run(ROOT / "dev", "install", "PREFIX=/opt/pare", "DESTDIR=the stage", cwd=folder)
    return (folder / "the stage" / "opt" / "pare").rename(folder / "moved")
