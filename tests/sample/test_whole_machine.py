"""-a, -C and --cgroup, in a guest with Debian's kernel. It is one test so that it boots once."""

import re
import shutil
import tarfile

import pytest

from harness import processes
from harness.callscope import EXECUTABLE, ROOT
from harness.compiler import PROGRAMS
from harness.samples import TIMER_NOTICE, Samples

KERNEL = ROOT / "build" / "guest"


def run_guest(folder, workloads):
    root = folder / "root"
    libraries = re.findall(r"(/\S+) \(", processes.output_of(["ldd", EXECUTABLE]))
    files = {path: path for path in libraries} | {
        "/init": PROGRAMS / "sample/guest.sh", "/bin/busybox": shutil.which("busybox"),
        "/bin/callscope": EXECUTABLE, "/bin/workloads": workloads, "/brd.ko": KERNEL / "brd.ko"}
    for place, source in files.items():
        (root / place[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / place[1:])
    processes.output_of(
        ["sh", "-c", "chmod -R a+rX . && find . | busybox cpio -o -H newc >../initrd"], cwd=root)
    console = processes.output_of([
        "qemu-system-x86_64", "-accel", "tcg", "-smp", 2, "-m", 512, "-nodefaults", "-no-reboot",
        "-display", "none", "-serial", "stdio", "-serial", "file:results.tar",
        "-kernel", KERNEL / "vmlinuz", "-initrd", "initrd",
        "-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests"],
        cwd=folder, timeout=5 * processes.TIMEOUT_SECONDS)
    assert (folder / "results.tar").stat().st_size > 0, console
    with tarfile.open(folder / "results.tar") as results:
        results.extractall(folder)


def test_in_a_guest(callscope, workloads, tmp_path):
    if not shutil.which("apt-get") and not (KERNEL / "vmlinuz").exists():
        pytest.skip("there is no kernel for the guest")
    processes.output_of([ROOT / "scripts" / "fetch-guest-kernel", KERNEL])
    run_guest(tmp_path, workloads)
    on_cpu_0, in_cgroup = "main;split;fifty;burn", "main;huge_frame;split;fifty;burn"

    everything = Samples(callscope, "all.prof")
    for path in (on_cpu_0, in_cgroup, "other_thread;twenty;burn"):
        assert everything.cost(path) > 0
    commands = {row["command"] for row in everything.report("--by", "process")["rows"]}
    assert {"workloads 999999 split", "workloads 999999 huge_frame"} < commands
    objects = {row["object"] for row in everything.report("--by", "object")["rows"]}
    assert {"[kernel]", "/bin/workloads"} < objects

    one_cpu, cgroup = Samples(callscope, "cpu.prof"), Samples(callscope, "cgroup.prof")
    assert one_cpu.cost(on_cpu_0) > 0 == one_cpu.cost("huge_frame")
    assert cgroup.cost(in_cgroup) > 0 == cgroup.cost("main;split")
    assert len(cgroup.report("--by", "process")["rows"]) == 1
    assert "workloads 999999 split" in (tmp_path / "top.log").read_text()

    rows = Samples(callscope, "module.prof").report()["rows"]
    assert ("brd_submit_bio", "[brd]") in [(row["function"], row["object"]) for row in rows]
    assert Samples(callscope, "tracepoint.prof").cost("main;system_calls;getppid") == 100

    assert f"is 3, which forbids perf events, {TIMER_NOTICE}" in (tmp_path / "user.log").read_text()
    assert Samples(callscope, "user.prof").cost(on_cpu_0) > 0
    assert "only the time of a command or of -p" in (tmp_path / "refused.log").read_text()
