"""A tiny and a huge run, each as the files that callscope and its peers read."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.measure import Command, timed
from bench.report_inputs import FOLDER, converted, counted
from bench.symbolize_inputs import LIBRARIES
from bench.workloads import PROGRAMS

RUSTC: Command = ["rustc", "--test", "--out-dir", FOLDER, PROGRAMS / "inventory.rs"]


@dataclass(frozen=True)
class Inputs:
    """Each file is made when a job first asks for it."""

    name: str
    counted_command: Command
    sampled_command: Command
    sampled_runs: int  # For perf.data.
    waiting_command: Command  # Prints a line when its work is done, and then reads its input.
    threads: int
    binary: Path
    addresses: int

    @cached_property
    def own(self) -> Path:
        return counted(self.name, self.counted_command)

    @cached_property
    def callgrind(self) -> Path:
        return converted(self.own, "callgrind")

    @cached_property
    def cachegrind(self) -> Path:
        return converted(self.own, "cachegrind")

    @cached_property
    def pprof(self) -> Path:
        """Of the samples, since pprof takes over a minute for each job on the counts."""
        return converted(self.perf_data, "pprof")

    @cached_property
    def perf_data(self) -> Path:
        path = FOLDER / f"{self.name}.data"
        if not path.exists():
            timed(["perf", "record", "-q", "--no-buildid-cache", "-g", "-F", "10000", "-o", path,
                   "--", "bash", "-c", f'for _ in {{1..{self.sampled_runs}}}; do "$@"; done',
                   "bash", *self.sampled_command])
        return path


DATE: Command = ["date", "-u", "-d", "@0"]
SIZES = [
    Inputs("tiny", DATE, DATE, sampled_runs=1, waiting_command=["sh", "-c", "echo; read line"],
           threads=2, binary=LIBRARIES / "libm.so.6", addresses=1),
    Inputs("huge", [*RUSTC, "--emit=metadata"], [*RUSTC, "-O"], sampled_runs=10,
           waiting_command=["gdb", "-q", "-nx", "-ex", "python print('ready', flush=True)"],
           threads=1000, binary=LIBRARIES / "libtsan.so.2", addresses=100_000),
]
