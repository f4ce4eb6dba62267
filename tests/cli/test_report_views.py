"""`callscope report` from below, through filters, and with derived events."""

import json

import pytest

from harness.made_profile import MadeProfile, small_program
from harness.rows import figures, pick

PARSE = "Parser::parse(char const*)"
WALK = "walk(Node*)"
CACHE = """events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim
fn=scan
1 1000 300 100 1 80 20 1 2 3 50 4 10 2
fn=add
1 2000 0 0 0 0 0 0 0 0 8 1
"""


@pytest.fixture
def data(callscope, tmp_path):
    def run(*arguments, profile=None):
        if isinstance(profile, str):
            (tmp_path / "callscope.prof").write_text(profile)
        else:
            (profile or small_program()).write(tmp_path / "callscope.prof")
        return json.loads(callscope.output("report", "--json", *arguments))
    return run


def test_bottom_up(data):
    assert pick(data("--bottom-up", "--threshold", "30")["rows"], "depth", "function", "self") == [
        (0, WALK, 440), (1, WALK, 400), (2, "main", 400),
        (0, "malloc", 350), (1, PARSE, 300), (2, "main", 300)]
    assert pick(data("--tree", "--callers", "walk")["rows"], "depth", "function", "inclusive") == [
        (0, WALK, 490), (1, "main", 490)]


def test_focus_and_ignore(data):
    report = data("--focus", "malloc", "--ignore", "Parser::*")
    assert figures(report) == {"malloc": (50, 50, 5), WALK: (0, 50, 9), "main": (0, 50, 1)}
    assert report["caveats"] == ["Only stacks through 'malloc' and not through 'Parser::*' count: "
                                 "5.0% of all Ir. Costs by line are estimates."]
    assert data("--focus", "parse", "--focus", "walk")["total"] == 990
    assert data("--ignore", "absent")["caveats"][0] == "No function 'absent' ran."


def test_inlined(data):
    report = data("--inlined")
    assert figures(report)["helper(int)"] == (50, 50, 0)
    assert figures(report)[PARSE] == (150, 500, 2)
    assert [row["function"] for row in report["rows"] if row.get("inlined")] == ["helper(int)"]
    [helper] = data("--inlined", "--callers", "helper", "--by", "line")["functions"]
    assert pick(helper["callers"], "function", "line", "inclusive") == [(PARSE, 2, 50)]


def test_cycles(data):
    profile = MadeProfile().add_thread([("m;a;b;a;c", 5), ("m;r;r", 3), ("m;a", 1)])
    assert pick(data("--cycles", profile=profile)["rows"], "cycle", "function", "inclusive") == [
        (1, "a", 6), (1, "b", 5), (2, "r", 3)]


def test_stacks_from_edges_say_that_they_are_estimates(data):
    profile = MadeProfile().add_thread(
        [("m;a;shared;x", 30), ("m;b;shared;y", 10)], has_stacks=False)
    assert figures(data(profile=profile))["shared"] == (0, 40, 2)
    report = data("--tree", profile=profile)
    assert report["caveats"][0].startswith("Stacks are estimated")
    assert pick(report["rows"], "function", "inclusive")[:5] == [
        ("m", 40), ("a", 31), ("shared", 31), ("x", 23), ("y", 8)]


def test_estimated_stacks_keep_the_cost_of_calls_into_a_cycle(data):
    profile = MadeProfile().add_thread([
        ("m;one;b", 5000), ("m;one;a;c;b", 1000), ("m;two;b;c;a", 2000), ("m;two;c;b", 5000)],
        has_stacks=False)
    rows = data("--tree", profile=profile)["rows"]
    assert {row["function"]: row["inclusive"] for row in rows if row["depth"] == 1} == {
        "one": pytest.approx(6000, abs=2), "two": pytest.approx(7000, abs=2)}


@pytest.mark.parametrize("event, costs", [
    ("CEst", [("scan", 1000 + 10 * 6 + 10 * 101 + 100 * 6), ("add", 2010)]),
    ("L1m", [("scan", 101)]),
    ("2 * Bm+Dr", [("scan", 312), ("add", 2)])])
def test_sums_of_events(data, event, costs):
    assert pick(data("--event", event, profile=CACHE)["rows"], "function", "self") == costs


def test_rates(data, callscope):
    rows = data("--show", "D1-miss-rate", "--show", "Bcm/Bc", "--show", "Dr", profile=CACHE)["rows"]
    assert pick(rows, "function", "D1-miss-rate", "Bcm/Bc", "Dr") == [
        ("add", None, 0.125, 0), ("scan", 0.25, 0.08, 300)]
    assert callscope.output("report", "--event", "branch-miss-rate").splitlines()[-3:] == [
        "Self  Self%  branch-miss-rate  Function",
        "   6  85.7%            10.00%  scan",
        "   1  14.3%            12.50%  add"]


def test_derived_event_names_what_it_needs(data, callscope):
    data()
    assert callscope.run("report", "--event", "CEst").stderr.endswith(
        "Choose from: Ir, Dr. Or record it with --cache-sim and --branch-sim.\n")
