"""`callscope valgrind` beside Callgrind with both simulators, and Cachegrind with neither."""

import argparse
import re
from pathlib import Path
from statistics import geometric_mean

from bench.count import chosen_names
from bench.measure import CALLSCOPE, WORK, Command, fastest
from bench.table import Table
from bench.workloads import WORKLOADS

CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
FLAGS = {
    "callgrind": ["--cache-sim=yes", "--branch-sim=yes", *CACHES],
    "cachegrind": ["--cache-sim=no", "--branch-sim=no"],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workloads", nargs="*", default=["core"], metavar="WORKLOAD")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the work")
    parser.add_argument("--tool", choices=list(FLAGS), help="compare with only this one")


def totals_in(path: Path) -> dict[str, int]:
    text = path.read_text(errors="replace")
    events, = re.findall(r"^events: (.*)", text, re.MULTILINE)
    totals = re.findall(r"^(?:totals|summary): (.*)", text, re.MULTILINE)[-1]
    return dict(zip(events.split(), map(int, totals.split())))


def compare(tool: str, commands: dict[str, Command]) -> None:
    times = Table(f"In place of {tool} {' '.join(FLAGS[tool][:2])}",
                  ["Workload", "native s", "callscope s", "Valgrind s", "times as fast"])
    ours, theirs = WORK / "ours.out", WORK / "theirs.out"
    speedups, differences = [], {}
    for name, command in commands.items():
        flags = ["valgrind", "-q", f"--tool={tool}", *FLAGS[tool]]
        native, counted = fastest(
            [command, [CALLSCOPE, *flags, f"--{tool}-out-file={ours}", *command]], 2)
        peer, = fastest([[*peer_flags(flags), f"--{tool}-out-file={theirs}", *command]], 1)
        speedups.append(peer.seconds / counted.seconds)
        times.add([name, *(f"{run.seconds:.2f}" for run in (native, counted, peer)),
                   f"{speedups[-1]:.1f}"])
        expected = totals_in(theirs)
        differences[name] = {event: f"{100 * (total / max(expected[event], 1) - 1):+.1f}%"
                             for event, total in totals_in(ours).items()}
    times.add(["Geomean", "", "", "", f"{geometric_mean(speedups):.1f}"])
    table = Table(f"Totals against {tool}'s", ["Workload", *next(iter(differences.values()))])
    for name, row in differences.items():
        table.add([name, *row.values()])


def peer_flags(flags: list[str]) -> list[str]:
    """Before 3.21, Cachegrind refuses to run without a simulator. The branch one is the cheaper."""
    version = fastest([["valgrind", "--version"]], 1)[0].output
    if tuple(map(int, re.findall(rb"\d+", version)[:2])) >= (3, 21):
        return flags
    return [flag.replace("--branch-sim=no", "--branch-sim=yes") for flag in flags]


def run(options: argparse.Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    commands = {name: WORKLOADS[name].prepare(WORK, options.scale)
                for name in chosen_names(options.workloads)}
    for tool in [options.tool] if options.tool else FLAGS:
        compare(tool, commands)
