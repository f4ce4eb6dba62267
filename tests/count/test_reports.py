"""From a run to its report: each view of a counted program has the true figures."""

import pytest

from harness.annotations import FREESTANDING


@pytest.fixture
def profile(build, count):
    return count(build("calls/tail_calls.S", *FREESTANDING))


def test_self_inclusive_and_calls(profile):
    assert {row["function"]: (row["self"], row["inclusive"], row["calls"])
            for row in profile.rows() if row["function"] != "_start"} == {
        "direct": (10, 46, 10), "conditional": (27, 36, 10), "indirect": (6, 9, 3),
        "leaf": (13, 13, 13)}


def test_tree(profile):
    assert [(row["depth"], row["function"], row["inclusive"])
            for row in profile.rows("--tree")] == [
        (0, "_start", 100), (1, "direct", 46), (2, "conditional", 36), (3, "indirect", 9),
        (4, "leaf", 3), (1, "leaf", 10)]


@pytest.mark.parametrize("side, function, expected", [
    ("callers", "leaf", [("_start", 10), ("indirect", 3)]),
    ("callees", "conditional", [("indirect", 3)]),
])
def test_neighbours(profile, side, function, expected):
    (found,) = profile.json(f"--{side}", function)["functions"]
    assert [(row["function"], row["calls"]) for row in found[side]] == expected


def test_profile_says_that_it_is_exact_and_whole(profile):
    summary = profile.json()
    assert [(event["name"], event["accuracy"], event["total"]) for event in summary["events"]] == [
        ("Ir", "exact", 100)]
    assert summary["caveats"] == []
    assert summary["command"].endswith("tail_calls")
