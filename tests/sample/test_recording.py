"""Targets, events, wall time, and the ways in which a recording ends."""

import json
import os
import signal

import pytest

from harness import processes
from harness.callscope import EXECUTABLE
from harness.samples import Samples
from harness.stacks import ordinary_user, resting, wait_until

FOREVER = 1_000_000


def thread_ids(process, count):
    wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == count)
    return sorted(set(map(int, os.listdir(f"/proc/{process.pid}/task"))) - {process.pid})


def test_running_process_and_one_thread(sample_both_ways, workloads):
    with resting(workloads, FOREVER, "threads", busy=True) as process:
        (other,) = thread_ids(process, 2)
        both = sample_both_ways("-p", process.pid, "-d", 0.3)
        one = sample_both_ways("-t", other, "-d", 0.3)
        assert process.poll() is None
    assert both.cost("main;threads;fifty;burn") > 0 and both.cost("other_thread;twenty;burn") > 0
    assert one.cost("other_thread") == one.total > 0


@pytest.mark.parametrize("ending", ["interrupt", "death of the target"])
def test_end_of_an_attached_recording(sample_both_ways, callscope, workloads, ending):
    with resting(workloads, FOREVER, "split", busy=True) as target:
        command = [*sample_both_ways.prefix, EXECUTABLE, "sample", "-p", target.pid, "--every", 0.3]
        with processes.started(command, **callscope.options()) as recorder:
            wait_until((callscope.directory / "callscope.prof.1").exists)
            recorder.send_signal(signal.SIGINT) if ending == "interrupt" else target.kill()
            assert processes.finish(recorder).status == 0
    assert Samples(callscope, "callscope.prof.1").cost("main;split") > 0
    assert Samples(callscope).report()["command"] == f"process {target.pid} (workloads)"


@pytest.mark.parametrize("send, number", [
    (os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["Ctrl-C", "to callscope alone"])
def test_signal_ends_the_command_and_leaves_a_profile(callscope, workloads, send, number):
    script = f"{workloads} 100 split >/dev/null; exec {workloads} {FOREVER} split"
    with callscope.started("sample", "sh", "-c", script) as recorder:
        assert processes.read_line(recorder) == "ready\n"
        send(recorder.pid, number)
        assert processes.finish(recorder).status == 128 + number
    assert Samples(callscope).cost("main;split") > 10


def test_input_output_and_status_pass_through(sample_both_ways, callscope):
    result = processes.run([*sample_both_ways.prefix, EXECUTABLE, "sample", "-q", "-o", "%p.prof",
                            "sh", "-c", "cat; echo $$; exit 7"], "in\n", **callscope.options())
    assert result.status == 7 and result.stdout.startswith("in\n")
    assert result.stderr.count("\n") == bool(sample_both_ways.prefix)
    callscope.output("report", f"{result.stdout.split()[1]}.prof")


def test_several_events_and_a_period(sample, workloads):
    samples = sample("-e", "page-faults/period=10/u,cpu-clock", "taskset", "-c",
                     min(os.sched_getaffinity(0)), workloads, 0, "page_faults")
    assert samples.read_again("--event", "page-faults/period=10/u").cost("main;page_faults") == 1000
    assert [event["name"] for event in samples.report()["events"]] == [
        "samples", "page-faults/period=10/u", "cpu-clock"]


def test_lost_samples_are_counted(callscope, perf_events, workloads):
    script = f"echo ready; read go; {workloads} 0 page_faults; touch done"
    with callscope.started("sample", "-e", "faults", "-c", 1, "sh", "-c", script) as recorder:
        assert processes.read_line(recorder) == "ready\n"
        recorder.send_signal(signal.SIGSTOP)
        print("go", file=recorder.stdin, flush=True)
        wait_until((callscope.directory / "done").exists)
        recorder.send_signal(signal.SIGCONT)
        summary = processes.finish(recorder).stderr.replace(",", "")
    lost = int(summary.split(" lost")[0].split("(")[-1])
    samples = Samples(callscope)
    assert lost > 0 and 1000 < lost + samples.total < 1600
    assert "The kernel dropped" in " ".join(samples.report()["caveats"])


# Without optimisation, a wait's stack depends on a register that only a stop shows.
@pytest.mark.parametrize("flags", [[], ["-O0"]], ids=["optimised", "frame pointers"])
def test_wall_time(sample_both_ways, build, flags):
    samples = sample_both_ways("--wall", "-F", 1000, build("sample/workloads.c", *flags), 100,
                               "naps")
    assert 280 <= samples.cost("main;naps;long_nap;usleep") <= 600
    assert 80 <= samples.cost("main;naps;short_nap;usleep") <= 300
    assert samples.cost("main;naps;split") >= 50
    assert samples.read_again("--event", "cpu-clock").cost("usleep") < 50_000_000


def test_wall_time_of_threads_that_never_wake(sample_both_ways, build):
    with resting(build("unwind/shapes.c"), "wait", "threads") as process:
        samples = sample_both_ways("--wall", "-F", 100, "-d", 0.3, "-p", process.pid)
    assert samples.cost("main;outer;threads;inner;rest;pause") * 3 == samples.cost("worker;pause")
    assert samples.cost("worker;pause") * 4 == samples.total * 3 > 0


def test_program_is_unharmed(sample_both_ways, build, callscope):
    command = [*sample_both_ways.prefix, EXECUTABLE, "sample", "--wall", "-F", 1000, "--every", 0.3,
               build("unwind/unharmed.c", "-O0")]
    with resting(*command, busy=True, **callscope.options()) as recorder:
        wait_until((callscope.directory / "callscope.prof.1").exists)
        assert processes.finish(recorder, "").stdout == "0 interruptions, 0 lost signals\n"
    assert Samples(callscope, "callscope.prof.1").cost("waits_in_epoll;epoll_wait") > 0


def test_threads_that_die_while_they_are_stopped(sample_both_ways, workloads):
    script = f"for i in $(seq 100); do {workloads} {FOREVER} sudden_exit; done"
    assert sample_both_ways("-F", 10_000, "sh", "-c", script).result.stdout == "ready\n" * 100


def test_duration_does_not_kill_the_command(sample_both_ways):
    result = sample_both_ways("-d", 0.01, "sh", "-c",
                              "until [ -e *.prof ]; do :; done; echo on").result
    assert result.stdout == "on\n"


def test_timeline(sample, callscope, workloads):
    samples = sample("--wall", workloads, 50, "naps")
    threads = json.loads(callscope.output("convert", "--to", "firefox"))["threads"]
    gaps = threads[0]["samples"]["timeDeltas"]
    assert min(gaps) >= 0 and max(gaps) > 290 and sum(gaps) > 440
    assert sum(threads[0]["samples"]["weight"]) == samples.total


def test_top(callscope, workloads):
    with resting(workloads, FOREVER, "split", busy=True) as process:
        text = callscope.output("top", "-p", process.pid, "--interval", 0.2, "--iterations", 2)
        report = json.loads(callscope.output("top", "-p", process.pid, "--json", "-d", 0.3))
    assert text.count(f"process {process.pid} (workloads)") == 2 and text.count("burn") == 2
    assert report["rows"][0]["function"] == "burn"


def test_top_on_a_terminal_takes_keys(callscope, workloads):
    ours, theirs = os.openpty()
    terminal = dict.fromkeys(("stdin", "stdout"), theirs)
    with resting(workloads, FOREVER, "split", busy=True) as process:
        with callscope.started("top", "-p", process.pid, "--interval", 0.1, **terminal) as top:
            def press_after(wanted, key):
                shown = b""
                while wanted not in shown:
                    processes.wait_until_readable(ours)
                    shown += os.read(ours, 65536)
                os.write(ours, key)

            press_after(b"burn", b"t")
            press_after(b"Thread", b"q")
            press_after(b"\x1b[?1049l", b"")
            assert processes.finish(top).status == 0
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("arguments, status, message", [
    ([], 125, "nothing to sample"),
    (["absent"], 127, "cannot run absent: not found"),
    (["/etc/passwd"], 126, "Permission denied"),
    (["-o", "absent/x", "touch", "ran"], 125, "absent/x"),
    (["-e", "cyclez", "touch", "ran"], 125, "cannot sample 'cyclez': it is unknown"),
    (["-F", "0", "true"], 125, "from 1 to"),
    (["-F", "9", "-c", "9", "true"], 125, "-F does not go with -c"),
    (["-d", "soon", "true"], 125, "a number of seconds"),
    (["-p", "99999999"], 125, "there is no process 99999999"),
    (["--wall", "-e", "faults", "true"], 125, "--wall measures time"),
])
def test_failures_leave_nothing(callscope, arguments, status, message):
    result = callscope.run("sample", *arguments)
    assert result.status == status and message in result.stderr
    assert list(callscope.directory.iterdir()) == []


def test_timer_cannot_count_other_events(callscope, without_perf):
    result = processes.run([*without_perf, EXECUTABLE, "sample", "-e", "faults", "true"],
                           **callscope.options())
    assert result.status == 125 and "perf events are forbidden" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs two users")
def test_process_of_another_user(workloads):
    with ordinary_user() as (_, user), resting(workloads, FOREVER, "split", busy=True) as process:
        result = processes.run(["./callscope", "sample", "-p", process.pid], **user)
    assert result.status == 125 and "Run callscope as root" in result.stderr
