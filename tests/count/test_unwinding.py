"""After longjmp or an exception, later calls have their true callers."""

import pytest


@pytest.mark.parametrize("flags", ["-pie", "-static", "-O0", "-D_FORTIFY_SOURCE=2"])
def test_longjmp(build, count, flags):
    profile = count(build("calls/longjmp.c", flags))
    assert profile.callers("catcher") == {"main": 100}
    assert profile.callers("descend") == {"catcher": 100, "descend": 100}
    assert profile.stacks.ending_in("tick") == {
        "main;catcher;descend;jumper;tick": 100, "main;catcher;tick": 200, "main;tick": 3}


@pytest.mark.parametrize("flags", ["-pie", "-static", "-O0"])
def test_exceptions(build, count, flags):
    profile = count(build("calls/exceptions.cc", flags))
    assert profile.callers("catcher") == {"main": 10}
    assert profile.callers("rethrows") == {"catcher": 10}
    assert profile.callers("cleans_up") == {"rethrows": 10}
    assert profile.stacks.ending_in("tick") == {
        "main;catcher;rethrows;cleans_up;tick": 10, "main;catcher;rethrows;tick": 20,
        "main;catcher;tick": 30, "main;tick": 4}
