"""`callscope convert`, read back by callgrind_annotate and by an independent parser."""

import re

import pytest

from harness import processes
from harness.callgrind_file import CallgrindFile
from harness.graph import Graph
from harness.made_profile import Frame, MadeProfile, small_program

PARSE = "Parser::parse(char const*)"


@pytest.fixture
def convert(callscope, tmp_path):
    def run(profile, to, *arguments):
        profile.write(tmp_path / "p")
        callscope.output("convert", "p", "--to", to, "-o", "out", *arguments)
        return (tmp_path / "out").read_text()
    return run


@pytest.fixture
def annotate(convert, tmp_path):
    """Gives callgrind_annotate's inclusive costs by "file:function", once it has not warned."""
    def run(profile, directory="/usr"):
        convert(profile, "callgrind", "--event", "Ir")
        for flags in ([], ["--tree=both"], ["--inclusive=yes", "--tree=both"], ["--inclusive=yes"]):
            command = ["callgrind_annotate", "--threshold=100", *flags, tmp_path / "out"]
            result = processes.run(command, cwd=directory)
            assert (result.status, result.stderr) == (0, "")
            assert "WARNING" not in result.stdout
            assert max(map(float, re.findall(r"\( *([\d.]+)%\)", result.stdout))) == 100
        rows = re.findall(r"^ *([\d,]+) \(.*?\)  (\S+:.*?)(?: \[/.*\])?$", result.stdout, re.M)
        return {name: int(cost.replace(",", "")) for cost, name in rows}
    return run


def test_folded_sums_threads_and_namesakes(convert):
    profile = MadeProfile().add_thread([
        ("main;b", 1), ("main;a", 2), ("main;idle", 0),
        ([Frame("main"), Frame("a", "/lib/other.so")], 4)]).add_thread([("main;b", 8), ("t", 16)])
    assert convert(profile, "folded") == "main;a 6\nmain;b 9\nt 16\n"
    assert convert(profile, "folded", "--event", "Dr") == "main;a 2\nmain;b 2\nmain;idle 1\nt 1\n"


def test_folded_names_stay_one_frame(convert):
    profile = MadeProfile().add_thread([([Frame("f<[u8; 4]>"), Frame("a\nb\udcff"), Frame("")], 1)])
    assert convert(profile, "folded") == "f<[u8: 4]>;a\\x0ab\\xff;??? 1\n"


def test_callgrind_has_every_cost_call_and_jump(convert):
    graph = Graph(CallgrindFile(convert(small_program(), "callgrind")))
    assert {place[1:]: cost for place, cost in graph.file.costs.items()} == {
        (0x10a, "/src/program.cc", 10): 10, (0x214, "/src/program.cc", 20): 150,
        (0x207, "/src/helper.h", 7): 50, (0x31e, "/src/program.cc", 30): 440,
        (0x9000, "???", 0): 350}
    assert graph.costs_in("libc.so.6") == {"malloc": 350}
    assert graph.callers("malloc") == {PARSE: 30, "walk(Node*)": 5}
    assert graph.callers("walk(Node*)") == {"main": 1, "walk(Node*)": 8}
    taken = {(place.address, target): times for (place, target), times in graph.file.taken.items()}
    assert taken == {(0x31e, 0x320): 3, (0x215, 0x214): 4}
    assert sum(graph.file.not_taken.values()) == 6


def test_callgrind_sums_threads(convert):
    profile = MadeProfile().add_thread([("a;b", 1, 2)]).add_thread([("a;b", 4, 3)], pid=7)
    assert convert(profile, "callgrind").endswith(
        "fn=(1) a\ncfn=(2) b\ncalls=5 0x0 0\n0x0 0 5 2\n\n"
        "fl=(1)\nfn=(2)\n0x0 0 5 2\n\ntotals: 5 2\n")


def test_annotate_agrees(annotate):
    assert annotate(small_program()) == {
        "/src/program.cc:main": 1000, f"/src/program.cc:{PARSE}": 500, f"/src/helper.h:{PARSE}": 50,
        "/src/program.cc:walk(Node*)": 490, "???:malloc": 350}


def test_namesakes_are_renamed_only_if_one_calls_the_other(annotate):
    main = Frame("main")
    assert annotate(MadeProfile().add_thread([
        ([main, Frame("~A", address=16), Frame("~A", address=32)], 90),
        ([main, Frame("init", address=48)], 6), ([main, Frame("init", address=64)], 4),
    ])) == {"???:main": 100, "???:~A [program+0x10]": 90, "???:~A [program+0x20]": 90,
            "???:init": 10}


def test_recursion_through_inlined_calls_stays_within_the_total(annotate):
    def eval_at(line, inlined_from="eval.h"):
        return Frame("eval", file="eval.c", line=line, inlined_from=inlined_from)
    assert annotate(MadeProfile().add_thread([
        ([Frame("main"), eval_at(5), Frame("apply"), eval_at(6), Frame("work")], 97),
        ([Frame("main"), eval_at(5)], 2), ([Frame("main"), eval_at(3, "")], 1),
    ])) == {"???:main": 100, "eval.c:eval": 100, "eval.h:eval": 2, "???:apply": 97, "???:work": 97}


def test_recursion_across_files_read_from_their_directory(annotate, tmp_path):
    even = Frame("even", file=f"{tmp_path}/even.c", line=1)
    odd = Frame("odd", file=f"{tmp_path}/odd.c", line=1)
    costs = annotate(MadeProfile().add_thread([
        ([Frame("main"), even, odd], 50), ([Frame("main"), even, odd, even], 50)]), tmp_path)
    assert costs[f"/.{tmp_path}/even.c:even"] == 100


def test_odd_names_and_a_source_without_lines(annotate, tmp_path):
    source = tmp_path / "source.c"
    source.write_text("int main;\n")
    profile = MadeProfile(command="two\nlines", caveats=["a\nb"]).add_thread([
        ([Frame("(1) x", file=str(source)), Frame("a\nfn=b"), Frame(" ")], 5)])
    assert annotate(profile) == {"???:(1) x": 5, "???:a\\x0afn=b": 5, "???:???": 5}


def test_own_format_keeps_every_answer(callscope, tmp_path):
    small_program().write(tmp_path / "p")
    callscope.output("convert", "p", "--to", "callscope", "-o", "copy")
    for command, *arguments in (["convert", "--to", "callgrind"], ["report", "--tree", "--json"]):
        original = callscope.output(command, "p", *arguments)
        assert callscope.output(command, "copy", *arguments) == original
