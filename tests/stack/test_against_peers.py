"""Real programs, stopped at random moments. `make bench` does the same many more times."""

import pytest

from bench.stack_agreement import DIFFERENT, SAME, compare
from bench.workloads import CORE


@pytest.mark.parametrize("program, peer, moments", [
    ("python3", "eu-stack", 25), ("sqlite3", "eu-stack", 25), ("cc1plus", "eu-stack", 25),
    ("sqlite3", "gdb", 5)])
def test_same_frames(tmp_path, program, peer, moments):
    kinds = compare(CORE[program].prepare(tmp_path, 1), peer, moments)
    # A peer may invent a frame in the rare code without tables.
    assert kinds[DIFFERENT] <= 1 and kinds[SAME] >= moments - 2
