"""Fixtures for all end-to-end tests."""

import os

import pytest

pytest.register_assert_rewrite("harness")

from harness.callscope import Callscope  # noqa: E402
from harness.compiler import Compiler  # noqa: E402


@pytest.fixture(scope="session")
def shared_directory(tmp_path_factory):
    """One folder for the whole run, the same for every parallel worker."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture
def callscope(tmp_path, shared_directory):
    """Runs build/callscope in the test's own folder."""
    return Callscope(tmp_path, cache=shared_directory / "cache")


@pytest.fixture(scope="session")
def build(shared_directory):
    """`build("calls/fib.c", "-static")` gives the path of the compiled program."""
    return Compiler(shared_directory / "programs")
