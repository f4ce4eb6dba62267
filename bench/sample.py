"""Cost, file size and whole stacks of `callscope sample` and perf."""

import argparse
import re
import resource
from dataclasses import dataclass

from bench.measure import CALLSCOPE, WORK, Command, timed
from bench.table import Table
from bench.workloads import CORE, PROGRAMS, tool

NAMES = ("cc1plus", "python3", "sqlite3")
# A stripped program's _start has no name.
ENTRY = re.compile(rb"(_start|_dl_start_user|[^;]+;__libc_start_main)\b")
PROFILE, PERF_DATA, USAGE = WORK / "sample.prof", WORK / "perf.data", WORK / "usage.txt"
PERF_RECORD = ["perf", "record", "-q", "--no-buildid-cache", "--call-graph", "dwarf"]


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    output: bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repeats", type=int, default=15, help="the fastest run counts")
    parser.add_argument("--scale", type=float, default=1)


def cpu_cost(command: Command) -> Cost:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    output = timed(command).output
    return Cost(used() - before, output)


def measured(command: Command) -> Command:
    """The same command, which leaves its own wall and CPU time in USAGE."""
    return ["bash", "-c", 'TIMEFORMAT="%3R %3U %3S"; { time "$@" >/dev/null 2>&1; } 2>"$0"', USAGE,
            *command]


def own_times() -> tuple[float, float]:
    wall, user, system = map(float, USAGE.read_text().split())
    return wall, user + system


def profiler_cost(recorder: Command, command: Command, reader: Command) -> Cost:
    """The CPU time of recording and reading, without that of the program."""
    recording = cpu_cost([*recorder, "--", *measured(command)]).cpu_seconds - own_times()[1]
    reading = cpu_cost(reader)
    return Cost(recording + reading.cpu_seconds, reading.output)


def share_at_entry(stacks: list[tuple[bytes, int]]) -> str:
    whole = sum(count for stack, count in stacks if ENTRY.match(stack))
    return f"{whole / sum(count for _, count in stacks):.2%}"


def folded_stacks(text: bytes) -> list[tuple[bytes, int]]:
    return [(line, int(line.rsplit(b" ", 1)[1])) for line in text.splitlines()]


def compare_with_perf(commands: dict[str, Command]) -> None:
    table = Table("From command to stacks at 4 kHz", [
        "Program", "callscope CPU s", "perf CPU s", "Lead", "callscope kB", "perf kB", "Smaller",
        "callscope CPU s on perf.data"])
    to_folded: Command = [CALLSCOPE, "convert", "-q", "--to", "folded"]
    for name, command in commands.items():
        timed([CALLSCOPE, "sample", "-o", PROFILE, "--", *command])  # Warms the symbol cache.
        ours = profiler_cost([CALLSCOPE, "sample", "-F", "4000", "-o", PROFILE], command,
                             [*to_folded, PROFILE])
        # Looking up inlined functions would slow perf down many times over.
        theirs = profiler_cost([*PERF_RECORD, "-F", "4000", "-o", PERF_DATA], command,
                               ["perf", "script", "--no-inline", "-i", PERF_DATA])
        small, large = PROFILE.stat().st_size, PERF_DATA.stat().st_size
        table.add([name, f"{ours.cpu_seconds:.2f}", f"{theirs.cpu_seconds:.2f}",
                   f"{theirs.cpu_seconds / ours.cpu_seconds:.1f}x", f"{small / 1000:,.0f}",
                   f"{large / 1000:,.0f}", f"{large / small:.0f}x",
                   f"{cpu_cost([*to_folded, PERF_DATA]).cpu_seconds:.2f}"])


def measure_defaults(commands: dict[str, Command], repeats: int) -> None:
    table = Table("With default settings",
                  ["Program", "Alone s", "Slowdown", "Stacks that reach the entry"])
    for name, command in commands.items():
        def wall_time(*recorder: str) -> float:
            timed([*recorder, *measured(command)])
            return own_times()[0]

        recorder = [str(CALLSCOPE), "sample", "-o", str(PROFILE), "--"]
        pairs = [(wall_time(), wall_time(*recorder)) for _ in range(repeats)]
        timed([*recorder, *command])
        stacks = folded_stacks(timed([CALLSCOPE, "convert", "--to", "folded", PROFILE]).output)
        alone, sampled = min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)
        table.add([name, f"{alone:.2f}", f"{sampled / alone - 1:.1%}", share_at_entry(stacks)])


def run(options: argparse.Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    commands = {name: CORE[name].prepare(WORK, options.scale) for name in NAMES}
    compare_with_perf(commands)
    tool(WORK, "gcc", "-O2", PROGRAMS / "deep_recursion.c", "-o", "deep_recursion")
    measure_defaults(commands | {"5,000 frames": [WORK / "deep_recursion"]}, options.repeats)
