"""Each command and output format on a tiny and a huge input, beside its fastest peer."""

import argparse
import re
import time
from collections.abc import Callable

from bench.measure import CALLSCOPE, Command
from bench.report_inputs import FOLDER
from bench.sweep_inputs import SIZES
from bench.sweep_jobs import JOBS, Contest
from bench.table import Table

# Each tool is run again and again for this long, so a slow one runs once.
PATIENCE_SECONDS = 2
MOST_RUNS = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pattern", nargs="?", default="", help="only jobs whose names match it")
    parser.add_argument("--no-peers", action="store_true", help="time only callscope")


def best_times(commands: list[Command], measure: Callable[[Command], float]) -> list[float]:
    """They take turns, so that a busy spell hits all of them alike."""
    times: list[list[float]] = [[] for _ in commands]
    spent = [0.0] * len(commands)
    for _ in range(MOST_RUNS):
        for index, command in enumerate(commands):
            if spent[index] < PATIENCE_SECONDS:
                start = time.perf_counter()
                times[index].append(measure(command))
                spent[index] += time.perf_counter() - start
    return [min(seconds) for seconds in times]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f}"


def cells_of(contest: Contest, with_peers: bool) -> list[str]:
    peers = contest.peers if with_peers else []
    ours, *theirs = best_times([[CALLSCOPE, *contest.arguments], *peers], contest.measure)
    if not theirs:
        return [milliseconds(ours), "", ""]
    return [milliseconds(ours), milliseconds(min(theirs)), f"{min(theirs) / ours:,.1f}x"]


def run(options: argparse.Namespace) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    headings = [text for size in SIZES for text in (f"{size.name} ms", "Peer ms", "Lead")]
    table = Table("Beside the fastest peer", [f"{'Job':36}", f"{'Peer':>26}", *headings])
    for job in JOBS:
        if not re.search(options.pattern, job.name):
            continue
        cells = []
        for size in SIZES:
            with job.prepare(size) as contest:
                cells += cells_of(contest, not options.no_peers)
        table.add([job.name, job.peer, *cells])
