"""`callscope report` on profiles whose every figure is known."""

import contextlib
import fcntl
import json
import os
import pty
import struct
import termios

import pytest

from harness.made_profile import Frame, MadeProfile, small_program
from harness.rows import pick

PARSE = "Parser::parse(char const*)"
WALK = "walk(Node*)"


@pytest.fixture
def report(callscope, tmp_path):
    """Gives the lines after the summary."""
    def run(*arguments, profile=None):
        (profile or small_program()).write(tmp_path / "callscope.prof")
        return callscope.output("report", *arguments).partition("\n\n")[2].splitlines()
    return run


@pytest.fixture
def data(callscope, tmp_path):
    def run(*arguments, profile=None):
        (profile or small_program()).write(tmp_path / "callscope.prof")
        return json.loads(callscope.output("report", "--json", *arguments))
    return run


def calling(*names):
    return MadeProfile().add_thread([([Frame("main"), Frame(name)], 100 - index)
                                     for index, name in enumerate(names)])


def test_default(callscope, tmp_path):
    profile = small_program()
    profile.caveats = ["Some stacks were merged."]
    profile.write(tmp_path / "callscope.prof")
    assert callscope.output("report") == """\
Command: program --flag
Total:   1,000 Ir (instructions)
Also:    Dr (choose with --event)
Caveat:  Some stacks were merged.

Self  Self%  Inclusive   Incl%  Calls  Function       Object
 440  44.0%        490   49.0%      9  walk           program
 350  35.0%        350   35.0%     35  malloc         libc.so.6
 200  20.0%        500   50.0%      2  Parser::parse  program
  10   1.0%      1,000  100.0%      1  main           program
"""


def test_inclusive_says_what_it_left_out(report):
    assert report("--inclusive", "-n", "2") == [
        "Inclusive   Incl%  Self  Self%  Calls  Function       Object",
        "    1,000  100.0%    10   1.0%      1  main           program",
        "      500   50.0%   200  20.0%      2  Parser::parse  program",
        "... and 2 more functions with 790 self (79.0%). See more with -n N or --all."]


def test_people_get_a_screen_and_programs_everything(report, data):
    many = calling(*(f"f{number}" for number in range(50)))
    assert len(report(profile=many)) == 1 + 20 + 1
    assert len(report("--all", profile=many)) == len(report("-n", "0", profile=many)) == 1 + 51
    assert len(data(profile=many)["rows"]) == 51


def test_threshold_includes_its_edge(data):
    result = data("--threshold", "35%")
    assert pick(result["rows"], "function") == [(WALK,), ("malloc",)]
    assert (result["rows_left_out"], result["self_left_out"]) == (2, 210)


def test_tree(report):
    profile = MadeProfile().add_thread([
        ("start;main;a;a1;a2", 40), ("start;main;b;b1", 20), ("start;main;b;b2", 15),
        ("start;main;c", 5)]).add_thread([("thread;a", 19), ("start;main;c", 1)])
    _, heading, *rows = report("--tree", profile=profile)
    assert [row[heading.index("Function"):heading.index("Object")].rstrip() for row in rows] == [
        "start", "↳ main", "  ├ a", "  │ ↳ a1", "  │ ↳ a2", "  ├ b", "  │ ├ b1", "  │ └ b2",
        "  └ c", "thread", "↳ a"]


def test_tree_keeps_the_costliest_stacks(data):
    assert pick(data("--tree", "-n", "4")["rows"], "depth", "function", "inclusive", "calls") == [
        (0, "main", 1000, 1), (1, PARSE, 500, 2), (1, WALK, 490, 1), (2, WALK, 450, 8)]


def test_tree_from_a_function_sums_its_callers(data):
    rows = data("--tree", "--callees", "malloc")["rows"]
    assert pick(rows, "depth", "function", "inclusive", "calls") == [(0, "malloc", 350, 35)]


def test_very_deep_stack(callscope, tmp_path):
    MadeProfile().add_thread([("a;b;" * 50_000 + "c", 7)]).write(tmp_path / "callscope.prof")
    assert len(callscope.output("report", "--tree", "--all").splitlines()) == 6 + 100_001
    rows = json.loads(callscope.output("report", "--json"))["rows"]
    assert pick(rows, "function", "inclusive") == [("c", 7), ("a", 7), ("b", 7)]
    assert callscope.output("convert", "--to", "folded") == "a;b;" * 50_000 + "c 7\n"


def test_callers(report):
    assert report("--callers", "walk") == [
        WALK,
        "  /src/program.cc:1 in /bin/program",
        "  9 calls, self 440 (44.0%), inclusive 490 (49.0%)",
        "",
        "Inclusive  Incl%  Calls  Caller  Object",
        "      490  49.0%      1  main    program",
        "        0   0.0%      8  walk    program",
        "A recursive call shows no cost, because the outer call holds it."]


def test_callers_and_callees_by_call_site(data):
    [function] = data("--callers", "parse", "--callees", "parse", "--by", "line")["functions"]
    keys = "function", "line", "calls", "inclusive"
    assert pick(function["callers"], *keys) == [("main", 11, 2, 500)]
    assert pick(function["callees"], *keys) == [("malloc", 21, 30, 300)]


NAMES = ["f", "f(int)", "g(int)", "g(long)", "ns::g(char)", "ns::h()", "int max<int>(int, int)",
         "operator*(A, A)", "operator+(A, A)", "[generated code]"]


@pytest.mark.parametrize("query, expected", [
    ("f", ["f"]),
    ("g", ["g(int)", "g(long)"]),
    ("g(long)", ["g(long)"]),
    ("h", ["ns::h()"]),
    ("max", ["int max<int>(int, int)"]),
    ("max<int>", ["int max<int>(int, int)"]),
    ("ns::*", ["ns::g(char)", "ns::h()"]),
    ("operator*", ["operator*(A, A)"]),
    ("[generated code]", ["[generated code]"]),
])
def test_lookup(data, query, expected):
    found = data("--callers", query, profile=calling(*NAMES))["functions"]
    assert [function["function"] for function in found] == expected


def test_many_matches_are_cut_short(report):
    assert report("--callees", "*", profile=calling(*NAMES))[-1] == (
        "... and 8 more functions that match. See more with -n N or --all.")


@pytest.mark.parametrize("arguments, message", [
    (["--callers", "mallco"], "no function 'mallco' ran. Similar names:\n  malloc\n"),
    (["--callers", "helper"], "It was inlined into its callers"),
    (["--callees", "zzz"], "no function 'zzz' ran. Try a glob"),
    (["--event", "Bc"], "it has no event 'Bc'. Choose from: Ir, Dr.\n"),
])
def test_missing_names(callscope, tmp_path, arguments, message):
    small_program().write(tmp_path / "p")
    result = callscope.run("report", "p", *arguments)
    assert (result.status, result.stdout) == (1, "")
    assert result.stderr.startswith("callscope: 'p': ") and message in result.stderr


def test_by_line_file_and_object(data):
    assert pick(data("--by", "line")["rows"], "file", "line", "function", "self") == [
        ("/src/program.cc", 30, WALK, 440), ("", 0, "malloc", 350),
        ("/src/program.cc", 20, PARSE, 150), ("/src/helper.h", 7, PARSE, 50),
        ("/src/program.cc", 10, "main", 10)]
    assert pick(data("--by", "file")["rows"], "file", "self") == [
        ("/src/program.cc", 600), ("", 350), ("/src/helper.h", 50)]
    assert pick(data("--by", "object")["rows"], "object", "self", "inclusive") == [
        ("/bin/program", 650, 1000), ("/lib/libc.so.6", 350, 350)]


def test_by_thread_and_process(report):
    profile = (MadeProfile().add_thread([("a", 30)], name="main")
               .add_thread([("a", 25)], name="worker").add_thread([("a", 45)], pid=200))
    assert report("--by", "thread", profile=profile) == [
        "Self  Self%  PID  TID  Thread  Command",
        "  45  45.0%  200  202          process 200",
        "  30  30.0%  100  100  main    process 100",
        "  25  25.0%  100  101  worker  process 100"]
    assert report("--by", "process", profile=profile)[1:] == [
        "  55  55.0%  100  process 100", "  45  45.0%  200  process 200"]


def test_other_event(data):
    result = data("--event", "Dr")
    assert (result["event"], result["total"]) == ("Dr", 7)
    assert pick(result["events"], "name", "accuracy", "total") == [
        ("Ir", "exact", 1000), ("Dr", "simulated", 7)]
    assert pick(result["rows"], "function", "self") == [
        (WALK, 2), (PARSE, 2), ("malloc", 2), ("main", 1)]


def test_labels_tell_lookalikes_apart(report):
    profile = MadeProfile().add_thread([
        ([Frame("g(int)", "/one/lib.so")], 3), ([Frame("g(long)", "/two/lib.so")], 2),
        ([Frame("h(long)", "/two/other.so")], 1)])
    assert [line.split()[-2:] for line in report(profile=profile)[1:]] == [
        ["g(int)", "one/lib.so"], ["g(long)", "two/lib.so"], ["h", "other.so"]]
    assert report("--full-names", profile=profile)[3].split()[-2:] == ["h(long)", "/two/other.so"]


def test_any_bytes_stay_text(report, data):
    profile = calling("a\x1b[2J\n\udcff\"é")
    assert r'a\x1b[2J\x0a\xff"é' in report(profile=profile)[1]
    assert data(profile=profile)["rows"][0]["function"] == "a\x1b[2J\n\ufffd\"é"


def test_profile_without_stacks_or_costs(callscope, tmp_path, report):
    assert report(profile=MadeProfile()) == report("--tree", profile=MadeProfile()) == []
    assert report(profile=MadeProfile().add_thread([("a", 5)], has_stacks=False))[0].split() == [
        "Self", "Self%", "Function", "Object"]
    assert "it holds no calls" in callscope.run("report", "--tree").stderr


def on_terminal(callscope, columns, env):
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    callscope.output("report", stdout=device, env=env)
    os.close(device)
    shown = b""
    with contextlib.suppress(OSError):  # A terminal ends with EIO.
        while block := os.read(screen, 4096):
            shown += block
    os.close(screen)
    return shown.decode()


def test_terminal_gets_colour_and_rows_that_fit(callscope, tmp_path):
    calling("long_" * 20).write(tmp_path / "callscope.prof")
    assert "\x1b[1mFunction\x1b[0m" in on_terminal(callscope, 60, {})
    plain = on_terminal(callscope, 60, {"NO_COLOR": "1"})
    assert "\x1b" not in plain
    assert max(map(len, plain.splitlines())) == 60
