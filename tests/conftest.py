"""Fixtures that run the built program. `./dev test` builds it first."""

import pytest
from support.program import BUILDS, Program


@pytest.fixture(params=BUILDS)
def pare(request):
    """The program, once as released and once under ASan and UBSan."""
    return Program(BUILDS[request.param])


@pytest.fixture
def released():
    """The released program alone, for long runs and for limits that ASan cannot work under."""
    return Program(BUILDS["released"])
