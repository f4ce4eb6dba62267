"""What this machine has."""

from pathlib import Path

import pytest

HOST_FLAGS = set(Path("/proc/cpuinfo").read_text().split())


def needs(flag):
    return pytest.mark.skipif(flag not in HOST_FLAGS, reason=f"this processor has no {flag}")
