"""Peak memory of a whole process tree, with memory that its processes share counted once."""

import contextlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.measure import ENVIRONMENT, BenchError, Command, quoted

SAMPLE_SECONDS = 0.005
MEGABYTE = 1_000_000


def descendants(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):  # Here and below, a process may end at any moment.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                yield child
                yield from descendants(child)


def resident_bytes(pids: list[int]) -> int:
    """Proportional set sizes, plus the pages of open memory files that no process maps."""
    sizes = {"Pss": 0, "Pss_Shmem": 0}
    memory_files = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            for key, kibibytes in re.findall(r"^(Pss|Pss_Shmem): +(\d+)", rollup, re.MULTILINE):
                sizes[key] += int(kibibytes) * 1024
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                if str(descriptor.readlink()).startswith("/memfd:"):
                    status = descriptor.stat()
                    memory_files[status.st_ino] = status.st_blocks * 512
    return sizes["Pss"] + max(0, sum(memory_files.values()) - sizes["Pss_Shmem"])


def peak_megabytes(command: Command) -> float:
    """Takes a run of its own, because sampling slows the command down."""
    # The kernel's peak for the largest process covers what falls between samples. It is asked
    # through time(1), since a direct child would inherit this interpreter's peak.
    with subprocess.Popen(["time", "--format=%M", *command], env=ENVIRONMENT,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as process:
        peak = 0
        while True:
            peak = max(peak, resident_bytes(list(descendants(process.pid))))
            with contextlib.suppress(subprocess.TimeoutExpired):
                _, errors = process.communicate(timeout=SAMPLE_SECONDS)
                break
    if process.returncode != 0:
        raise BenchError(f"{quoted(command)} exited with {process.returncode}")
    return max(peak, int(errors.split()[-1]) * 1024) / MEGABYTE
