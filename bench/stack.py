"""Time, pause and frames of `callscope stack` and eu-stack."""

import argparse
import contextlib
import statistics
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.measure import CALLSCOPE, WORK, Command, fastest, timed
from bench.stack_agreement import KINDS, PEERS, compare
from bench.table import Table
from bench.workloads import CORE, PROGRAMS, tool

TOOLS: list[Command] = [[CALLSCOPE, "stack"], ["eu-stack"]]
BUILDS: dict[str, list[str]] = {"": [], ", frame pointers": ["-fno-omit-frame-pointer"]}
REPEATS = 21


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, default=200)
    parser.add_argument("--moments", type=int, default=100,
                        help="stops of each program for each peer, to compare frames")


def add_row(table: Table, name: str, arguments: Command,
            longest_gap: Callable[[], int] | None = None) -> None:
    commands: list[Command] = [[*command, *arguments] for command in TOOLS]
    ours, theirs = (result.seconds * 1000 for result in fastest(commands, REPEATS))

    def pause_under(command: Command) -> str:
        if longest_gap is None:
            return ""
        gaps = [(longest_gap(), timed(command), longest_gap())[2] for _ in range(REPEATS)]
        return f"{statistics.median(gaps):.0f}"

    table.add([name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x",
               *(pause_under(command) for command in commands)])


@contextlib.contextmanager
def many_threads(threads: int, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
    """The program, once all its threads have started."""
    program = WORK / "many_threads"
    tool(WORK, "gcc", "-O2", "-g", "-pthread", *flags, PROGRAMS / "many_threads.c", "-o", program)
    with subprocess.Popen([program, str(threads)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=0) as process:
        longest_gap_of(process)
        yield process


def longest_gap_of(process: subprocess.Popen[bytes]) -> int:
    assert process.stdin and process.stdout
    process.stdin.write(b"\n")
    return int(process.stdout.readline())


def core_of(pid: int) -> Path:
    core = WORK / "many_threads.core"
    timed(["gdb", "-batch", "-nx", "-readnever", "-p", str(pid), "-ex", f"gcore {core}"])
    return core


def measure_speed(table: Table, build: str, threads: int) -> None:
    with many_threads(threads, *BUILDS[build]) as process:
        add_row(table, f"Process{build}", ["-p", str(process.pid)], lambda: longest_gap_of(process))
        core = core_of(process.pid)
    add_row(table, f"Core{build}", ["--core", core])
    add_row(table, f"Core{build}, -i -s", ["--core", core, "-i", "-s"])


def run(options: argparse.Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    table = Table(f"Stacks of {options.threads} threads",
                  ["Input".ljust(27), "callscope ms", "eu-stack ms", "Lead", "callscope pause µs",
                   "eu-stack pause µs"])
    for build in BUILDS:
        measure_speed(table, build, options.threads)
    table = Table("Frames at random moments", ["Program and peer ", *KINDS])
    for name in ("python3", "sqlite3", "cc1plus"):
        for peer in PEERS:
            kinds = compare(CORE[name].prepare(WORK, 1), peer, options.moments)
            table.add([f"{name}, {peer}", *(str(kinds[kind]) for kind in KINDS)])
