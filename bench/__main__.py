"""Runs one suite with its options, or every suite with its defaults."""

import argparse
import sys

from bench import count, count_scaling, reports, sample, simulate, stack, sweep, symbolize, view
from bench.measure import BenchError, describe_machine

# Each module has a one-line docstring, add_arguments(parser) and run(options).
SUITES = {
    "count": count,
    "count-scaling": count_scaling,
    "simulate": simulate,
    "sample": sample,
    "stack": stack,
    "symbolize": symbolize,
    "reports": reports,
    "sweep": sweep,
    "view": view,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    commands = parser.add_subparsers(dest="suite")
    for name, suite in SUITES.items():
        suite.add_arguments(commands.add_parser(name, help=suite.__doc__))
    chosen = parser.parse_args()
    print(describe_machine(), file=sys.stderr)
    try:
        for options in [chosen] if chosen.suite else [parser.parse_args([name]) for name in SUITES]:
            SUITES[options.suite].run(options)
    except BenchError as error:
        sys.exit(f"bench: {error}")


main()
