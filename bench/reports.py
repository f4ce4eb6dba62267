"""Time and memory of report, annotate, diff, merge and convert, beside other tools."""

import argparse
from collections.abc import Callable

from bench.measure import CALLSCOPE, Command, fastest, timed
from bench.memory import peak_megabytes
from bench.report_inputs import (FOLDER, MEGABYTE, SCRIPT, converted, counted,
                                 large_callgrind_file, rank_files)
from bench.table import Table
from bench.workloads import cc1plus


def measure_growth(options: argparse.Namespace) -> None:
    table = Table("report on Callgrind files",
                  ["File", "MB", "s", "MB/s", "Peak MB", "--tree s", "--by line s", "Peak MB"])
    for megabytes in options.megabytes or [10, 100, 1000]:
        path = large_callgrind_file(megabytes)
        size = path.stat().st_size / MEGABYTE
        report: Command = [CALLSCOPE, "report", path]
        by_line = [*report, "--by", "line"]
        plain, tree, lines = fastest([report, [*report, "--tree"], by_line], options.repeats)
        table.add([path.name, f"{size:.0f}", f"{plain.seconds:.3f}", f"{size / plain.seconds:.0f}",
                   f"{peak_megabytes(report):.0f}", f"{tree.seconds:.3f}", f"{lines.seconds:.3f}",
                   f"{peak_megabytes(by_line):.0f}"])
        path.unlink()


def measure_peers(options: argparse.Namespace) -> None:
    large, small = large_callgrind_file(100), large_callgrind_file(10)
    python = counted("python", SCRIPT)
    other = counted("other", [*SCRIPT[:1], "-S", *SCRIPT[1:]])
    pprof, other_pprof = converted(python, "pprof"), converted(other, "pprof")
    lines, other_lines = converted(python, "cachegrind"), converted(other, "cachegrind")
    out = FOLDER / "out"
    go: Command = [timed(["go", "tool", "-n", "pprof"]).output.decode().strip(), "-symbolize=none"]
    jobs: list[tuple[str, Command, str, Command]] = [
        ("report, 100 MB Callgrind", ["report", large], "callgrind_annotate",
         ["callgrind_annotate", "--auto=no", large]),
        ("annotate, 10 MB Callgrind", ["annotate", small], "callgrind_annotate",
         ["callgrind_annotate", small]),
        ("report, pprof", ["report", pprof], "pprof", [*go, "-top", pprof]),
        ("convert, pprof to dot", ["convert", pprof, "--to", "dot"], "pprof", [*go, "-dot", pprof]),
        ("diff, pprof", ["diff", pprof, other_pprof], "pprof",
         [*go, "-top", "-diff_base", pprof, other_pprof]),
        ("diff, Cachegrind", ["diff", lines, other_lines], "cg_diff",
         ["cg_diff", lines, other_lines]),
        ("merge, 2 pprof", ["merge", pprof, other_pprof, "-o", out], "pprof",
         [*go, "-proto", "-output", out, pprof, other_pprof]),
        ("merge, 20 Cachegrind", ["merge", *[lines] * 20, "-o", out], "cg_merge",
         ["cg_merge", "-o", out, *[lines] * 20]),
    ]
    table = Table("Beside other tools",
                  [f"{'Job':25}", "s", "Peak MB", f"{'Other tool':>18}", "Its s", "Lead"])
    for name, arguments, tool, command in jobs:
        own = [CALLSCOPE, *arguments]
        repeats = 1 if large in command else options.repeats
        (ours,), (theirs,) = fastest([own], options.repeats), fastest([command], repeats)
        table.add([name, f"{ours.seconds:.3f}", f"{peak_megabytes(own):.0f}", tool,
                   f"{theirs.seconds:.3f}", f"{theirs.seconds / ours.seconds:.1f}x"])


def measure_compiler(options: argparse.Namespace) -> None:
    compiler = cc1plus(FOLDER, 1)
    profile = counted("cc1plus", compiler)
    jobs: dict[str, Command] = {"cc1plus itself": compiler}
    for command, *flags in (["report"], ["report", "--tree"], ["report", "--bottom-up"],
                            ["annotate"], ["convert", "--to", "callgrind"]):
        jobs[" ".join([command, *flags])] = [CALLSCOPE, command, profile, *flags]
    jobs["diff"] = [CALLSCOPE, "diff", profile, profile]
    table = Table(f"On callscope's profile of cc1plus, of {profile.stat().st_size // MEGABYTE} MB",
                  [f"{'Command':22}", "s", "Peak MB"])
    for name, run in zip(jobs, fastest(list(jobs.values()), options.repeats)):
        table.add([name, f"{run.seconds:.3f}", f"{peak_megabytes(jobs[name]):.0f}"])


def measure_ranks(options: argparse.Namespace) -> None:
    files, out = rank_files(1000), FOLDER / "out"
    counts = [100, 1000]
    merges: list[Command] = [[CALLSCOPE, "merge", *files[:count], "-o", out] for count in counts]
    runs = fastest(merges, options.repeats)
    table = Table("merge on the ranks of a job",
                  ["Ranks", "MB read", "s", "Against 100", "Peak MB", "kB written"])
    for count, merge, run in zip(counts, merges, runs):
        size = sum(path.stat().st_size for path in files[:count]) / MEGABYTE
        peak = peak_megabytes(merge)
        table.add([str(count), f"{size:.0f}", f"{run.seconds:.3f}",
                   f"{run.seconds / runs[0].seconds:.1f}x", f"{peak:.1f}",
                   str(out.stat().st_size // 1000)])


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "growth": measure_growth, "peers": measure_peers, "compiler": measure_compiler,
    "ranks": measure_ranks}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=PARTS, help="one table")
    parser.add_argument("--megabytes", type=int, action="append", help="a size for `growth`")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")


def run(options: argparse.Namespace) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else PARTS:
        PARTS[name](options)
