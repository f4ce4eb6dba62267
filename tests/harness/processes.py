"""Runs commands so that a hang fails one test and leaves no process behind."""

import contextlib
import os
import re
import select
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Only a guard against hangs: far above what any test needs on a loaded machine.
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Result:
    status: int  # As a shell gives it: 128+N for a death by signal N.
    stdout: str
    stderr: str


@contextlib.contextmanager
def started(command, **options):
    """Starts a command in a process group of its own, and kills that group on the way out."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [str(word) for word in command],
        start_new_session=True,
        encoding="utf-8",
        errors="surrogateescape",
        **(pipes | options),
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_until_readable(file):
    assert select.select([file], [], [], TIMEOUT_SECONDS)[0], "nothing came"


def read_line(process):
    """The one line that a started process has printed so far."""
    wait_until_readable(process.stdout)
    return process.stdout.readline()


def kilobytes(process, field):
    """A size from a running process's status, such as VmHWM."""
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def finish(process, input=None, timeout=TIMEOUT_SECONDS):
    stdout, stderr = process.communicate(input, timeout)
    status = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return Result(status, stdout or "", stderr or "")


def run(command, input=None, timeout=TIMEOUT_SECONDS, **options):
    """Runs a command to its end. `options` are those of subprocess.Popen."""
    with started(command, **options) as process:
        return finish(process, input, timeout)


def output_of(command, **options):
    """The standard output of a command that must succeed."""
    result = run(command, **options)
    assert result.status == 0, f"{command} exited with {result.status}:\n{result.stderr}"
    return result.stdout
