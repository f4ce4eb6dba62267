"""How `callscope count` scales with threads and with the length of a run."""

import argparse

from bench.count import under_callscope
from bench.measure import WORK, Command, fastest
from bench.memory import peak_megabytes
from bench.table import Table
from bench.workloads import CORE, PROGRAMS, tool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")


def compare(title: str, small: Command, large: Command, repeats: int) -> None:
    table = Table(title, ["Run", "first s", "second s", "time ratio", "first MB", "second MB"])
    for name, commands in (("native", [small, large]),
                           ("callscope", [under_callscope(small), under_callscope(large)])):
        first, second = (result.seconds for result in fastest(commands, repeats))
        table.add([name, f"{first:.2f}", f"{second:.2f}", f"{second / first:.2f}",
                   *(f"{peak_megabytes(command):.0f}" for command in commands)])


def run(options: argparse.Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    tool(WORK, "gcc", "-O2", "-pthread", PROGRAMS / "busy_threads.c", "-o", "busy_threads")
    compare("One busy thread, then two", [WORK / "busy_threads", "1"],
            [WORK / "busy_threads", "2"], options.repeats)
    python = CORE["python3"].prepare
    compare("python3, then ten times the work", python(WORK, 1), python(WORK, 10), options.repeats)
