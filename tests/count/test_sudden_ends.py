"""However the program ends, the profile has everything that it did."""

import os
import signal

import pytest

from harness import processes
from harness.annotations import FREESTANDING, check_annotations
from harness.recording import Recording


def check_work_is_there(profile):
    assert profile.callers("tick") == {"main": 12345}
    assert profile.stacks.ending_in("tick") == {"main;tick": 12345}
    assert profile.callers("die") == {"main": 1}


@pytest.mark.parametrize("way, status", [
    ("fault", 128 + signal.SIGSEGV),
    ("lost-stack", 128 + signal.SIGSEGV),
    ("abort", 128 + signal.SIGABRT),
    ("kill", 128 + signal.SIGKILL),
    ("_exit", 9),
])
def test_program_ends_itself(build, count, way, status):
    check_work_is_there(count(build("signals/dies.c"), way, status=status, warns=True,
                              whole_stacks=way != "kill"))


def test_fatal_fault_does_not_count_the_rest_of_its_block(build, count):
    source = "signals/dies_in_block.S"
    profile = count(build(source, *FREESTANDING), status=128 + signal.SIGSEGV, warns=True)
    check_annotations(profile, source)


@pytest.mark.parametrize("way", ["spin", "block"])
@pytest.mark.parametrize("number, target", [
    (signal.SIGINT, "group"),  # Ctrl-C.
    (signal.SIGTERM, "group"),  # timeout(1).
    (signal.SIGTERM, "recorder"),  # A service manager.
    (signal.SIGKILL, "program"),
])
def test_signal_from_outside(build, callscope, tmp_path, way, number, target):
    with callscope.started("count", "-q", "--", build("signals/dies.c"), way,
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
                           ) as recorder:
        program = int(processes.read_line(recorder))
        os.kill({"group": -recorder.pid, "recorder": recorder.pid, "program": program}[target],
                number)
        assert processes.finish(recorder).status == 128 + number
    profile = Recording(callscope, tmp_path / "callscope.prof")
    profile.check_totals()
    check_work_is_there(profile)
