"""The jobs of the sweep: callscope's command for each, and those that do the same."""

import contextlib
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench import stack, symbolize
from bench.measure import CALLSCOPE, ENVIRONMENT, BenchError, Command, quoted, timed
from bench.report_inputs import FOLDER
from bench.sample import PERF_RECORD, measured, own_times
from bench.sweep_inputs import Inputs
from bench.symbolize_inputs import random_addresses

OUT = FOLDER / "out"


def seconds_of(command: Command) -> float:
    return timed(command).seconds


@dataclass(frozen=True)
class Contest:
    arguments: Command
    peers: list[Command]
    measure: Callable[[Command], float] = seconds_of


@dataclass(frozen=True)
class Job:
    name: str
    peer: str
    prepare: Callable[[Inputs], contextlib.AbstractContextManager[Contest]]


@cache
def pprof() -> Command:
    """Without the `go` command in front, which would add its own start."""
    path = timed(["go", "tool", "-n", "pprof"]).output.decode().strip()
    return [path, "-symbolize=none", "-output=/dev/null"]


def reader(file: str, title: str, ours: str, theirs: str = "") -> Job:
    """In the two command lines, FILE stands for that file of the inputs."""
    def words(line: str, path: Path) -> Command:
        known: dict[str, Command] = {"FILE": [path], "FILEx20": [path] * 20, "OUT": [OUT]}
        first, *rest = shlex.split(line)
        return [*(pprof() if first == "pprof" else [first]),
                *(part for word in rest for part in known.get(word, [word]))]

    def prepare(inputs: Inputs) -> contextlib.AbstractContextManager[Contest]:
        path = getattr(inputs, file)
        return contextlib.nullcontext(
            Contest(words(ours, path), [words(theirs, path)] if theirs else []))

    peer = theirs.split()[:2 if theirs.startswith(("perf", "pprof")) else 1]
    return Job(f"{title}: {ours.split(' FILE')[0]}", " ".join(peer), prepare)


def readers(file: str, title: str, peers: dict[str, str]) -> list[Job]:
    return [reader(file, title, ours, theirs) for ours, theirs in peers.items()]


def to(output_format: str) -> str:
    return f"convert --to {output_format} FILE -o /dev/null"


@contextlib.contextmanager
def sample(inputs: Inputs) -> Iterator[Contest]:
    def beyond_the_program(command: Command) -> float:
        return seconds_of([*command, "--", *measured(inputs.sampled_command)]) - own_times()[0]

    yield Contest(["sample", "-F", "4000", "-o", OUT], [[*PERF_RECORD, "-F", "4000", "-o", OUT]],
                  beyond_the_program)


def first_table_delay(command: Command) -> float:
    """Until the busy function shows, less the second for which both tools collect."""
    start = time.perf_counter()
    with subprocess.Popen(["timeout", "60", "stdbuf", "-oL", *command], env=ENVIRONMENT,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        is_shown = any(b"clock_gettime" in line or b"descend" in line for line in process.stdout)
        seconds = time.perf_counter() - start
        process.terminate()
    if not is_shown:
        raise BenchError(f"{quoted(command)} never showed the busy function")
    return seconds - 1


@contextlib.contextmanager
def top(inputs: Inputs) -> Iterator[Contest]:
    with stack.many_threads(inputs.threads) as process:
        target = ["-p", str(process.pid)]
        yield Contest(["top", *target], [["perf", "top", "--stdio", "-d", "1", *target]],
                      first_table_delay)


@contextlib.contextmanager
def process_stacks(inputs: Inputs) -> Iterator[Contest]:
    with stack.many_threads(inputs.threads) as process:
        yield Contest(["stack", "-p", str(process.pid)], [["eu-stack", "-p", str(process.pid)]])


@contextlib.contextmanager
def core_stacks(inputs: Inputs) -> Iterator[Contest]:
    with stack.many_threads(inputs.threads) as process:
        core = stack.core_of(process.pid)
    yield Contest(["stack", "--core", core], [["eu-stack", "--core", core]])


@contextlib.contextmanager
def addresses(inputs: Inputs) -> Iterator[Contest]:
    asked = random_addresses(inputs.binary, inputs.addresses)
    ours, *peers = symbolize.commands(inputs.binary, "llvm-symbolizer")
    (start,) = symbolize.reading(asked, [[]])

    def measure(command: Command) -> float:
        # A shell that redirects the input would take a fair part of the time for one address.
        return seconds_of([*start, *command] if len(asked) > 1 else [*command, *asked])

    yield Contest(ours[1:], peers, measure)


@contextlib.contextmanager
def waiting(recorder: Command, inputs: Inputs) -> Iterator[str]:
    """The id of a recorded program that has done its work and waits for input."""
    with subprocess.Popen([*recorder, *inputs.waiting_command], env=ENVIRONMENT, bufsize=0,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        yield str(process.pid)


def control(action: str, flag: str) -> Job:
    @contextlib.contextmanager
    def prepare(inputs: Inputs) -> Iterator[Contest]:
        callgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={OUT}.callgrind"]
        with (waiting([CALLSCOPE, "count", "-q", "-o", OUT, "--"], inputs) as ours,
              waiting(callgrind, inputs) as theirs):
            yield Contest(["control", action, ours], [["callgrind_control", flag, theirs]],
                          first_time_only() if action == "dump" else seconds_of)

    return Job(f"control {action}", "callgrind_control", prepare)


def first_time_only() -> Callable[[Command], float]:
    """A dump zeroes the counts, so a second one would have nothing to write."""
    seconds: dict[str, float] = {}

    def measure(command: Command) -> float:
        if quoted(command) not in seconds:
            seconds[quoted(command)] = seconds_of(command)
        return seconds[quoted(command)]

    return measure


FORMATS = ["callgrind", "cachegrind", "folded", "pprof", "firefox", "dot", "gmon", "callscope"]
REPORT_FLAGS = ["--tree", "--bottom-up", "--by line", "--json"]
PERF_REPORT = "perf report -i FILE --stdio --no-inline"
JOBS = [
    Job("sample", "perf record", sample),
    Job("top", "perf top", top),
    Job("stack -p", "eu-stack", process_stacks),
    Job("stack --core", "eu-stack", core_stacks),
    Job("symbolize", "addr2line, llvm-symbolizer", addresses),
    control("status", "--stat"),
    control("dump", "--dump"),
    *readers("callgrind", "Callgrind", {
        "report FILE": "callgrind_annotate --auto=no FILE",
        "annotate FILE": "callgrind_annotate FILE",
        "callgrind_annotate FILE": "callgrind_annotate FILE"}),
    *readers("cachegrind", "Cachegrind", {
        "report FILE": "cg_annotate --auto=no FILE",
        "diff FILE FILE": "cg_diff FILE FILE",
        "merge FILEx20 -o OUT": "cg_merge -o OUT FILEx20"}),
    *readers("pprof", "pprof", {
        "report FILE": "pprof -top FILE",
        "report --by line FILE": "pprof -top -lines FILE",
        "report --callers * --all FILE": "pprof -peek . FILE",
        "diff FILE FILE": "pprof -diff_base FILE -top FILE",
        "merge FILE FILE -o OUT": "pprof -proto FILE FILE",
        to("callgrind"): "pprof -callgrind FILE",
        to("folded"): "pprof -traces FILE",
        to("pprof"): "pprof -proto FILE",
        to("dot"): "pprof -dot FILE"}),
    *readers("perf_data", "perf.data", {
        "report FILE": f"{PERF_REPORT} --no-children -g none",
        "report --inclusive FILE": f"{PERF_REPORT} -g none",
        "report --tree FILE": PERF_REPORT,
        "diff FILE FILE": "perf diff FILE FILE",
        to("folded"): "perf script -i FILE --no-inline",
        to("firefox"): "perf script -i FILE --no-inline"}),
    *readers("own", "Own", dict.fromkeys([
        "report FILE", *(f"report {flag} FILE" for flag in REPORT_FLAGS),
        "annotate FILE", "diff FILE FILE", "merge FILE FILE -o OUT", *map(to, FORMATS)], "")),
]
