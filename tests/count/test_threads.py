"""Threads run as they do natively, each with exact counts."""

import re


def test_threads_in_the_same_code_lose_no_count(build, count):
    profile = count(build("threads/contention.c"))
    assert profile.callers("tick") == {"worker": 10_000_000}
    assert profile.stacks.ending_in("tick", start="worker") == {"worker;tick": 10_000_000}
    assert [stack for stack in profile.stacks.costs if {"main", "worker"} <= set(stack)] == []


def test_threads_are_kept_apart_under_their_names(build, count):
    rows = count(build("threads/contention.c")).rows("--by", "thread")
    costs = {int(match[1]): row["self"] for row in rows
             if (match := re.search(r"worker-(\d)", row["thread"]))}
    assert len(rows) == 5
    # Each round is a call, a return and the loop's few instructions.
    per_round = costs[1] // 1_000_000
    assert per_round > 2
    assert {number: cost // 1_000_000 for number, cost in costs.items()} == {
        number: number * per_round for number in (1, 2, 3, 4)}


def test_spinning_threads_do_not_starve_each_other(build, count):
    assert count(build("threads/spin_lock_step.c")).callers("tick") == {"player": 100}


def test_thousands_of_short_threads(build, count):
    profile = count(build("threads/many_short.c"))
    assert (profile.calls("worker"), profile.callers("tick")) == (3000, {"worker": 9000})


def test_cancellation(build, count):
    profile = count(build("threads/cancellation.c"))
    assert profile.stacks.ending_in("tick", start="victim") == {"victim;clean_up;tick": 20}


def test_main_thread_exits_first(build, count):
    profile = count(build("threads/main_exits_first.c"), status=3)
    assert profile.callers("tick") == {"main": 5, "survivor": 1000, "latecomer": 7}


def test_exit_while_other_threads_run(build, count):
    profile = count(build("threads/exit_while_others_run.c"), status=4, whole_stacks=False)
    assert profile.callers("tick") == {"worker": 2000}
    assert profile.stacks.ending_in("tick", start="worker") == {"worker;tick": 2000}


def test_thread_made_by_clone(build, count):
    assert count(build("threads/raw_clone.c")).callers("tick") == {"cloned": 100}
