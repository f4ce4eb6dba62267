"""What counts as a call, and which stack its cost goes to."""

import pytest

from harness.annotations import FREESTANDING, check_annotations
from harness.binaries import symbol_addresses


@pytest.fixture
def count_annotated(build, count):
    def run(source):
        profile = count(build(source, *FREESTANDING))
        check_annotations(profile, source)
        return profile
    return run


def test_calls_are_counted_by_site_and_callee(count_annotated):
    profile = count_annotated("calls/call_sites.S")
    assert profile.callees("_start") == {"first": 16, "second": 9}


def test_tail_call_is_a_call_from_the_jumper(count_annotated):
    profile = count_annotated("calls/tail_calls.S")
    assert profile.callers("leaf") == {"_start": 10, "indirect": 3}
    assert profile.stacks.ending_in("leaf") == {
        "_start;leaf": 10, "_start;direct;conditional;indirect;leaf": 3}
    assert profile.cost_of_calls_to("direct") == 10 + 27 + 6 + 3


def test_loop_of_tail_calls_folds(count_annotated):
    profile = count_annotated("calls/tail_call_loop.S")
    assert max(map(len, profile.stacks.costs)) <= len(["_start", "ping", "pong", "ping"])
    assert profile.stacks.ending_in("after") == {"_start;after": 1}
    assert profile.stacks.inclusive("ping") == 15_000_001
    assert profile.stacks.inclusive("pong") == 15_000_000


def test_jump_to_own_start_is_a_loop(count_annotated):
    profile = count_annotated("calls/loop_to_start.S")
    assert profile.callers("direct") == profile.callers("indirect") == {"_start": 1}


def test_call_to_next_instruction_and_pushed_return_are_what_they_do(count_annotated):
    assert count_annotated("calls/false_calls.S").stacks.ending_in("leaf") == {
        "_start;leaf": 5, "_start;finds_itself;leaf": 5, "_start;returns_within;leaf": 5,
        "_start;returns_into_leaf;leaf": 5}


def test_odd_returns_leave_the_callers_right(build, count):
    profile = count(build("calls/odd_returns.S", *FREESTANDING))
    assert profile.stacks.ending_in("leaf") == {"_start;leaf": 5}
    assert profile.stacks.ending_in("_start") == {"_start": 34}
    assert profile.callers("_start") == {}


def test_returns_that_drop_their_arguments_leave_the_callers_right(build, count):
    profile = count(build("calls/dropped_arguments.S", *FREESTANDING))
    assert profile.stacks.ending_in("leaf") == {"_start;leaf": 5, "_start;descend;leaf": 10}
    assert profile.callers("descend") == {"_start": 5, "descend": 10}


def test_shared_code_counts_for_the_function_that_holds_it(build, count):
    assert count(build("calls/shared_code.S", *FREESTANDING)).self_costs == {
        "_start": 6, "jumps_into_middle": 1, "falls_through": 1, "shared": 8}


def test_stacks_tell_a_heavy_caller_from_a_light_one_at_every_depth(build, count):
    profile = count(build("calls/uneven_callers.c"))
    assert profile.stacks.ending_in("tick") == {
        f"main;{caller};{chain};tick": cost
        for caller, cost in (("light", 30), ("heavy", 30_000))
        for chain in ("outer", "outer;middle", "outer;middle;inner")}
    assert profile.callers("outer") == {"light": 10, "heavy": 10}


def test_cold_part_belongs_to_its_function(build, count):
    program = build("calls/cold_part.c")
    assert "hot.cold" in symbol_addresses(program)
    profile = count(program)
    assert profile.callers("hot") == {"main": 100}
    assert profile.callees("hot") == {"rare": 20, "tick": 100}
    assert profile.stacks.ending_in("tick") == {"main;hot;tick": 100, "main;hot;rare;tick": 20}


@pytest.mark.parametrize("flags", [
    "-O2",
    "-mindirect-branch=thunk",
    "-mindirect-branch=thunk-inline",
    "-mindirect-branch=thunk -mfunction-return=thunk",
])
def test_retpolines_are_plain_indirect_calls(build, count, flags):
    profile = count(build("calls/function_pointers.c", "-fcf-protection=none", *flags.split()))
    assert profile.callees("calls_pointer") == {"once": 10, "twice": 20}
    assert profile.callees("jumps_to_pointer") == {"once": 20, "twice": 10}
    assert profile.stacks.ending_in("tick") == {
        "main;calls_pointer;once;tick": 10, "main;calls_pointer;twice;tick": 40,
        "main;jumps_to_pointer;once;tick": 20, "main;jumps_to_pointer;twice;tick": 20}
    assert [name for name in profile.self_costs if "thunk" in name] == []
