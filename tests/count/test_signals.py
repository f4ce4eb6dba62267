"""Signals arrive as the kernel gives them, and counts stay exact across them."""

import pytest

from harness.annotations import FREESTANDING, annotated
from harness.compiler import PROGRAMS


def printed_numbers(profile):
    assert profile.result.status == 0, profile.result.stderr
    return [int(word) for word in profile.result.stdout.split()]


def test_fault_in_the_middle_of_a_block(build, count):
    source = "signals/fault_in_block.S"
    profile = count(build(source, *FREESTANDING))
    assert profile.line_costs(source) == annotated(source, "Ir")
    assert profile.stacks.ending_in("repair") == {"_start;trampoline;repair": 20}
    assert (profile.calls("repair"), profile.calls("skip")) == (10, 10)


@pytest.mark.parametrize("linking", ["-pie", "-static"])
def test_faults_show_the_programs_own_state(build, count, linking):
    profile = count(build("signals/fault_contexts.c", linking))
    assert profile.calls("on_fault") == 24
    assert profile.callers("loads") == {"main": 4}


def test_rep_instruction_that_faults_counts_each_element_once(build, count):
    profile = count(build("signals/fault_in_rep.c"))
    assert profile.calls("open_page") == 3
    assert profile.self_costs["fill"] == 3 + 16384 + 1


def test_handler_edits_the_context(build, count):
    profile = count(build("signals/edits_context.c"))
    assert profile.calls("editor") == 10
    assert profile.stacks.ending_in("tick") == {"main;tick": 10}


@pytest.mark.parametrize("arguments", [[], ["alternate stack"]], ids=str)
def test_handler_returns_or_jumps_out(build, count, arguments):
    assert count(build("signals/leaves_handler.c"), *arguments).stacks.ending_in("tick") == {
        "main;catcher;interrupted;__restore_rt;handler;tick": 20,
        "main;catcher;interrupted;tick": 20,
        "main;catcher;tick": 60}


def test_stack_overflow(build, record):
    profile = record(build("signals/stack_overflow.c"))
    assert [profile.calls("descend")] == printed_numbers(profile)
    assert profile.calls("on_overflow") == 2
    assert profile.stacks.ending_in("tick", start="overflow") == {"overflow;tick": 2}


def test_interrupted_and_restarted_system_calls_count_once(build, count):
    profile = count(build("signals/interrupted_read.c"))
    assert (profile.calls("read_byte"), profile.self_costs["read_byte"]) == (2, 8)


def test_signal_just_before_a_blocking_call_is_not_lost(build, count):
    assert count(build("signals/no_lost_wakeup.c")).calls("wake") == 2000


def test_masks_queues_and_nesting(build, count):
    profile = count(build("signals/masks_and_order.c"))
    assert (profile.calls("nest"), profile.calls("report")) == (1, 5)


def test_timer_storm_changes_no_count(build, record):
    profile = record(build("signals/timer_storm.c"))
    rounds, signals = printed_numbers(profile)
    assert profile.calls("on_alarm") == signals
    assert profile.callers("spin") == {"jumper": rounds}
    assert profile.stacks.ending_in("spin") == {"main;round_of_work;jumper;spin": 7 * rounds}
    assert profile.stacks.ending_in("tick") == {"main;round_of_work;tick": 2 * rounds}


def test_timer_storm_changes_no_register(build, record):
    profile = record(build("state/registers.c", PROGRAMS / "state/register_probes.S"), 3000)
    rounds, signals = printed_numbers(profile)
    assert (profile.calls("leaf"), profile.calls("on_alarm")) == (3 * rounds, signals)
