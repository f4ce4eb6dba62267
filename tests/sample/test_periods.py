"""`sample --every`, as a collector sees it."""

import gzip
import os
import re
import signal
import time
from itertools import pairwise

import pytest

from harness import processes
from harness.callscope import EXECUTABLE
from harness.samples import Samples
from harness.stacks import wait_until

TIME_NANOS, DURATION_NANOS = 9, 10


def take_varint(stream):
    number = 0
    for place, byte in enumerate(stream):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number
    return None


def span_of(path):
    """A pprof file's start and end, in nanoseconds since 1970."""
    stream, numbers = iter(gzip.decompress(path.read_bytes())), {}
    while (key := take_varint(stream)) is not None:
        numbers[key >> 3] = take_varint(stream)
        for _ in range(numbers[key >> 3] if key & 7 else 0):
            next(stream)
    return numbers[TIME_NANOS], numbers[TIME_NANOS] + numbers[DURATION_NANOS]


def periods_in(folder):
    count = len(os.listdir(folder))
    return [folder / f"out.{number}" for number in range(1, count)] + [folder / "out"]


@pytest.fixture
def spool(tmp_path):
    (tmp_path / "spool").mkdir()
    return tmp_path / "spool"


@pytest.fixture
def every(callscope, spool):
    """Starts a recording in short periods."""
    def start(*arguments, prefix=()):
        return processes.started([*prefix, EXECUTABLE, "sample", "-q", "--every", 0.02, "-o",
                                  spool / "out", *arguments], **callscope.options())
    return start


def test_each_sample_is_in_exactly_one_file(callscope, perf_events, build, every, spool):
    with every("-e", "faults:u", "-c", 1, build("sample/paced_faults.c")) as recorder:
        wait_until((spool / "out.6").exists)
        faults = int(processes.finish(recorder, "").stdout)
    files = periods_in(spool)
    counts = [Samples(callscope, path).cost("main;touch") for path in files]
    assert sum(counts) == faults and all(counts[1:6])
    top = processes.output_of(["go", "tool", "pprof", "-symbolize=none", "-top", *files],
                              **callscope.options())
    assert int(re.search(r"(?m)^ *(\d+) .* touch$", top)[1]) == faults
    assert "\nTime: " in top and "\nDuration: " in top


def test_periods_are_whole_and_leave_no_gap(sample_both_ways, callscope, every, spool):
    before = time.time_ns()
    with every("cat", prefix=sample_both_ways.prefix) as recorder:
        spans = []
        for path in (spool / f"out.{number}" for number in range(1, 6)):
            wait_until(path.exists)
            spans.append(span_of(path))
        assert processes.finish(recorder, "").status == 0
    spans += map(span_of, periods_in(spool)[5:])
    assert before < spans[0][0] and spans[-1][1] < time.time_ns()
    assert all(start < end == next_start for (start, end), (next_start, _) in pairwise(spans))
    assert Samples(callscope, spool / "out.5").report()["command"] == "cat"


def test_own_format_keeps_the_times(callscope, every, spool):
    with every("--format", "callscope", "cat") as recorder:
        wait_until((spool / "out.1").exists)
        assert processes.finish(recorder, "").status == 0
    files = periods_in(spool)[:2]
    for path in files:
        assert path.read_bytes()[8:17] == b"callscope"
        callscope.output("convert", path, "--to", "pprof", "-o", path)
    assert span_of(files[0])[1] == span_of(files[1])[0]


def test_memory_stays_level_while_processes_come_and_go(perf_events, every, spool):
    with every("sh", "-c", "while :; do /bin/true; done") as recorder:
        sizes = []
        for number in (60, 120):
            wait_until((spool / f"out.{number}").exists)
            sizes.append(processes.kilobytes(recorder, "RssAnon"))
        recorder.terminate()
        assert processes.finish(recorder).status == 128 + signal.SIGTERM
    assert sizes[1] - sizes[0] < 1000


def test_recording_outlasts_a_period_that_cannot_be_written(every, spool):
    (spool / "out.2").mkdir()
    with every("cat") as recorder:
        wait_until((spool / "out.3").exists)
        result = processes.finish(recorder, "")
    assert result.status == 125 and "out.2': Is a directory" in result.stderr
    assert span_of(spool / "out.3")[1] <= span_of(spool / "out")[0]


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_stream_cannot_be_numbered(callscope, output):
    result = callscope.run("sample", "--every", 1, "-o", output, "true")
    assert result.status == 125 and "--every needs a file to number" in result.stderr
