"""`callscope annotate` on programs whose every count is known."""

import json
import os
import shutil

import pytest

from harness import processes
from harness.compiler import PROGRAMS
from harness.rows import pick

SOURCES = PROGRAMS / "annotate"


def line_of(mark, file="loops.c"):
    lines = (SOURCES / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"@{mark}"))


@pytest.fixture
def annotate(callscope):
    def run(*arguments):
        [function] = json.loads(callscope.output("annotate", "--json", *arguments))["functions"]
        return function
    return run


def loops_of(function):
    return pick(function["loops"], "depth", "entries", "trips")


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-Os"], ["-O2", "-Wl,-z,now"]])
def test_loops(callscope, build, annotate, flags):
    callscope.output("count", "-q", build("annotate/loops.c", *flags))
    grid = annotate("grid")
    assert loops_of(grid) == [(0, 2, 8), (1, 8, 56)]
    assert pick(grid["loops"], "line") == [(line_of("rows"),), (line_of("columns"),)]
    assert loops_of(annotate("draw")) == [(0, 2, 13)]


def test_loops_that_compilers_seldom_make(callscope, build, annotate):
    program = build("annotate/odd_loops.S", "-nostdlib", "-static")
    callscope.output("count", "-q", program)
    processes.output_of(["valgrind", "--tool=callgrind", "--callgrind-out-file=out",
                         "--dump-instr=yes", "--collect-jumps=yes", program], **callscope.options())
    for path in ("callscope.prof", "out"):
        assert loops_of(annotate(path, "starts_with_rep")) == [(0, 2, 6)]
        assert loops_of(annotate(path, "two_entries")) == [(0, 3, 12)]
        assert loops_of(annotate(path, "jumps_back_once")) == []
        assert loops_of(annotate(path, "after_return")) == [(0, 1, 4)]


def test_source_has_costs_calls_jumps_and_inlined_code(callscope, build, annotate):
    callscope.output("count", "-q", build("annotate/loops.c", "-O0"))
    grid = annotate("grid")
    own, header = grid["listings"]
    assert (own["file"], header["file"]) == (str(SOURCES / "loops.c"), str(SOURCES / "scale.h"))
    assert sum(row["self"] for row in own["rows"] + header["rows"]) == grid["self"]
    rows = {row["line"]: row for row in own["rows"]}
    assert pick(rows[line_of("scale")]["inlined"], "function", "inclusive") == [
        ("scale", header["self"])]
    assert pick(rows[line_of("columns")]["jumps"], "line", "taken", "not_taken") == [
        (line_of("scale"), 56, 8)]
    [ran] = (row for row in header["rows"] if row["self"])
    assert (ran["line"], ran["text"][-8:]) == (line_of("inlined", "scale.h"), "@inlined")
    draw = callscope.output("annotate", "draw", "-C0")
    text = [" ".join(line.split()) for line in draw.splitlines()]
    assert "↳ loop 1: 2 entries, 13 trips" in text
    assert f"↳ jumped 11 of 13 times to line {line_of('rand')}" in text
    assert any(line.endswith(" ↳ 13 calls of rand") for line in text)
    assert not any("do {" in line for line in text)


def test_assembly_shows_what_did_not_run_too(callscope, build, annotate):
    callscope.output("count", "-q", build("annotate/odd_loops.S", "-nostdlib", "-static"))
    [listing] = annotate("jumps_back_once", "--asm")["listings"]
    assert [(row["text"].split()[0], row["self"]) for row in listing["rows"]] == [
        ("jmp", 1), ("mov", 1), ("ret", 1), ("ud2", 0), ("jmp", 1)]
    assert listing["rows"][1]["text"] == "mov $0x2a, %eax"
    assert pick(listing["rows"][4]["jumps"], "address", "taken") == [
        (listing["rows"][1]["address"], 1)]
    assert "  mov eax, 0x2a\n" in callscope.output("annotate", "jumps_back_once", "--intel")


def test_sampled_call_stands_at_its_instruction(callscope, build, annotate, tmp_path):
    program = build("annotate/loops.c", "-O0")
    callscope.output("count", "-q", "-o", "counted", program)
    rows = annotate("counted", "draw", "--asm")["listings"][0]["rows"]
    [call] = (row for row in rows if ("rand",) in pick(row["calls"], "function"))
    (tmp_path / "sampled").write_text(
        "desc: Calls: not counted, and written as 1\npositions: instr\nevents: ticks\n"
        f"ob={program}\nfn=draw\ncfn=rand\ncalls=1 0\n{call['address'] + 4} 7\n"
        "ob=\nfn=rand\n0 7\n")
    callscope.output("merge", "counted", "sampled", "-o", "both")
    for path in ("sampled", "both"):
        draw = annotate(path, "draw", "--asm", "--event", "ticks")
        assert [(row["address"], row["text"]) for row in draw["listings"][0]["rows"]
                if (7,) in pick(row["calls"], "inclusive")] == [(call["address"], call["text"])]
    assert pick(draw["loops"], "trips", "inclusive") == [(13, 7)]


def test_sampled_function_that_is_known_only_by_a_call(callscope, build, annotate, tmp_path):
    """Its one row is inside its last instruction, and goes away when that is disassembled."""
    program = build("annotate/ends_in_call.c")
    callscope.output("count", "-q", "-o", "counted", program)
    call = annotate("counted", "main", "--asm")["listings"][0]["rows"][-1]
    assert call["text"].startswith("call")
    (tmp_path / "sampled").write_text(
        f"positions: instr\nevents: ticks\nob={program}\nfn=main\ncfn=quit\ncalls=1 0\n"
        f"{call['address'] + 4} 7\nfn=quit\n0 7\n")
    last = annotate("sampled", "main", "--asm")["listings"][0]["rows"][-1]
    assert (last["address"], last["text"]) == (call["address"], call["text"])
    assert pick(last["calls"], "function", "inclusive") == [("quit", 7)]


@pytest.fixture
def project(callscope, tmp_path):
    """Counts ./program, built from the folder "old". Gives a way to build it again."""
    def compile_with(*flags):
        processes.output_of(["gcc", "-g", *flags, tmp_path / "old/loops.c", "-o", "program"],
                            **callscope.options())
    shutil.copytree(SOURCES, tmp_path / "old")
    compile_with()
    callscope.output("count", "-q", "./program")
    return compile_with


def test_moved_sources(project, annotate, tmp_path):
    (tmp_path / "old").rename(tmp_path / "older")
    own, _ = annotate("grid")["listings"]
    assert "--source-map" in own["problems"][0]
    assert own["self"] > 0 and {row["text"] for row in own["rows"]} == {None}
    assert annotate("grid", "--source-map", f"{tmp_path}/ol=older")["listings"][0] == own
    for move in (f"{tmp_path}/old=older", f"{tmp_path}/old/=older/", "older"):
        listings = annotate("grid", "--source-map", "/other=/tmp", "--source-map", move)["listings"]
        assert pick(listings, "found_at", "problems") == [
            ("older/loops.c", []), ("older/scale.h", [])]


def test_changed_source_is_flagged(project, annotate, tmp_path):
    built = (tmp_path / "program").stat().st_mtime
    os.utime(tmp_path / "old/loops.c", (built + 1, built + 1))
    (tmp_path / "old/scale.h").write_text("\n")
    assert pick(annotate("grid")["listings"], "changed", "problems") == [
        (True, ["This file is newer than the program, and may have changed."]),
        (True, [f"This file has changed: line {line_of('inlined', 'scale.h')} ran, but it has only "
                "1 line."])]


def test_changed_binary_is_flagged_and_not_disassembled(project, callscope, annotate):
    assert not annotate("grid")["binary_changed"]
    project("-O2")
    grid = annotate("grid", "--asm")
    assert grid["binary_changed"] and loops_of(grid) == [(0, 2, 8), (1, 8, 56)]
    assert {row["text"] for row in grid["listings"][0]["rows"]} == {None}
    assert "program has changed since the profile" in callscope.output("annotate", "grid")


def test_loop_of_a_recursive_function_stays_within_the_total(annotate, tmp_path):
    (tmp_path / "p").write_text(
        "positions: instr\nevents: Ir\nfn=f\n16 4\ncfn=g\ncalls=2 0\n16 95\n20 4\ncfn=h\n"
        "calls=2 0\n20 90\njcnd=2/4 16\n20\nfn=g\n32 2\ncfn=f'2\ncalls=1 0\n32 93\nfn=h\n48 90\n")
    assert pick(annotate("p", "f")["loops"], "self", "inclusive") == [(8, 100)]


def test_without_a_function_or_addresses(callscope, tmp_path):
    (tmp_path / "a.py").write_bytes(b"\xef\xbb\xbfdef f():\r\n\twork('\x1b')\r\n")
    (tmp_path / "p").write_text("events: ns\nfl=a.py\nfn=f\n1 1\n2 999\nfn=g\n1 5\n")
    os.utime(tmp_path / "a.py", (0, 0))
    assert callscope.output("annotate", "p", "-n", "1", "-C", "0").splitlines()[-5:] == [
        "a.py, self 1,000 (99.5%)",
        "Self  Self%  Line  Source",
        " 999  99.4%     2      work('\\x1b')",
        "",
        "... and 1 more function. See more with -n N or --all."]
    assert "it has no addresses" in callscope.run("annotate", "p", "--asm").stderr
