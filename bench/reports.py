"""How the time and memory of report and merge grow with their input."""

import argparse
from collections.abc import Callable

from bench.measure import CALLSCOPE, Command, fastest
from bench.memory import peak_megabytes
from bench.report_inputs import FOLDER, MEGABYTE, large_callgrind_file, rank_files
from bench.table import Table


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
    "growth": measure_growth, "ranks": measure_ranks}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", choices=PARTS, help="one table")
    parser.add_argument("--megabytes", type=int, action="append", help="a size for `growth`")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")


def run(options: argparse.Namespace) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else PARTS:
        PARTS[name](options)
