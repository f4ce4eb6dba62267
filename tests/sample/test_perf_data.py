"""Files that perf wrote: here and now, and the public ones beside the repository."""

import re
import os
import random
import shutil

import pytest

from harness import processes
from harness.binaries import copy_without_debug_file
from harness.callscope import ROOT
from harness.samples import Samples

PUBLIC = ROOT.parent / "shared" / "profiles"


@pytest.fixture
def perf_record(callscope, perf_events):
    def record(*arguments, output="perf.data"):
        command = ["perf", "record", "-N", "-e", "cpu-clock", "-F", 997, "-o", output, *arguments]
        with open(callscope.directory / "piped", "wb") as piped:
            processes.output_of(command, **callscope.options(stdout=piped))
        return callscope.directory / ("piped" if output == "-" else output)
    return record


def samples_by_perf(callscope, path):
    return len(processes.output_of(["perf", "script", "-G", "-F", "tid", "-i", path],
                                   **callscope.options()).split())


@pytest.mark.parametrize("options, output", [
    ([], "perf.data"), (["-z"], "perf.data"), (["--buildid-mmap"], "perf.data"), ([], "-"),
    (["-z"], "-")], ids=["file", "compressed", "build ids in mappings", "pipe", "compressed pipe"])
def test_stack_copies(callscope, perf_record, workloads, options, output):
    path = perf_record("--call-graph", "dwarf", "-m", "4M", *options, workloads, 300, "split",
                       output=output)
    samples = Samples(callscope, path)
    samples.check_split("_start;__libc_start_main;__libc_start_call_main;main;split")
    if not options:
        assert samples.total == samples_by_perf(callscope, path)
    with processes.started(["cat", path]) as cat:
        assert callscope.output("convert", "-", "--to", "folded",
                                stdin=cat.stdout) == callscope.output(
            "convert", path, "--to", "folded")


def test_frame_pointer_chains_are_guesses(callscope, perf_record, build):
    samples = Samples(callscope,
                      perf_record("-g", build("sample/workloads.c", "-O0"), 300, "split"))
    samples.check_split()
    assert samples.read_again("--exact-frames").cost("[incomplete stack];burn") == samples.cost(
        "burn")


def test_advice_on_symbols_can_be_followed(callscope, perf_record, build):
    perf_record(build("sample/workloads.c", "-s"), 100, "split")
    [command] = set(re.findall(r"run 'callscope (.*?)'", callscope.output("report", "perf.data")))
    assert command == "symbolize --profile perf.data -o named.prof"
    assert callscope.run(*command.split()).status == 0


def test_kernel_names(callscope, perf_record, workloads):
    samples = Samples(callscope,
                      perf_record("--call-graph", "dwarf", workloads, 100, "system_calls"))
    if not samples.cost("do_syscall_64") and os.geteuid() != 0:
        pytest.skip("this user may not sample the kernel")
    assert samples.cost("main;system_calls;getppid", "do_syscall_64") > 0


def test_rebuilt_binary_lends_no_names(callscope, perf_record, workloads, tmp_path):
    program = shutil.copy(workloads, tmp_path / "program")
    path = perf_record(program, 100, "split")
    assert Samples(callscope, path).cost("burn") > 20
    copy_without_debug_file(workloads, program)
    samples = Samples(callscope, path)
    assert samples.cost("burn") == 0 and samples.cost("[unknown code in program]") > 20
    assert f"{program} is not the file that ran" in samples.report()["caveats"][0]
    in_sysroot = tmp_path / "root" / program.relative_to("/")
    in_sysroot.parent.mkdir(parents=True)
    shutil.copy(workloads, in_sysroot)
    assert callscope.run("symbolize", "--profile", path, "--sysroot", "root").status == 2
    callscope.output("symbolize", "--profile", path, "--sysroot", "root", "-o", "named")
    assert Samples(callscope, "named").cost("burn") > 20


def test_cut_and_damaged_files(callscope, perf_record, workloads, tmp_path):
    whole = perf_record("-g", workloads, 30, "split").read_bytes()
    for size in (8, 20, 200, len(whole) // 2, len(whole) - 100):
        (tmp_path / "bad").write_bytes(whole[:size])
        result = callscope.run("report", "bad")
        assert result.status == 1 and "'bad'" in result.stderr and "cut" in result.stderr
    chance = random.Random(1)
    for _ in range(30):
        damaged = bytearray(whole)
        damaged[chance.randrange(8, 2000)] = chance.randrange(256)
        (tmp_path / "bad").write_bytes(damaged)
        assert callscope.run("report", "bad").status in (0, 1)


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public profiles are absent")
def test_public_files(callscope):
    rows = [line.split("\t") for line in (PUBLIC / "index.tsv").read_text().splitlines()]
    wanted = {name: total for name, total, *_ in rows if name.startswith("perf/")}
    assert len(wanted) > 10
    assert {name: f"samples={Samples(callscope, PUBLIC / name).total}" for name in wanted} == wanted
    report = Samples(callscope, PUBLIC / "perf/perf.data.lost_samples-4.4").report()
    assert "The kernel dropped 2 samples" in " ".join(report["caveats"])
