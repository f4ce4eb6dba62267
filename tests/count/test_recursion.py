"""Recursion folds, and changes neither a call count nor an inclusive cost."""

import pytest

FIBONACCI_26 = 121_393


def test_direct_recursion_is_one_frame(build, count):
    profile = count(build("calls/fibonacci.c"))
    assert profile.callers("fib") == {"main": 1, "fib": 2 * FIBONACCI_26 - 2}
    assert profile.stacks.ending_in("tick") == {"main;fib;tick": FIBONACCI_26}
    assert profile.cost_of_calls_to("fib") == profile.self_costs["fib"] + FIBONACCI_26


@pytest.mark.parametrize("pairs", [1, 10, 150_000])
def test_mutual_recursion_keeps_both_functions_on_the_stack(build, count, pairs):
    profile = count(build("calls/mutual_recursion.c"), 2 * pairs)
    assert profile.callers("even") == {"main": 1, "odd": pairs}
    assert profile.callers("odd") == {"even": pairs}
    assert profile.stacks.ending_in("tick") == {
        "main;tick": 1, "main;even;tick": 1, "main;even;odd;even;tick": pairs}
    assert profile.stacks.ending_in("spin") == {"main;even;odd;spin": 21 * pairs}


def test_inclusive_costs_in_a_tangle_equal_the_programs_own_tally(build, count):
    profile = count(build("calls/tangled_recursion.c"))
    tallies = [line.split() for line in profile.result.stdout.splitlines()]
    assert len(tallies) == 5
    for name, calls, ticks_beneath in tallies:
        assert profile.calls(name) == int(calls)
        assert sum(cost for stack, cost in profile.stacks.ending_in("tick").items()
                   if name in stack.split(";")) == int(ticks_beneath)
        assert profile.cost_of_calls_to(name) == profile.stacks.inclusive(name)
