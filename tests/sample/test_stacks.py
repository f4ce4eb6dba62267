"""Whole stacks with the right names, in the right proportions."""

import os
import re
import shutil

import pytest

from bench.workloads import CORE, RUNTIMES
from harness import processes
from harness.samples import TIMER_NOTICE, Samples
from harness.stacks import NO_TABLES, TARGETS, ordinary_user


@pytest.mark.parametrize("architecture", ["x86-64", "i386"])
def test_split(sample_both_ways, build, architecture):
    program = TARGETS[architecture].build(build, "sample/workloads.c")
    samples = sample_both_ways("-F", 2000, program, 400, "split")
    samples.check_split("_start;__libc_start_main;__libc_start_call_main;main;split"
                        if architecture == "x86-64" else "main;split")
    assert samples.read_again("--exact-frames").cost("main;split") == samples.cost("main;split")


def test_costs_are_cpu_time_and_the_summary_counts_them(sample_both_ways, workloads):
    samples = sample_both_ways("-F", 1000, workloads, 300, "split")
    assert 250 <= samples.total <= 600
    assert samples.read_again("--event", "cpu-clock" if sample_both_ways.prefix else
                              samples.report()["events"][1]["name"]).total > 10_000 * samples.total
    assert re.search(rf"took {samples.total} samples \(\d+ lost, 0 throttled\), [\d.]+% with whole",
                     samples.result.stderr)


@pytest.mark.parametrize("program", ["cc1plus", "python3", "sqlite3"])
def test_real_programs_reach_their_entry(callscope, perf_events, tmp_path, program):
    callscope.output("sample", "--", *CORE[program].prepare(tmp_path, 1.5))
    samples = Samples(callscope)
    assert samples.total > 200 and samples.share_reaching_entry() >= 0.995
    assert samples.cost("__libc_start_main") > 0.9 * samples.total


def test_go_stacks_end_where_the_runtime_changes_stacks(sample, tmp_path):
    samples = sample(*RUNTIMES["go"].prepare(tmp_path, 0.3))
    assert samples.cost("runtime.goexit.abi0;runtime.main;main.main") > 0
    callers = {stack.split(";runtime.systemstack.abi0;runtime.gc")[0] for stack in samples.stacks
               if ";runtime.systemstack.abi0;runtime.gc" in stack}
    assert callers == {""}


def test_5000_frames_deep(sample, workloads):
    samples = sample(workloads, 800, "deep")
    below = ";".join(["descend"] * 5000) + ";burn"
    assert samples.cost("main;deep", below) >= 0.99 * samples.cost("burn")
    assert samples.cost("main;deep;deep_long") > samples.cost("main;deep;deep_short") > 0
    exact = samples.read_again("--exact-frames")
    assert exact.cost("main", "burn") == 0
    assert exact.cost("[incomplete stack];descend", "burn") == samples.cost("burn")


def test_no_stack_is_pieced_together_from_two_moments(sample, workloads):
    samples = sample(workloads, 500, "changing_depth")
    callers = {stack.split(";descend;")[0].split(";")[-1] for stack in samples.stacks
               if ";descend;" in stack}
    assert callers <= {"changing_depth", "[missing frames]", "[incomplete stack]"}
    assert samples.cost("main;changing_depth;descend") > 0.7 * samples.cost("descend")


@pytest.mark.parametrize("workload, path", [
    ("huge_frame", ["main;huge_frame;split"]),
    ("by_pointer", ["main;by_pointer;tail_called;descend"]),
    ("alternate", ["main;alternate;raise", "__restore_rt;handler"])])
def test_beyond_the_copy(sample, workloads, workload, path):
    samples = sample(workloads, 400, workload)
    assert samples.cost(*path, "burn") >= 0.99 * samples.cost("burn") > 100


def test_missing_frames_are_marked(sample, workloads):
    samples = sample(workloads, 400, "gap")
    assert samples.cost("main", "[missing frames];opaque;burn") > samples.cost("opaque") / 2
    exact = samples.read_again("--exact-frames")
    assert exact.cost("[incomplete stack];opaque") == samples.cost("opaque")


def test_frame_pointers_are_guesses(sample_both_ways, build):
    program = build("sample/workloads.c", *NO_TABLES)
    samples = sample_both_ways("-F", 2000, program, 300, "split")
    samples.check_split()
    exact = samples.read_again("--exact-frames")
    assert exact.cost("[incomplete stack];burn") == samples.cost("burn")
    callers = samples.report("--exact-frames", "--callers", "burn")["functions"][0]["callers"]
    assert [row["function"] for row in callers] == ["[incomplete stack]"]
    recorded_so = sample_both_ways("--exact-frames", program, 100, "split")
    assert recorded_so.cost("[incomplete stack];burn") == recorded_so.cost("burn") > 0


def test_kernel_frames_join_the_user_stack(sample, workloads):
    samples = sample(workloads, 200, "system_calls")
    if "the kernel is left out" in samples.result.stderr or "kptr" in samples.result.stderr:
        pytest.skip("this user may not sample the kernel")
    assert samples.cost("main;system_calls;getppid", "do_syscall_64") > 0


def test_process_tree(sample_both_ways, workloads):
    samples = sample_both_ways("sh", "-c", f"{workloads} 100 forks && {workloads} 100 threads")
    for path in ("main;forks;thirty", "main;forks;fifty", "main;threads;fifty",
                 "start_thread;other_thread;twenty"):
        assert samples.cost(path) > 5
    assert "other" in [row["thread"] for row in samples.report("--by", "thread")["rows"]]
    commands = [row["command"] for row in samples.report("--by", "process")["rows"]]
    assert commands.count(f"{workloads} 100 forks") == 2


def test_process_outlives_its_main_thread(sample_both_ways, workloads):
    assert sample_both_ways(workloads, 100, "orphan").cost("other_thread;twenty;burn") > 10


def test_short_lived_processes(sample, workloads):
    samples = sample("-F", 5000, "sh", "-c", f"for i in $(seq 40); do {workloads} 2 split; done")
    assert samples.cost("main;split;fifty;burn") > 20
    assert samples.cost("[unknown code]") + samples.cost("[incomplete stack]") < samples.total / 20


def test_deleted_program(sample_both_ways, workloads, tmp_path):
    shutil.copy(workloads, tmp_path / "doomed")
    samples = sample_both_ways("sh", "-c", "exec 3<doomed; rm doomed; /dev/fd/3 200 split")
    assert samples.cost("main;split;fifty;burn") > 5


def test_container(sample, workloads, tmp_path):
    unshare = ["unshare", "-Urmpf"]
    if processes.run([*unshare, "true"]).status != 0:
        pytest.skip("namespaces are forbidden")
    (tmp_path / "inner").mkdir()
    script = f"mount -t tmpfs none inner && cp {workloads} inner/own && inner/own 200 split"
    assert sample(*unshare, "sh", "-c", script).cost("main;split;fifty;burn") > 20


def test_ordinary_user(callscope, perf_events, workloads):
    with ordinary_user(workloads) as (folder, user):
        result = processes.run(["./callscope", "sample", "./workloads", 500, "huge_frame"], **user)
        assert result.status == 0, result.stderr
        if TIMER_NOTICE in result.stderr:
            pytest.skip("perf events are forbidden to ordinary users")
        Samples(callscope, folder / "callscope.prof").check_split("main;huge_frame;split")


def test_jitdump_tells_functions_at_one_address_apart(sample, build):
    sample(build("sample/jitdump.c")).check_shares(
        {"main;load_and_run;first": 0.25, "main;load_and_run;second": 0.75})


def test_perf_map_of_node(sample):
    script = ("function hot(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s }"
              "console.log(process.pid); for (let i = 0; i < 100; i++) hot(1e6)")
    samples = sample("node", "--perf-basic-prof", "-e", script)
    os.unlink(f"/tmp/perf-{samples.result.stdout.strip()}.map")
    hot = {stack: cost for stack, cost in samples.stacks.items() if "hot [eval]:1" in stack}
    assert sum(cost for stack, cost in hot.items() if ";_start;" in stack) > 20


def test_too_many_stacks_are_merged_and_none_is_lost(sample, workloads):
    samples = sample("--max-contexts", 3, workloads, 100, "split")
    assert samples.cost("[merged stacks];burn") > 50
    assert f"took {samples.total} samples" in samples.result.stderr
    assert "too many stacks" in samples.report()["caveats"][-1]
