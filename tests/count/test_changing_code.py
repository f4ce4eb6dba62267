"""Code that is loaded, unloaded, generated and rewritten."""

from pathlib import Path

import pytest

from harness.recording import GENERATED_CODE


def test_libraries_that_take_turns_at_one_address(build, count):
    arguments = [word for name in ("one", "another") for word in (
        build("code/plugin.c", "-shared", "-fPIC", f"-DNAME={name}", name=f"{name}.so"), name)]
    profile = count(build("code/reloads.c"), *arguments)
    assert (profile.callers("one"), profile.callers("another")) == ({"main": 15}, {"main": 45})
    assert (profile.self_costs["one"], profile.self_costs["another"]) == (30, 90)


@pytest.mark.parametrize("way", ["in-place", "second-mapping", "mprotect", "mmap", "mremap", "read",
                                 "thread"])
def test_rewritten_code_runs_in_its_new_form(build, count, way):
    profile = count(build("code/rewrites.c"), way, whole_stacks=False)
    assert sum(profile.callees("expect").values()) == 500
    assert sum(profile.costs_in(GENERATED_CODE).values()) == 1000


@pytest.mark.parametrize("way", [
    "in-place", "rep", "second-mapping", "mprotect", "mmap", "moving", "moving-over", "read",
    "readv", "ioctl", "blocked", "handler", "signal-stack", "stack", "worker", "fork"])
def test_hot_code_is_guarded_and_still_runs_in_its_new_form(build, record, way):
    profile = record(build("code/rewrites_hot.c"), way, whole_stacks=False)
    assert (profile.result.status, profile.result.stderr) == (0, "")
    assert profile.result.stdout == ("0\n" if way == "second-mapping" else "3\n")
    assert sum(profile.callees("expect").values()) == 900_001
    assert sum(profile.costs_in(GENERATED_CODE).values()) == 2 * (900_001 + 3 * (way == "fork"))


def test_hot_code_that_changes_its_next_instruction(build, count):
    profile = count(build("code/modifies_itself_hot.c"), whole_stacks=False)
    assert sum(profile.costs_in(GENERATED_CODE).values()) == 900_000


def test_code_that_is_patched_while_it_is_translated(build, count):
    profile = count(build("code/patched_while_running.c"), whole_stacks=False)
    assert sum(profile.costs_in(GENERATED_CODE).values()) == 90_000


def test_code_that_changes_its_next_instruction(build, count):
    profile = count(build("code/modifies_itself.c"), whole_stacks=False)
    assert sum(profile.costs_in(GENERATED_CODE).values()) == 300


@pytest.mark.parametrize("flags", [[], ["--cache-sim", "--branch-sim"]], ids=["plain", "simulated"])
def test_checking_generated_code_keeps_its_registers_and_flags(build, count, flags):
    profile = count(build("code/keeps_state.c"), flags=flags)
    assert profile.result.stdout == f"{sum(n + 50 + (n < 50) + n // 10 for n in range(100))}\n"
    assert profile.self_costs["[generated code]"] == 800


def test_patched_function_keeps_its_name(build, count):
    profile = count(build("code/patches_text.c"))
    assert (profile.callers("patched"), profile.self_costs["patched"]) == ({"expect": 30}, 60)


def test_names_from_a_perf_map(build, record):
    profile = record(build("code/perf_map.c"), whole_stacks=False)
    Path(profile.result.stdout.strip()).unlink()
    callees = profile.callees("expect")
    assert (callees.pop("first"), callees.pop("JS:*second script.js:3")) == (10, 20)
    assert list(callees.values()) == [30]
    assert profile.stacks.ending_in("first") == {"main;expect;first": 20}


def test_names_from_a_jitdump_follow_the_code_at_an_address(build, count):
    profile = count(build("code/jitdump.c"), whole_stacks=False)
    assert profile.callees("expect") == {"earlier": 10, "later": 20}
    assert (profile.self_costs["earlier"], profile.self_costs["later"]) == (20, 40)
