"""Other tools read what `convert` writes, and find the same figures."""

import json
import re

import pytest

from harness import processes
from harness.made_profile import Frame, MadeProfile, small_program
from harness.rows import figures, pick

PARSE = "Parser::parse(char const*)"
ODD_NAMES = ['say("a\\"; b & c")', "line\nbreak\udcff", "f<" + "pair<é, int>, " * 1500 + "int>"]


@pytest.fixture
def tool(callscope):
    """Converts a profile to the file "out", and gives what a tool says without a complaint."""
    def run(profile, to, command, *flags):
        path = profile.write(callscope.directory / "p") if hasattr(profile, "write") else profile
        callscope.output("convert", path, "--to", to, "-o", "out", *flags)
        result = processes.run([*command, "out"], **callscope.options())
        assert (result.status, result.stderr) == (0, "")
        return result.stdout
    return run


def odd_profile():
    return MadeProfile(command='a "b"\nc').add_thread([
        ([Frame("main"), Frame(name)], 10 + index) for index, name in enumerate(ODD_NAMES)])


def pprof_rows(tool, profile, *flags):
    top = tool(profile, "pprof", ["go", "tool", "pprof", "-top", "-nodefraction=0", *flags])
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in
            re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+%  (.*)$", top, re.MULTILINE)}


def test_pprof(tool):
    assert pprof_rows(tool, small_program()) == {
        "walk(Node*)": (440, 490), "malloc": (350, 350), PARSE: (200, 500), "main": (10, 1000)}
    lines = pprof_rows(tool, small_program(), "-lines")
    assert lines[f"{PARSE} /src/helper.h:7"] == (50, 50)
    assert lines["main /src/program.cc:11"] == (0, 500)
    assert pprof_rows(tool, odd_profile()) == {
        "main": (0, 33), ODD_NAMES[0]: (10, 10), "line\\x0abreak\\xff": (11, 11),
        ODD_NAMES[2]: (12, 12)}


def test_cg_annotate(tool):
    def rows(profile):
        text = tool(profile, "cachegrind", ["cg_annotate", "--auto=no"], "--event", "Ir")
        found = re.findall(r"^ *(\d+) \(.*?\)  (\S+:.*)", text, re.MULTILINE)
        return {name: int(cost) for cost, name in found}
    assert rows(small_program()) == {
        "/src/program.cc:walk(Node*)": 440, "???:malloc": 350, f"/src/program.cc:{PARSE}": 150,
        f"/src/helper.h:{PARSE}": 50, "/src/program.cc:main": 10}
    assert rows(odd_profile()) == {
        f"???:{ODD_NAMES[0]}": 10, "???:line\\x0abreak\\xff": 11, f"???:{ODD_NAMES[2]}": 12}


def test_callgrind_annotate_sees_the_calls_of_a_sampled_profile(tool, callscope, tmp_path):
    (tmp_path / "stacks").write_text("main;work 7\nmain 2\n")
    text = tool("stacks", "callgrind", ["callgrind_annotate", "--inclusive=yes"])
    assert re.findall(r"(\d+) \(.*\)  \?\?\?:(\w+)", text) == [("9", "main"), ("7", "work")]
    assert (json.loads(callscope.output("report", "out", "--json"))
            == json.loads(callscope.output("report", "stacks", "--json")))


def drawn(tool, profile, *flags):
    """The lines of text in each box, and on each arrow."""
    graph = json.loads(tool(profile, "dot", ["dot", "-Tjson"], *flags))

    def texts(item):
        return [step["text"].strip() for step in item["_ldraw_"] if "text" in step]
    boxes = list(map(texts, graph["objects"]))
    return ({box[0]: box[1:] for box in boxes},
            {(boxes[edge["tail"]][0], boxes[edge["head"]][0]): texts(edge)
             for edge in graph["edges"]})


def test_dot(tool):
    boxes, arrows = drawn(tool, small_program())
    assert boxes["walk"] == ["program", "44.0% self, 49.0% inclusive", "9 calls"]
    assert arrows == {
        ("main", "Parser::parse"): ["50.0%", "2 calls"], ("main", "walk"): ["49.0%", "1 call"],
        ("Parser::parse", "malloc"): ["30.0%", "30 calls"], ("walk", "malloc"): ["5.0%", "5 calls"],
        ("walk", "walk"): ["recursive", "8 calls"]}
    assert set(drawn(tool, small_program(), "--threshold", "50")[0]) == {"main", "Parser::parse"}
    odd = odd_profile().add_thread([([Frame('"a\\n" &lt; {b}')], 5)])
    assert {"line\\x0abreak\\xff", '"a\\n" &lt; {b}'} < set(drawn(tool, odd)[0])


@pytest.mark.parametrize("optimization", ["-O0", "-O2"])
def test_gprof(tool, callscope, build, optimization):
    program = build("annotate/loops.c", optimization)
    callscope.output("count", "-q", program, "30000")
    expected = figures(json.loads(callscope.output("report", "--json")))
    callscope.output("convert", "-q", "--to", "gmon", "-o", "gmon.out")
    flat = processes.output_of(["gprof", "-b", "-p", program], **callscope.options())
    assert "Each sample counts as 1 Ir." in flat
    rows = {row[-1]: row[2:4] for row in map(str.split, flat.splitlines()) if len(row) > 3}
    for name in ("grid", "draw"):
        assert rows[name] == [f"{expected[name][0]}.00", "2"]


def test_gmon_needs_addresses(callscope, tmp_path):
    (tmp_path / "stacks").write_text("main 2\n")
    result = callscope.run("convert", "stacks", "--to", "gmon")
    assert "'stacks': it has no addresses" in result.stderr


def test_firefox(callscope, tmp_path):
    odd_profile().add_thread([("t;u", 5), ("t", 1)], name="worker").write(tmp_path / "p")
    profile = json.loads(callscope.output("convert", "p", "--to", "firefox"))
    assert pick(profile["threads"], "name", "pid", "tid") == [
        ("process 100", "100", "100"), ("worker", "100", "101")]
    weights = {}
    for thread in profile["threads"]:
        for table in (value for value in thread.values() if isinstance(value, dict)):
            lengths = {len(rows) for rows in table.values() if isinstance(rows, list)}
            assert lengths == {table["length"]}
        stacks = []
        for prefix, frame in zip(thread["stackTable"]["prefix"], thread["stackTable"]["frame"]):
            name = thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]
            callers = () if prefix is None else stacks[prefix]
            stacks.append((*callers, thread["stringArray"][name]))
        samples = thread["samples"]
        weights |= zip(map(stacks.__getitem__, samples["stack"]), samples["weight"])
    assert weights == {("main", ODD_NAMES[0]): 10, ("main", "line\nbreak\ufffd"): 11,
                       ("main", ODD_NAMES[2]): 12, ("t", "u"): 5, ("t",): 1}
