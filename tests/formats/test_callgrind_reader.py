"""Callgrind and Cachegrind files of each producer, and broken ones."""

import gzip
import json
from pathlib import Path

import pytest

from harness import processes
from harness.rows import figures, pick

SAMPLES = Path(__file__).with_name("samples")
PARTS = (SAMPLES / "parts.out").read_text()


@pytest.mark.parametrize("sample, names", [
    ("xdebug", ["{main}", "greet", "php::strlen"]),
    ("ruby-prof", ["[global]::", "Object::greet", "String::size"]),
    ("pyprof2calltree", ["<module>", "greet", "<built-in method builtins.len>"]),
    ("yappi", ["main greet.py:1", "greet greet.py:3", "len builtins:0"]),
    ("parts", ["main", "greet", "strlen"])])
def test_each_producer_however_it_was_saved(read, sample, names):
    text = (SAMPLES / f"{sample}.out").read_bytes()
    report = read(text)
    assert figures(report) == dict(zip(names, [(50, 100, 0), (38, 50, 2), (12, 12, 2)]))
    for variant in (text.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + text, text.rstrip(),
                    b"\n" + text.replace(b"\n", b" \n\n"), gzip.compress(text),
                    gzip.compress(text[:90]) + gzip.compress(text[90:])):
        assert read(variant) == report


def test_parts_have_their_own_columns_and_threads(read):
    report = read(PARTS, "--by", "thread")
    assert pick(report["rows"], "pid", "tid", "self") == [(12, 1, 60), (12, 2, 40)]
    assert pick(report["events"], "name", "description", "total") == [
        ("Ir", "Instructions executed", 100), ("Dr", "Data reads", 3), ("Cost", "Rough cost", 130)]
    assert pick(read(PARTS, "--by", "line")["rows"], "file", "line", "self") == [
        ("/src/greet.c", 1, 50), ("/src/greet.c", 3, 38), ("", 0, 12)]


def test_xdebugs_appended_runs_and_freed_memory(read):
    run = "\n==== NEW PROFILING FILE ======\n" + (SAMPLES / "xdebug.out").read_text()
    report = read(run * 2)
    assert pick(report["events"], "total") == [(200,), (264,)]
    assert report["caveats"] == [
        "Negative costs count as 0. Those of Memory_(bytes) add up to -128."]


def test_pprofs_callees_lack_their_object_and_count(read):
    report = read("positions: instr line\nevents: cpu(ms)\nob=(1) /bin/a\nfl=a.go\nfn=(1) main\n"
                  "0x10 1 3\ncfl=b.go\ncfn=(2) work [1/2]\ncalls=0 -4096 7\n* * 20\n"
                  "ob=(2) /lib/b\nfl=b.go\nfn=(3) work\n+16 7 20\n")
    assert pick(report["rows"], "function", "object", "self", "inclusive") == [
        ("work", "/lib/b", 20, 20), ("main", "/bin/a", 3, 23)]
    assert report["events"][0]["accuracy"] == "sampled"


def test_totals_may_come_first_or_be_absent(read):
    for line in ("totals: 2", "summary: 7"):
        report = read(f"cmd: a\nevents: Ir\n{line}\nfn=a\n1 2\n")
        assert (report["total"], report["caveats"]) == (2, [])
    for start in ("cmd: a", "creator: xdebug 3.2.0"):
        assert read(f"{start}\nevents: Ir\nfn=a\n1 2\n")["caveats"][0].endswith("It may be cut.")


def calls(callee, count, cost):
    return f"cfn={callee}\ncalls={count} 0\n0 {cost}\n"


def test_recursion_is_counted_once(read):
    marked = read("events: Ir\nfn=main\n0 1\n" + calls("a", 1, 30)
                  + "fn=a\n0 10\n" + calls("b", 1, 20) + "fn=b\n0 5\n" + calls("a'2", 1, 15)
                  + "fn=a'2\n0 15\n" + calls("a'2", 4, 33))
    assert figures(marked) == {"main": (1, 31, 0), "a": (25, 30, 6), "b": (5, 20, 1)}
    assert marked["caveats"] == []
    unmarked = read("events: Ir\nfn=main\n0 70\n" + calls("a", 1, 30)
                    + "fn=a\n0 20\n" + calls("b", 3, 45) + calls("a", 1, 9)
                    + "fn=b\n0 10\n" + calls("a", 2, 35), "--cycles")
    assert figures(unmarked) == {"a": (20, 30, 4), "b": (10, 30, 3)}
    assert "2 functions that call one another are upper bounds" in unmarked["caveats"][0]


def valgrind(callscope, tool, *arguments):
    processes.output_of(["valgrind", f"--tool={tool}", f"--{tool}-out-file=out", *arguments],
                        **callscope.options())
    return lambda *flags: json.loads(callscope.output("report", "out", "--json", *flags))


def test_valgrinds_own_files_agree_with_count(callscope, build):
    program = build("calls/tangled_recursion.c", "-static")
    callscope.output("count", "-q", program)
    counted = figures(json.loads(callscope.output("report", "--json")))
    expected = {name: counted[name] for name in ("f0", "f1", "f2", "f3", "f4")}
    report = valgrind(callscope, "callgrind", "--dump-instr=yes", "--collect-jumps=yes",
                      "--combine-dumps=yes", "--dump-before=main", program)
    assert figures(report()).items() >= expected.items()
    report = valgrind(callscope, "cachegrind", "--cache-sim=yes", program)
    assert set(pick(report()["rows"], "function", "self")) >= {
        (name, self) for name, (self, _, _) in expected.items()}
    lines = (callscope.directory / "out").read_text().splitlines(keepends=True)
    (callscope.directory / "out").write_text("".join(lines[:-1]))
    assert "the 'summary:' line is missing" in callscope.run("report", "out").stderr


@pytest.mark.parametrize("content, message", [
    (PARTS[:PARTS.rindex("\nob=")], "line 49: the file is cut short: the 'totals:' line is miss"),
    (PARTS.replace("totals: 60 3\n", ""), "line 30: the file is cut short"),
    (PARTS.replace("0x1000 1 50 1\n", ""), "line 28: 'totals:' states 60 Ir, but the records add"),
    ("events: Ir\nfn=a\ncfn=b\ncalls=1 0\n", "line 4: the line of costs after a call"),
    ("events: Ir\nfn=a\ncfn=b\ncalls=1 0\nfn=b\n", "line 5: the line of costs after a call"),
    ("events: Ir\nfn=a\ncfn=b\ncalls=", "line 4: a number is missing"),
    ("events: Ir\nfn=a\n1 2\ncal", "line 4: 'cal' is no line of a Callgrind file"),
    ("events: Ir\nfn=a\n1 2\nfn=(1", "line 4: the id of a name has no ')'"),
    ("events: Ir\nfn=a\ncalls=1 0\n1 2", "line 3: 'calls=' has no 'cfn='"),
    ("events: Ir\nfn=(7)\n", "line 2: the name (7) was never defined"),
    ("events: Ir\nfn=a\n1 2 3\n", "line 3: it has more costs than the 1 event"),
    ("events: Ir\nfn=a\n1 1,200\n", "line 3: '1,200' is no whole number"),
    (f"events: Ir\nfn=a\n1 {2**64}\n", f"line 3: '{2**64}' is no whole number of at most 64"),
    (f"events: Ir\nfn=a\n1 {2**63}\n2 {2**63}\n", "line 4: a total does not fit in 64 bits"),
    ("events: Ir\nfn=a\njcnd=5/4 1\n1\n", "line 3: a jump is taken more often than it ran"),
    (PARTS.replace("\n", "\r")[19:], "line 1: it holds a carriage return"),
    ("events: Ir\ntotals: 9\nfn=a\n1 2\n", "line 4: 'totals:' states 9 Ir, but the records add"),
    ("cmd: a\nevents: Ir\nfn=a\n1 2\nsummary: 9", "line 5: 'summary:' states 9 Ir"),
    ("fn=a\n1 2\n", "line 2: a record comes before the 'events:' line"),
    ("# callgrind format\nversion: 2\n", "line 2: its format has version '2'"),
    ("events: Ir Ir\n", "line 1: the event 'Ir' is there twice"),
    ("events:" + "".join(f" e{n}" for n in range(257)), "line 1: it is past the limit of 256"),
], ids=range(22))
def test_malformed(refusal, content, message):
    assert refusal(content).startswith(f"'in', {message}")
