"""Coroutines of every kind keep their true callers."""

import pytest

from harness.compiler import PROGRAMS
from harness.graph import totals


def ticks_below(profile, outermost, leaf="tick"):
    return {stack: cost for stack, cost in profile.stacks.ending_in(leaf, start=outermost).items()
            if stack.startswith(outermost + ";")}


@pytest.mark.parametrize("arguments", [[], ["on threads"]], ids=str)
def test_swapcontext(build, count, arguments):
    profile = count(build("stacks/swapcontext.c"), *arguments)
    assert profile.callers("yield") == {"first": 10, "nested": 10}
    assert profile.stacks.ending_in("tick", start="resume") == {
        "first;yield;tick": 10, "first;tick": 2, "second;nested;yield;tick": 10,
        "second;nested;tick": 30, "resume;tick": 88}


def test_boost_context(build, count):
    profile = count(build("stacks/boost_fibers.cc", "-lboost_context"))
    assert profile.callers("yield") == {"body": 500}
    assert ticks_below(profile, "main") == {"main;resume;tick": 1800}
    assert ticks_below(profile, "body") == {"body;yield;tick": 500, "body;tick": 200}


def test_cpp_coroutine_is_called_by_whoever_resumes_it(build, count):
    stacks = count(build("stacks/coroutines.cc")).stacks.ending_in("tick")
    assert totals(((stack.split(";")[1], stack.count(";")), cost)
                  for stack, cost in stacks.items()) == {("early", 3): 10, ("late", 3): 20}


def test_goroutines(build, count):
    cache = build.directory / "go-cache"
    program = build.build("goroutines", [
        "env", f"GOCACHE={cache}", "sh", "-c", '/usr/bin/go build "$@" "$0"',
        PROGRAMS / "stacks/goroutines.go"])
    profile = count(program, whole_stacks=False)  # Its other threads are running when it exits.
    assert profile.callers("main.tick") == {"main.deep": 800, "main.producer": 800, "main.main": 1}
    assert profile.callers("main.deep") == {"main.producer": 800, "main.deep": 8 * 20 * 4950}
    assert ticks_below(profile, "main.producer", "main.tick") == {
        "main.producer;main.deep;main.tick": 800, "main.producer;main.tick": 800}
    assert ticks_below(profile, "main.main", "main.tick") == {"main.main;main.tick": 1}
