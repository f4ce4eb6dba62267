import pytest

from harness.symbols import Workshop


@pytest.fixture
def shop(callscope):
    return Workshop(callscope)
