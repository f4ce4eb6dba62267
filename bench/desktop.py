"""A virtual desktop, on which a program is timed by the pixels that it draws."""

import mmap
import operator
import os
import signal
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bench.measure import ENVIRONMENT, BenchError, Command, quoted

WIDTH, HEIGHT = 1600, 1000
PIXEL_BYTES = 4
ROW_STEP = 13  # Close enough to cross most lines of text.
STILL_SECONDS = 2.5
CLOSING_SECONDS = 0.5  # For the window of the last command to go.
PATIENCE_SECONDS = 120
UNFINISHED_SHARE = 0.01  # Room for a blinking caret, a status message or a tab's title.


@contextmanager
def running(command: Command, environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    """Ends the command afterwards, with all that stayed in its process group."""
    with subprocess.Popen(command, env=environment, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, process_group=0) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def are_alike(left: bytes, right: bytes) -> bool:
    if left == right:
        return True
    differing = sum(map(operator.ne, memoryview(left).cast("I"), memoryview(right).cast("I")))
    return bool(differing * PIXEL_BYTES < UNFINISHED_SHARE * len(left))


@dataclass(frozen=True)
class Desktop:
    environment: dict[str, str]
    screen: mmap.mmap  # In the format of xwd.

    def glance(self) -> bytes:
        """Only some rows, so that watching takes next to nothing from the program."""
        header_bytes, = struct.unpack_from(">I", self.screen, 0)
        colour_count, = struct.unpack_from(">I", self.screen, 76)
        first, row = header_bytes + 12 * colour_count, WIDTH * PIXEL_BYTES
        return b"".join(self.screen[start:start + row]
                        for start in range(first, first + HEIGHT * row, ROW_STEP * row))

    def watch(self, start: float, before: bytes) -> float | None:
        """Waits until the screen is still. Returns when it first looked so, if it changed."""
        pictures = [(start, before)]
        while (now := time.perf_counter()) < start + PATIENCE_SECONDS:
            if (picture := self.glance()) != pictures[-1][1]:
                pictures.append((time.perf_counter(), picture))
            elif len(pictures) > 1 and now > pictures[-1][0] + STILL_SECONDS:
                first = next(when for when, each in pictures if are_alike(each, picture))
                return first - start or None
            time.sleep(0.005)
        return None

    @contextmanager
    def drawn(self, command: Command) -> Iterator[float]:
        """Gives the seconds from starting the command until the screen has its final look."""
        time.sleep(CLOSING_SECONDS)
        before, start = self.glance(), time.perf_counter()
        with running(command, self.environment):
            seconds = self.watch(start, before)
            if seconds is None:
                raise BenchError(f"{quoted(command)} drew no still picture")
            yield seconds


@contextmanager
def desktop(home: Path) -> Iterator[Desktop]:
    own_bus = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        server_command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir",
                          folder, "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
        with running(server_command, ENVIRONMENT) as server, running(own_bus, ENVIRONMENT) as bus:
            assert server.stdout and bus.stdout
            environment = ENVIRONMENT | {
                "DISPLAY": f":{server.stdout.readline().strip()}", "HOME": str(home),
                "DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip()}
            with open(f"{folder}/Xvfb_screen0", "rb") as file:
                yield Desktop(environment, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
