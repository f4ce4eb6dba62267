"""`stack -p`: its layout, and that the process goes on unharmed."""

import ctypes
import os
import random
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from harness import processes
from harness.callscope import EXECUTABLE
from harness.stacks import (NO_TABLES, TARGETS, Stacks, ordinary_user, resting, thread_states,
                            wait_until)

PTRACE = 101
PTRACE_SEIZE = 0x4206
UNHARMED = "0 interruptions, 0 lost signals\n"


def text_of(callscope, program, shape, *options):
    with resting(program, "wait", shape) as process:
        result = callscope.run("stack", "-p", process.pid, *options)
    return re.sub(r"0x[0-9a-f]{16}", "PC", result.stdout.replace(str(process.pid), "N")), result


def test_layout(callscope, shapes):
    text, result = text_of(callscope, shapes, "plain")
    assert text.startswith("PID N - process\nTID N:\n#0  PC pause\n#1  PC rest\n#2  PC inner\n")
    assert text.endswith("#8  PC _start\n") and (result.status, result.stderr) == (0, "")


def test_guesses_are_marked(callscope, build):
    text, _ = text_of(callscope, build("unwind/shapes.c", *NO_TABLES), "plain", "-m")
    assert re.search(r"#1  PC rest - \S+\n#2  PC inner - \S+/shapes \[frame pointer]\n", text)
    assert text.endswith("/shapes [unwind tables, after a guess]\n")


def test_inlines_and_sources(callscope, shapes):
    text, _ = text_of(callscope, shapes, "inlines", "-i", "-s")
    source = Path(__file__).parents[1] / "programs/unwind/shapes.c"
    line = source.read_text().split("CALLS(inlines")[0].count("\n")
    assert (f"#3  PC inlined_callee\n    {source}:{line}\n"
            f"#4  PC inlines\n    {source}:{line + 1}\n") in text


def test_other_flags_of_eu_stack(callscope, shapes):
    text, _ = text_of(callscope, shapes, "plain", "-q", "-a", "-b", "-l")
    assert re.search(r"#0  PC    \n    \[\w{40}]@0x\w+000\+0x\w+\n#1  PC - 1\n", text)
    assert re.match(rf"PID N - process module memory map\nPC-PC shapes\n  \[\w+]\n  {shapes}\n",
                    text)


@pytest.mark.parametrize("limit, lines, status", [(3, 3, 1), (9, 9, 0), (0, 9, 0)])
def test_frame_limit(callscope, shapes, limit, lines, status):
    text, result = text_of(callscope, shapes, "plain", "-n", limit)
    assert (text.count("#"), result.status) == (lines, status)
    assert ("incomplete: it has more frames than -n allows" in result.stderr) == (status == 1)


def test_threads_alone_and_in_groups(callscope, stack, shapes):
    with resting(shapes, "wait", "threads") as process:
        stacks = stack("-p", process.pid)
        tids = [thread["tid"] for thread in stacks.threads]
        assert len(tids) == 4 and stacks.status == 0
        assert stacks.names("worker", None, stacks.threads[3])[:2] == ["worker", "start_thread"]
        assert stack("-p", process.pid, "--group").threads[1]["tids"] == tids[1:]
        assert "\nTID {}, {}, {} (3 threads):\n".format(*tids[1:]) in callscope.output(
            "stack", "-g", "-p", process.pid)
        assert [thread["tid"] for thread in stack("-1", "-p", tids[2]).threads] == [tids[2]]


@pytest.mark.parametrize("architecture", ["x86-64", "i386"])
@pytest.mark.parametrize("shape", ["plain", "deep", "alternate"])
def test_running_thread(build, stack, architecture, shape):
    program = TARGETS[architecture].build(build, "unwind/shapes.c")
    with resting(program, "spin", shape, busy=True) as process:
        assert stack("-p", process.pid).names(shape) == [shape, "outer", "main"]


def test_blocked_thread_is_not_woken(stack, shapes):
    with resting(shapes, "wait", "plain") as process:
        status = Path(f"/proc/{process.pid}/status")
        stack("-p", process.pid)
        switches = re.findall(r"ctxt_switches:.*", status.read_text())
        stack("-p", process.pid)
        assert re.findall(r"ctxt_switches:.*", status.read_text()) == switches


def test_stopped_process_stays_stopped(build, stack):
    with resting(build("unwind/shapes.c", "-O0"), "wait", "plain") as process:
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: thread_states(process.pid) == "T")
        assert stack("-p", process.pid).names("plain") == ["plain", "outer", "main"]
        wait_until(lambda: thread_states(process.pid) == "T")


# Without optimisation a blocked thread has to be stopped, for its frame pointer.
@pytest.mark.parametrize("architecture", ["x86-64", "i386"])
def test_no_signal_is_lost_and_no_call_fails(build, stack, architecture):
    program = TARGETS[architecture].build(build, "unwind/unharmed.c", "-O0")
    with resting(program, busy=True) as process:
        seen = {frame["function"] for _ in range(25) for thread in stack("-p", process.pid).threads
                for frame in thread["frames"]}
        assert {"waits_in_epoll", "waits_for_signal", "waits_on_socket", "takes_signals"} < seen
        assert processes.finish(process, "").stdout == UNHARMED


def test_process_survives_the_death_of_callscope(build, callscope):
    chance = random.Random(1)
    with resting(build("unwind/unharmed.c", "-O0"), busy=True) as process:
        for _ in range(80):
            with callscope.started("stack", "-p", process.pid):
                time.sleep(chance.uniform(0, 0.005))
        wait_until(lambda: thread_states(process.pid)[0] == "S")
        assert processes.finish(process, "").stdout == UNHARMED


def test_main_thread_has_ended(build, stack):
    with resting(build("unwind/odd_places.c"), "orphan") as process:
        stacks = stack("-p", process.pid)
    assert (len(stacks.threads), stacks.status) == (1, 0)
    assert stacks.names(last="start_thread") == ["rest", "outlives_main", "start_thread"]


def test_thread_that_cannot_be_stopped(build, stack):
    with resting(build("unwind/odd_places.c"), "vfork") as process:
        assert stack("-p", process.pid).names("vfork") == ["vfork", "main"]


def test_generated_code(build, stack):
    with resting(build("unwind/odd_places.c"), "jit") as process:
        try:
            assert stack("-p", process.pid).names() == ["rest", "generated caller", "main"]
        finally:
            os.unlink(f"/tmp/perf-{process.pid}.map")


def test_deleted_program_and_library_as_an_ordinary_user(build, shapes):
    library = build("unwind/library.c", "-shared", "-fPIC")
    with ordinary_user(build("unwind/odd_places.c"), library) as (folder, user):
        with resting("./odd_places", "library", "./library", **user) as process:
            for name in ("odd_places", "library"):
                (folder / name).unlink()
                shutil.copy(shapes, folder / name)
            result = processes.run(["./callscope", "stack", "--json", "-p", process.pid], **user)
    if "ptrace_scope" in result.stderr:
        pytest.skip("Yama forbids it")
    assert Stacks(result).names() == ["rest", "through_library", "main"]


def test_other_mount_namespace(build, stack, tmp_path):
    if processes.run(["unshare", "-Urm", "true"]).status != 0:
        pytest.skip("namespaces are forbidden")
    library = build("unwind/library.c", "-shared", "-fPIC")
    script = f"mount -t tmpfs none {tmp_path} && cp {library} {tmp_path} && exec $0 library $1"
    with resting("unshare", "-Urm", "sh", "-c", script, build("unwind/odd_places.c"),
                 tmp_path / "library") as process:
        assert not (tmp_path / "library").exists()
        assert stack("-p", process.pid, "-s").frame("through_library")["line"] == 3


def test_refusal_by_seccomp(build, shapes):
    with resting(shapes, "spin", "plain", busy=True) as process:
        result = processes.run([build("unwind/forbid.c"), PTRACE, EXECUTABLE, "stack", "-p",
                                process.pid])
    assert result.status == 2 and "a seccomp filter forbids ptrace" in result.stderr


def test_refusal_for_a_traced_process(callscope, shapes):
    with resting(shapes, "spin", "plain", busy=True) as process:
        assert ctypes.CDLL(None).ptrace(PTRACE_SEIZE, process.pid, 0, 0) == 0
        result = callscope.run("stack", "-p", process.pid)
    assert result.status == 2 and "traces it already" in result.stderr


def test_refusal_for_a_private_process(build):
    with ordinary_user(build("unwind/odd_places.c")) as (_, user):
        with resting("./odd_places", "private", **user) as process:
            result = processes.run(["./callscope", "stack", "-p", process.pid], **user)
    assert result.status == 2 and "it is not dumpable" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs two users")
def test_refusal_for_another_user(shapes):
    with ordinary_user() as (_, user), resting(shapes, "wait", "plain") as process:
        result = processes.run(["./callscope", "stack", "-p", process.pid], **user)
    assert result.status == 2 and "it belongs to user 0" in result.stderr


@pytest.mark.parametrize("arguments, status, message", [
    ([], 64, "give either -p PID or --core FILE"),
    (["-p", "1x"], 64, "takes a whole number"),
    (["-p", "99999999", "-e", "x"], 64, "-e goes with --core"),
    (["-p", "99999999"], 2, "there is no process 99999999"),
    (["--core", "absent"], 2, "cannot open absent: No such file"),
    (["--core", "/bin/true"], 2, "not a core file"),
    (["--core", "/dev/zero"], 2, "not an ELF file"),
])
def test_wrong_usage_and_failures(callscope, arguments, status, message):
    result = callscope.run("stack", *arguments)
    assert (result.status, result.stdout) == (status, "") and message in result.stderr
