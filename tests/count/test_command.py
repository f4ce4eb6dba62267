"""What `count` passes through, and where it writes."""

import socket

import pytest

from harness.recording import Recording


@pytest.fixture
def echo(build):
    return build("state/echo.c")


@pytest.mark.parametrize("status", [0, 1, 125, 255])
def test_input_output_arguments_and_status_pass_through(count, echo, status):
    profile = count(echo, status, "", "two words", "-q", "--", input="abc\n", status=status)
    assert profile.result.stdout == "abc\n"
    assert profile.callers("tick") == {"main": 4}


def test_program_is_found_on_the_path(count, echo):
    profile = count("echo", input="ab", env={"PATH": f"/nowhere:{echo.parent}:/usr/bin"})
    assert profile.calls("tick") == 2


def test_summary_goes_to_standard_error(callscope, echo):
    result = callscope.run("count", "--", echo, input="text")
    assert (result.status, result.stdout) == (0, "text")
    assert "callscope.prof" in result.stderr


def test_previous_default_profile_is_kept(callscope, echo, tmp_path):
    for text in ("a", "abc"):
        callscope.output("count", "--", echo, input=text)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "callscope.prof", "callscope.prof.old"]
    assert Recording(callscope, tmp_path / "callscope.prof").calls("tick") == 3
    assert Recording(callscope, tmp_path / "callscope.prof.old").calls("tick") == 1


def test_output_name_expands(callscope, tmp_path):
    pid = callscope.output("count", "-o", "%q{JOB}.%h.%p", "--", "sh", "-c", "echo $$",
                           env={"JOB": "nightly"}).strip()
    assert [path.name for path in tmp_path.iterdir()] == [f"nightly.{socket.gethostname()}.{pid}"]


def test_profile_stays_where_it_was_asked_for_when_the_program_moves(callscope, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    callscope.output("count", "--", "sh", "-c", "cd elsewhere")
    assert [path.parent for path in tmp_path.rglob("*.prof")] == [tmp_path]


def test_two_runs_count_the_same(build, count):
    program = build("calls/algorithms.c")
    first, second = count(program), count(program)
    assert first.costs_in(program) == second.costs_in(program)
    assert first.stacks.ending_in("compare") == second.stacks.ending_in("compare") != {}
