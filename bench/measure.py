"""Times commands. Their inputs and outputs live in build/bench/."""

import os
import re
import shlex
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CALLSCOPE = Path(os.environ.get("CALLSCOPE", ROOT / "build" / "callscope")).resolve()
WORK = ROOT / "build" / "bench"
# Fixed, so that the caller's locale, hash seed or interpreter shims change no result.
ENVIRONMENT = {
    "PATH": "/usr/bin:/bin:/usr/games",
    "LC_ALL": "C",
    "PYTHONHASHSEED": "0",
    "XDG_CACHE_HOME": str(WORK / "cache"),
}

Command = Sequence[str | Path]


class BenchError(Exception):
    """A run went wrong, so its time means nothing."""


@dataclass(frozen=True)
class Run:
    seconds: float
    output: bytes


def quoted(command: Command) -> str:
    return shlex.join(map(str, command))


def timed(command: Command) -> Run:
    """Wall time from start to exit of a command that must succeed."""
    start = time.perf_counter()
    process = subprocess.run(command, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                             capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        raise BenchError(f"{quoted(command)} exited with {process.returncode}:\n"
                         + process.stderr.decode(errors="replace"))
    return Run(seconds, process.stdout)


def fastest(commands: Sequence[Command], repeats: int) -> list[Run]:
    """The best run of each. They take turns, so that a busy spell hits all of them alike."""
    rounds = [[timed(command) for command in commands] for _ in range(repeats)]
    return [min(runs, key=attrgetter("seconds")) for runs in zip(*rounds)]


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} cores, "
            f"Linux {os.uname().release}, load {os.getloadavg()[0]:.1f}")
