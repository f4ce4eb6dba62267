"""Time, memory and answers of `callscope symbolize`, GNU addr2line and llvm-symbolizer."""

import argparse
from pathlib import Path

from bench.measure import CALLSCOPE, WORK, BenchError, Command, fastest, timed
from bench.memory import peak_megabytes
from bench.symbolize_agreement import KINDS, UNEXPLAINED, differences
from bench.symbolize_inputs import BINARIES, random_addresses
from bench.table import Table

TOOLS = ["callscope", "GNU", "LLVM"]
SINGLE_REPEATS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("binaries", nargs="*", metavar="BINARY",
                        help=f"a path, or any of: {', '.join(BINARIES)}")
    parser.add_argument("--addresses", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest run counts")
    parser.add_argument("--llvm", default="llvm-symbolizer", help="the one to compare with")
    parser.add_argument("--only-agreement", action="store_true", help="measure nothing")


def commands(binary: Path, llvm: str, *arguments: str) -> list[Command]:
    flags: Command = ["-f", "-i", "-e", binary, *arguments]
    return [[CALLSCOPE, "symbolize", *flags], ["addr2line", *flags],
            [llvm, "--output-style=GNU", "--no-demangle", *flags]]


def reading(addresses: list[str], tools: list[Command]) -> list[Command]:
    """The same commands, with the addresses on their standard input."""
    path = WORK / "addresses.txt"
    path.write_text("\n".join(addresses) + "\n")
    return [["sh", "-c", 'exec "$@" < "$0"', path, *tool] for tool in tools]


def measure_speed(inputs: dict[str, tuple[Path, list[str]]], options: argparse.Namespace) -> None:
    table = Table(f"Symbolizing {options.addresses:,} addresses, and one, with -f -i",
                  ["Binary", *(f"{tool} s" for tool in TOOLS), "Lead",
                   *(f"{tool} MB" for tool in TOOLS), *(f"{tool} ms for 1" for tool in TOOLS)])
    for name, (binary, addresses) in inputs.items():
        batches = reading(addresses, commands(binary, options.llvm))
        ours, *others = (result.seconds for result in fastest(batches, options.repeats))
        singles = fastest(commands(binary, options.llvm, addresses[0]), SINGLE_REPEATS)
        table.add([name, *(f"{seconds:.3f}" for seconds in (ours, *others)),
                   f"{min(others) / ours:.1f}x",
                   *(f"{peak_megabytes(batch):.0f}" for batch in batches),
                   *(f"{result.seconds * 1000:.1f}" for result in singles)])


def measure_agreement(inputs: dict[str, tuple[Path, list[str]]], llvm: str) -> None:
    table = Table(f"Answers compared with those of {llvm}", ["Binary", *KINDS])
    examples = []
    for name, (binary, addresses) in inputs.items():
        ours, _, theirs = reading(addresses, commands(binary, llvm, "-a"))
        kinds = differences(binary, timed(ours).output.decode(), timed(theirs).output.decode(),
                            addresses)
        table.add([name, *(f"{len(kinds[kind]):,}" for kind in KINDS)])
        if kinds[UNEXPLAINED]:
            examples.append(f"{binary}: {' '.join(kinds[UNEXPLAINED][:8])}")
    if examples:
        print("\nThe first unexplained addresses:", *examples, sep="\n")


def run(options: argparse.Namespace) -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    inputs = {}
    for name in options.binaries or BINARIES:
        binary = BINARIES[name]() if name in BINARIES else Path(name)
        if not binary.exists():
            raise BenchError(f"{binary} does not exist")
        inputs[Path(name).name] = binary, random_addresses(binary, options.addresses)
    if not options.only_agreement:
        measure_speed(inputs, options)
    measure_agreement(inputs, options.llvm)
