"""Past the limit on contexts, totals and calls stay exact, and the profile says what it merged."""

MERGED = "[merged stacks]"


def test_default_limit_keeps_every_stack(build, count):
    profile = count(build("stacks/many_contexts.c"))
    assert list(profile.stacks.ending_in("tick").values()) == [1] * 4**7
    assert profile.caveats == ""


def test_past_the_limit(build, count):
    program = build("stacks/many_contexts.c")
    whole, limited = count(program), count(program, flags=["--max-contexts", "2000"], warns=True)
    assert limited.costs_in(program) == whole.costs_in(program)
    assert limited.callers("tick") == {f"level7{letter}": 4**6 for letter in "abcd"}
    assert limited.callers("level7a") == {f"level6{letter}": 4**5 for letter in "abcd"}
    assert len(limited.stacks.costs) < 3000
    assert limited.stacks.inclusive(MERGED) > 0
    assert "merged" in limited.caveats
