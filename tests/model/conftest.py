"""Runs pare on a shipped model with some of its text replaced."""

import pytest
from support.program import MODELS


@pytest.fixture
def edited(tmp_path):
    def edit(name, *changes):
        """`changes` are old and new texts in turn; each old one is replaced once."""
        text = (MODELS / f"{name}.yaml").read_text()
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        path = tmp_path / "edited.yaml"
        path.write_text(text)
        return path

    return edit
