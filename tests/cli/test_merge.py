"""`callscope merge`."""

import json

import pytest

from harness.made_profile import MadeProfile, small_program
from harness.rows import figures, pick

PARSE = "Parser::parse(char const*)"
# One sample in 1,000 ns: 50 in parse, 30 of those in malloc, and 4 in walk.
SAMPLED = f"""desc: Calls: not counted, and written as 1
desc: Event: cpu sampled 1000 nanoseconds
positions: line
events: cpu
fn={PARSE}
1 20000
cfn=malloc
calls=1 0
1 30000
fn=malloc
0 30000
fn=walk(Node*)
1 4000
"""


@pytest.fixture
def merged(callscope, tmp_path):
    small_program().write(tmp_path / "counted")
    (tmp_path / "sampled").write_text(SAMPLED)

    def run(*arguments, by="function"):
        callscope.output("merge", *arguments, "-o", "callscope.prof")
        return json.loads(callscope.output("report", "--json", "--by", by))
    return run


def test_sums_any_formats(callscope, merged):
    callscope.output("convert", "counted", "--to", "callgrind", "-o", "edges")
    callscope.output("convert", "counted", "--to", "pprof", "-o", "stacks")
    assert figures(merged("stacks", "counted", "edges")) == {
        "walk(Node*)": (1320, 1470, 18), "malloc": (1050, 1050, 70), PARSE: (600, 1500, 4),
        "main": (30, 3000, 1)}


def test_processes_stay_apart_unless_asked(merged, tmp_path):
    MadeProfile("other").add_thread([("main", 7)], pid=200).write(tmp_path / "other")
    report = merged("counted", "other", "counted", by="process")
    assert pick(report["rows"], "pid", "self") == [(100, 2000), (200, 7)]
    assert report["command"] == "program --flag (and 1 other)"
    report = merged("counted", "other", "--sum-threads", by="thread")
    assert pick(report["rows"], "self") == [(1007,)]


def test_exact_and_sampled_give_time_per_call_and_speed(callscope, merged):
    rows = merged("counted", "sampled")["rows"]
    assert pick(rows, "function", "nanoseconds_per_call", "few_inclusive_samples",
                "instructions_per_nanosecond", "few_samples") == [
        ("walk(Node*)", pytest.approx(4000 / 9), True, 0.11, True),
        ("malloc", pytest.approx(30000 / 35), False, pytest.approx(350 / 30000), False),
        (PARSE, 25000, False, 0.01, True), ("main", None, True, None, True)]
    assert callscope.output("report", "-n", "2").splitlines()[-5:] == [
        "Self  Self%  Inclusive  Incl%  Calls     Time   Time/call   Ir/ns   Function  Object",
        " 440  44.0%        490  49.0%      9  4.00 us?     444 ns?   0.11?  walk      program",
        " 350  35.0%        350  35.0%     35  30.0 us      857 ns    0.01   malloc    libc.so.6",
        "... and 2 more functions with 210 self (21.0%). See more with -n N or --all.",
        "? marks a figure that rests on fewer than 25 samples."]
    rows = merged("sampled", "counted")["rows"]
    assert pick(rows, "function", "nanoseconds_per_call")[1] == (PARSE, 25000)
    assert "2 counted and 1 sampled runs" in merged("counted", "counted", "sampled")["caveats"][0]


@pytest.mark.parametrize("content, message", [
    (SAMPLED.replace("nanoseconds", "bytes"), "its cpu is in 'bytes', and that of an earlier"),
    (SAMPLED.replace("4000", str(2**64 - 60000)), "a total does not fit in 64 bits"),
    ("a;b", "'bad', line 1")], ids=["unit", "overflow", "malformed"])
def test_failure_keeps_the_earlier_output(callscope, merged, tmp_path, content, message):
    (tmp_path / "bad").write_text(content)
    (tmp_path / "out").write_text("earlier")
    result = callscope.run("merge", "sampled", "bad", "-o", "out")
    assert result.status == 1 and "'bad'" in result.stderr and message in result.stderr
    assert (tmp_path / "out").read_text() == "earlier"
