"""Time and peak memory of real programs: natively, under `callscope count` and under Callgrind."""

import argparse
from statistics import geometric_mean

from bench.measure import CALLSCOPE, WORK, BenchError, Command, Run, fastest, quoted, timed
from bench.memory import peak_megabytes
from bench.table import Table
from bench.workloads import GROUPS, WORKLOADS

# A run this short is mostly noise, so it is repeated more often.
SHORT_SECONDS, SHORT_REPEATS = 0.1, 20


def under_callscope(command: Command, flags: Command = ()) -> Command:
    return [CALLSCOPE, "count", "-q", "-o", WORK / "count.prof", *flags, "--", *command]


def under_callgrind(command: Command) -> Command:
    return ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={WORK / 'callgrind.out'}",
            *command]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD",
                        help=f"any of: {', '.join([*GROUPS, *WORKLOADS])}")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the work")
    parser.add_argument("--only", metavar="GLOB", help="count only below these functions")
    parser.add_argument("--no-callgrind", action="store_true", help="it is by far the slowest")
    parser.add_argument("--no-memory", action="store_true", help="saves one run of each")
    parser.add_argument("--print-command", action="store_true",
                        help="write the inputs, print each native command line and stop")


def chosen_names(words: list[str]) -> list[str]:
    names = [name for word in words for name in GROUPS.get(word, [word])]
    if unknown := set(names) - set(WORKLOADS):
        raise BenchError(f"no workload is called {', '.join(unknown)}")
    return names or list(WORKLOADS)


def time_side_by_side(commands: list[Command], repeats: int) -> list[Run]:
    """`commands` are the native one, callscope's and perhaps Callgrind's."""
    if timed(commands[0]).seconds < SHORT_SECONDS:
        return fastest(commands, max(repeats, SHORT_REPEATS))
    return fastest(commands[:2], repeats) + fastest(commands[2:], 1)


def measure(name: str, command: Command, options: argparse.Namespace, table: Table) -> list[float]:
    """Adds the workload's row, and gives each profiler's slowdown."""
    commands = [command, under_callscope(command, ["--only", options.only] if options.only else [])]
    if not options.no_callgrind:
        commands.append(under_callgrind(command))
    native, *profiled = runs = time_side_by_side(commands, options.repeats)
    for other, result in zip(commands[1:], profiled):
        if WORKLOADS[name].result(result.output) != WORKLOADS[name].result(native.output):
            raise BenchError(f"{quoted(other)} printed something else than the native run")
    slowdowns = [result.seconds / native.seconds for result in profiled]
    table.add([name, *(f"{result.seconds:.4f}" for result in runs),
               *(f"{slowdown:.2f}x" for slowdown in slowdowns),
               *("" if options.no_memory else f"{peak_megabytes(one):.0f}" for one in commands)])
    return slowdowns


def run(options: argparse.Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    commands = {name: WORKLOADS[name].prepare(WORK, options.scale)
                for name in chosen_names(options.workloads)}
    if options.print_command:
        print("\n".join(map(quoted, commands.values())))
        return
    ways = ["native", "callscope"] + ([] if options.no_callgrind else ["Callgrind"])
    table = Table("Counting, from command to written profile",
                  ["Workload", *(f"{way} s" for way in ways), *ways[1:],
                   *(f"{way} MB" for way in ways)])
    slowdowns = {name: measure(name, command, options, table) for name, command in commands.items()}
    blank = [""] * len(ways)
    for title, group in GROUPS.items():
        rows = [slowdowns[name] for name in group if name in slowdowns]
        if len(rows) == len(group):
            means = (f"{geometric_mean(column):.2f}x" for column in zip(*rows))
            table.add([f"Geomean, {title}", *blank, *means, *blank])
