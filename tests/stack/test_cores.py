"""`stack --core`, with cores from the kernel, gcore and QEMU."""

import shutil
import signal

import pytest

from harness import processes
from harness.binaries import copy_without_debug_file
from harness.stacks import NO_TABLES, TARGETS, Stacks, kernel_core, qemu_core, resting

PLAIN = ["rest", "inner", "plain", "outer", "main"]
static_or_not = pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])


def check_threads(stacks):
    assert stacks.names() == ["rest", "inner", "threads", "outer", "main"]
    assert [stacks.names("worker", "worker", thread) for thread in stacks.threads[1:]] == [
        ["worker"]] * 3
    assert (stacks.status, stacks.document["warnings"]) == (0, [])


@static_or_not
@pytest.mark.parametrize("architecture", ["x86-64", "i386"])
def test_from_the_kernel(build, stack, tmp_path, architecture, flags):
    program = TARGETS[architecture].build(build, "unwind/shapes.c", *flags)
    stacks = stack("--core", kernel_core(tmp_path, program, "crash", "threads"))
    check_threads(stacks)
    assert stacks.first["signal"] == signal.SIGSEGV
    assert stacks.first["tid"] == stacks.document["pid"]


@static_or_not
@pytest.mark.parametrize("architecture", TARGETS)
def test_from_qemu(build, stack, tmp_path, architecture, flags):
    target = TARGETS[architecture]
    core = qemu_core(tmp_path, target, target.build(build, "unwind/shapes.c", *flags), "crash",
                     "threads")
    check_threads(stack("--core", core, "--sysroot", target.root))


@pytest.mark.parametrize("flags", [[], ["-fuse-ld=lld"]], ids=["ld", "lld"])
def test_from_gcore(build, stack, tmp_path, flags):
    program = build("unwind/shapes.c", *flags)
    with resting(program, "wait", "threads") as process:
        processes.output_of(["gdb", "-batch", "-nx", "-readnever", "-p", process.pid,
                             "-ex", "gcore core"], cwd=tmp_path)
    check_threads(stack("--core", "core"))
    check_threads(stack("--core", "core", "-e", program))


@pytest.mark.parametrize("architecture", ["x86-64", "i386"])
def test_frame_pointers(build, stack, tmp_path, architecture):
    program = TARGETS[architecture].build(build, "unwind/shapes.c", *NO_TABLES)
    core = kernel_core(tmp_path, program, "crash", "plain")
    assert stack("--core", core).names() == PLAIN
    assert stack("--core", core, "--exact-frames").names(last=None) == ["rest"]


def test_compressed_and_piped(callscope, stack, shapes, tmp_path):
    core = kernel_core(tmp_path, shapes, "crash", "plain")
    processes.output_of(["zstd", core, "-o", tmp_path / "packed"])
    assert stack("--core", "packed").names() == PLAIN
    with processes.started(["cat", core]) as cat:
        assert Stacks(callscope.run("stack", "--json", "--core", "-",
                                    stdin=cat.stdout)).names() == PLAIN
    (tmp_path / "cut").write_bytes((tmp_path / "packed").read_bytes()[:-100])
    assert "cut: its zstd data is cut or damaged." in stack("--core", "cut").document["warnings"]


def test_moved_and_rebuilt_program(callscope, stack, shapes, tmp_path):
    program = shutil.copy(shapes, tmp_path / "program")
    core = kernel_core(tmp_path, program, "crash", "plain")
    copy_without_debug_file(shapes, program)
    refusal = f"{program} is not the file that ran: its build id is "
    stacks = stack("--core", core)
    assert stacks.document["warnings"][0].startswith(refusal)
    assert (stacks.first["frames"][0]["function"], stacks.status) == (None, 1)
    result = callscope.run("stack", "--core", core, "-e", program)
    assert (result.status, result.stdout) == (2, "") and refusal in result.stderr
    assert stack("--core", core, "-e", shapes).names() == PLAIN


def test_wrong_program_and_library_without_build_ids(build, callscope, stack, tmp_path):
    target = TARGETS["AArch64"]
    core = qemu_core(tmp_path, target, target.build(build, "unwind/shapes.c"), "crash", "plain")
    result = callscope.run("stack", "--core", core, "-e",
                           target.build(build, "unwind/shapes.c", "-static"))
    assert result.status == 2 and "is not the file that ran" in result.stderr
    stacks = stack("--core", core)
    assert stacks.names() == PLAIN and "--sysroot" in stacks.document["warnings"][0]


def test_cut_core(callscope, stack, shapes, tmp_path):
    whole = kernel_core(tmp_path, shapes, "crash", "deep").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-200_000])
    stacks = stack("--core", "cut")
    assert set(stacks.names(last=None)[2:]) == {"descend"}
    assert (stacks.status, stacks.first["end"]) == (1, "unreadable memory")
    assert "it is cut short" in stacks.document["warnings"][0]
    for size in (0, 3, 60, 200, 1000, 2000, 3000, 5000, 20_000):
        (tmp_path / "cut").write_bytes(whole[:size])
        result = callscope.run("stack", "--core", "cut")
        assert result.status in (1, 2) and "cut: " in result.stderr
