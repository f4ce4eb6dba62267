"""`callscope diff` on profiles whose every figure is known."""

import json
import os
import random

import pytest

from harness.made_profile import Frame, MadeProfile
from harness.rows import pick

OLD = [("main;often", 100, 10), ("main;dear", 200, 10), ("main;both", 100, 10), ("main;same", 500),
       ("main;dropped", 100)]
NEW = [("main;often", 130, 13), ("main;dear", 260, 10), ("main;both", 90, 5), ("main;same", 500),
       ("main;often;added", 70)]


@pytest.fixture
def diff(callscope, tmp_path):
    """A profile is a list of stacks, or the text of a file."""
    def run(old, new, *arguments, **options):
        for name, profile in (("old", old), ("new", new)):
            if isinstance(profile, str):
                (tmp_path / name).write_text(profile)
            else:
                MadeProfile().add_thread(profile).write(tmp_path / name)
        return callscope.run("diff", "old", "new", *arguments, **options)
    return run


@pytest.fixture
def rows(diff):
    return lambda *arguments: json.loads(diff(*arguments, "--json").stdout)["rows"]


def test_says_why_each_function_changed(diff):
    assert diff(OLD, NEW).stdout == """\
Old:     'old', of program --flag
New:     'new', of program --flag

  Old    New  Change  Change%  Event
1,000  1,050     +50   +5.00%  Ir
    5      5       0       0%  Dr

Self Ir by function:
Change  Change%  Old  New    Calls     Per call  Why                           Function  Object
  -100    -100%  100    0    1 → 0      100 → -  gone                          dropped   program
   +70      new    0   70    0 → 1     - → 70.0  new                           added     program
   +60   +30.0%  200  260       10  20.0 → 26.0  dearer per call               dear      program
   +30   +30.0%  100  130  10 → 13         10.0  more calls                    often     program
   -10   -10.0%  100   90   10 → 5  10.0 → 18.0  fewer calls, dearer per call  both      program
"""
    assert diff(OLD, OLD).stdout.endswith("\nNo function changed.\n")


def test_by_call_stack_and_inclusive_cost(rows):
    assert pick(rows(OLD, NEW, "--inclusive"), "function", "change")[:2] == [
        ("often", 100), ("dropped", -100)]
    calls = pick(rows(OLD, NEW, "--by", "call"), "caller", "function", "old", "new")
    assert ("often", "added", 0, 70) in calls
    moved = rows([("main;a;x", 5), ("main;b;x", 1)], [("main;a;x", 1), ("main;b;x", 5)],
                 "--by", "stack")
    assert pick(moved, "stack", "change") == [(["main", "a", "x"], -4), (["main", "b", "x"], 4)]


@pytest.mark.parametrize("by", ["function", "call", "stack"])
def test_rebuild_is_no_change(rows, by):
    def build(folder, hash, *parts):
        def at(name, file):
            return Frame(name, f"/{folder}/{folder}.exe", f"/{folder}/{file}", address=len(folder))
        main = at(f"app::main::h{hash:016x}", "main.rs")
        return [([main, *(at(part, "a.c") for part in parts)], 10),
                ([main, at("init", "a.c")], 20), ([main, at("init", "b.c")], 30)]
    old = build("one", 1, "parse")
    assert rows(old, build("other", 2, "parse.constprop.0", "parse.part.1"), "--by", by) == []
    assert rows(old, build("other", 2, "scan"), "--by", by) != []


def test_namesakes_stay_apart(rows):
    def both(first, second):
        return [([Frame("init", file="a.c")], first), ([Frame("init", file="b.c")], second)]
    assert pick(rows(both(1, 5), both(4, 2)), "file", "change") == [("a.c", 3), ("b.c", -3)]


@pytest.mark.parametrize("limit, status", [
    ("Ir=5%", 0), ("Ir=4.9%", 3), ("4%", 3), ("Ir=50", 0), ("Ir=49", 3), ("Dr=0%", 0),
    ("Ir=99%@often", 3), ("Ir=0@both", 0), ("1000%@added", 3), ("Ir+Dr=4%", 3),
    ("Bc=1%", 1), ("Ir=1%@absent", 1), ("Ir=", 2), ("Ir=-1%", 2), ("Ir=nan%", 2)])
def test_limit(diff, limit, status):
    assert diff(OLD, NEW, "--limit", limit).status == status


def test_limit_is_named_and_holds_without_a_reader(diff):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        result = diff(OLD, NEW, "--limit", "Ir=1%", stdout=pipe)
    assert (result.status, result.stderr) == (
        3, "callscope: Ir grew by 50 (+5.00%), past the limit 'Ir=1%'.\n")


def test_markdown_keeps_names_as_text(diff):
    result = diff([("main", 100)], [("main", 100), ("a|`b` <i>", 9)],
                  "--markdown", "--limit", "Ir=5%")
    lines = result.stdout.splitlines()
    assert lines[0] == "### `Ir`: +9.00%. A limit is exceeded"
    assert "| 100 | 109 | +9 | +9.00% | `Ir` | `Ir=5%` | EXCEEDED |" in lines
    assert lines[-1].endswith("| new | `` a\\|`b` <i> `` | `program` |")


def sampled(seed, slower=None):
    """A run of 20,000 samples over 200 functions, on a machine whose speed varies."""
    dice = random.Random(seed)
    speed = dice.uniform(0.98, 1.02)
    means = {f"f{rank}": 3400 / rank * speed for rank in range(1, 201)}
    if slower:
        means[slower] *= 1.5
    return "".join(f"main;{name} {round(dice.gauss(mean, mean**0.5))}\n"
                   for name, mean in means.items())


def test_noise_is_no_change_but_a_slower_function_is(diff):
    for seed in range(10):
        result = diff(sampled(seed), sampled(seed + 100), "--json", "--limit", "samples=0%")
        report = json.loads(result.stdout)
        assert (result.status, report["rows"], report["within_noise"]) == (0, [], True)
        assert report["rows_within_noise"] > 150
    result = diff(sampled(1), sampled(2, slower="f3"), "--json", "--limit", "10%@f3")
    assert (result.status, pick(json.loads(result.stdout)["rows"], "function")) == (3, [("f3",)])


def test_samples_at_different_rates_are_compared_by_their_time(diff):
    def at_period(period):
        return (f"desc: Event: cpu sampled {period} nanoseconds\nevents: samples cpu\n"
                f"fn=main\n0 {10**6 // period} {10**6}\n")
    report = json.loads(diff(at_period(100), at_period(1000), "--json").stdout)
    assert (report["event"], report["rows"]) == ("cpu", [])


def test_profiles_must_share_an_event(diff):
    result = diff(OLD, "main 3\n")
    assert (result.status, result.stdout) == (1, "")
    assert "'old' counts Ir, and 'new' counts samples" in result.stderr
