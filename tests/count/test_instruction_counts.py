"""Counts of single instructions and jumps, on programs where every instruction is known."""

import pytest

from harness.annotations import FREESTANDING, annotated, check_annotations
from harness.binaries import symbol_addresses
from harness.compiler import PROGRAMS
from harness.graph import totals

SOURCES = sorted(f"instructions/{path.name}" for path in PROGRAMS.glob("instructions/*.S"))


@pytest.mark.parametrize("flags", [[], ["--cache-sim", "--branch-sim"]], ids=["plain", "simulated"])
@pytest.mark.parametrize("source", SOURCES)
def test_counts_equal_those_in_the_source(build, count, source, flags):
    profile = count(build(source, *FREESTANDING), flags=flags)
    check_annotations(profile, source)
    assert profile.total == sum(annotated(source, "Ir").values())


def test_rip_relative_operands_work_far_from_address_zero(build, count):
    source = "instructions/rip_relative.S"
    check_annotations(count(build(source, "-nostdlib", "-static-pie")), source)


def test_indirect_jump_is_counted_by_target(build, count):
    program = build("instructions/jump_table.S", *FREESTANDING)
    address = symbol_addresses(program)
    taken = totals((target, times) for (_, target), times in count(program).file.taken.items())
    assert (taken[address["rare"]], taken[address["common"]]) == (10, 30)


def test_conditional_jumps_have_not_taken_counts(build, count):
    profile = count(build("instructions/side_exits.S", *FREESTANDING))
    not_taken = [times for _, times in sorted(profile.file.not_taken.items())]
    # The jump that is never taken may be left out, as Callgrind leaves it out.
    assert not_taken in ([50, 25, 23, 1], [50, 25, 25, 23, 1])


def test_registers_flags_and_red_zone_survive_control_transfers(build, count):
    profile = count(build("state/registers.c", PROGRAMS / "state/register_probes.S"))
    assert profile.callers("leaf") == {
        "across_call": 200, "across_indirect_call": 200, "jumps_indirectly": 200}
