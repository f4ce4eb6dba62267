"""Programs at rest, their cores, and what `callscope stack` says of them."""

import contextlib
import json
import os
import resource
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import processes
from harness.callscope import EXECUTABLE

NO_TABLES = ("-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables",
             "-g0")
NOBODY = 65534
I386_ROOT = "/usr/i686-linux-gnu"


@dataclass(frozen=True)
class Target:
    compiler: str
    emulator: str
    root: str = "/"
    flags: tuple = ()

    def build(self, build, source, *flags):
        own = () if "-static" in flags else self.flags
        return build(source, *own, *flags, compiler=self.compiler)


TARGETS = {
    "x86-64": Target("gcc", "qemu-x86_64"),
    "i386": Target("i686-linux-gnu-gcc", "qemu-i386", flags=(
        f"-Wl,--dynamic-linker={I386_ROOT}/lib/ld-linux.so.2,-rpath={I386_ROOT}/lib",)),
    "AArch64": Target("aarch64-linux-gnu-gcc", "qemu-aarch64", root="/usr/aarch64-linux-gnu"),
}


def wait_until(condition):
    deadline = time.monotonic() + processes.TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never came to that"
        time.sleep(0.002)


def thread_states(pid):
    return "".join(path.read_text().rsplit(") ", 1)[1][0]
                   for path in Path(f"/proc/{pid}/task").glob("*/stat"))


@contextlib.contextmanager
def resting(*command, busy=False, **options):
    """Starts a program, and waits until it has said so and, unless it is busy, sleeps."""
    with processes.started(command, **options) as process:
        assert processes.read_line(process) == "ready\n"
        wait_until(lambda: busy or "R" not in thread_states(process.pid))
        yield process


def allow_cores():
    resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)


def dumped_core(folder, *command, pattern="*core*"):
    if resource.getrlimit(resource.RLIMIT_CORE)[1] == 0:
        pytest.skip("cores are forbidden")
    assert processes.run(command, cwd=folder, preexec_fn=allow_cores).status > 128
    return next(folder.glob(pattern))


def kernel_core(folder, *command):
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    if not pattern.startswith("core") or "/" in pattern:
        pytest.skip("this system keeps its cores elsewhere")
    return dumped_core(folder, *command)


def qemu_core(folder, target, *command):
    return dumped_core(folder, target.emulator, "-L", target.root, "-s", "1M", *command,
                       pattern="qemu_*.core")


@contextlib.contextmanager
def ordinary_user(*files):
    """A folder with copies of callscope and `files`, and options to run without privileges."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        for path in (EXECUTABLE, *files):
            shutil.copy(path, name)
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        yield Path(name), {"cwd": name, "env": {"PATH": "/usr/bin:/bin"}} | user


class Stacks:
    """The result of `callscope stack --json`."""

    def __init__(self, result):
        assert result.status in (0, 1), result.stderr
        self.status = result.status
        self.document = json.loads(result.stdout)
        self.threads = self.document["threads"]
        self.first = self.threads[0]

    def names(self, first="rest", last="main", thread=None):
        """The functions from `first` out to `last`, or to the end if it is None."""
        names = [frame["function"] for frame in (thread or self.first)["frames"]]
        assert first in names and (last is None or last in names), (names, self.first["reason"])
        return names[names.index(first):None if last is None else names.index(last) + 1]

    def frame(self, function):
        return next(frame for frame in self.first["frames"] if frame["function"] == function)
