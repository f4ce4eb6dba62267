"""Each shape of stack on each architecture, with unwind tables and without."""

import pytest

from harness import processes
from harness.stacks import NO_TABLES, TARGETS

TRAMPOLINE = "the signal trampoline"
IN_HANDLER = ["handler", TRAMPOLINE]
MIDDLES = {
    "plain": ["plain"],
    "signal_": [*IN_HANDLER, "faults", "signal_"],
    "siginfo": [*IN_HANDLER, "faults", "siginfo"],
    "alternate": [*IN_HANDLER, "faults", "alternate"],
    "realigned": ["realigned"],
    "last_call": ["never_returns", "last_call"],
    "deep": ["descend"] * 20000 + ["deep"],
}
every_architecture = pytest.mark.parametrize("architecture", TARGETS)


def middle_of(stacks):
    names = stacks.names()
    assert names[:2] == ["rest", "inner"] and names[-2:] == ["outer", "main"]
    return [TRAMPOLINE if before == "handler" else name
            for before, name in zip(names[1:], names[2:-2])]


def guesses(stacks):
    return [frame for frame in stacks.first["frames"] if frame["trust"] != "exact"]


@every_architecture
@pytest.mark.parametrize("shape", MIDDLES)
def test_tables(shape_stacks, architecture, shape):
    stacks = shape_stacks(architecture, shape)
    assert middle_of(stacks) == MIDDLES[shape]
    assert stacks.document["architecture"] == architecture
    assert (stacks.status, stacks.first["end"], guesses(stacks)) == (0, "outermost frame", [])
    assert stacks.first["frames"][-1]["function"] == "_start"


@every_architecture
@pytest.mark.parametrize("shape", MIDDLES)
def test_frame_pointers(shape_stacks, architecture, shape):
    stacks = shape_stacks(architecture, shape, NO_TABLES)
    assert middle_of(stacks) == MIDDLES[shape]
    assert stacks.frame("outer")["method"] == "frame pointer"
    # The tables take over again in the C library, yet prove nothing after a guess.
    start = stacks.first["frames"][-1]
    assert (start["function"], start["method"], start["trust"]) == (
        "_start", "unwind tables", "guessed")
    assert stacks.status == 0


@every_architecture
def test_exact_frames_drops_what_frame_pointers_found(shape_stacks, architecture):
    stacks = shape_stacks(architecture, "plain", NO_TABLES, ["--exact-frames"])
    assert stacks.names(last=None) == ["rest"]
    assert (stacks.status, stacks.first["end"], guesses(stacks)) == (1, "unproved frame", [])


@every_architecture
@pytest.mark.parametrize("flags", [["-static"], [*NO_TABLES, "-g"], [*NO_TABLES, "-g", "-gz"]],
                         ids=["static", "debug_frame", "compressed debug_frame"])
def test_other_tables(shape_stacks, architecture, flags):
    stacks = shape_stacks(architecture, "siginfo", flags, ["--exact-frames"])
    assert (middle_of(stacks), stacks.status) == (MIDDLES["siginfo"], 0)


def test_signed_return_addresses(shape_stacks):
    stacks = shape_stacks("AArch64", "plain", ["-mbranch-protection=standard"])
    assert (middle_of(stacks), stacks.status) == (["plain"], 0)


@pytest.mark.parametrize("linker", ["lld", "mold"])
def test_linkers(shape_stacks, linker):
    assert middle_of(shape_stacks("x86-64", "plain", [f"-fuse-ld={linker}"])) == ["plain"]


@every_architecture
@pytest.mark.parametrize("shape", ["null_call", "wild_call"])
def test_call_through_a_bad_pointer(shape_stacks, architecture, shape):
    stacks = shape_stacks(architecture, shape)
    assert middle_of(stacks) == [*IN_HANDLER, None, shape]
    assert (stacks.frame(shape)["method"], stacks.status) == ("return address", 0)


@pytest.mark.parametrize("architecture", ["x86-64", "i386"])
def test_vdso(shape_stacks, architecture):
    stacks = shape_stacks(architecture, "vdso")
    assert stacks.names("vdso") == ["vdso", "outer", "main"]
    if architecture == "x86-64":
        assert stacks.first["frames"][-7]["object"] == "[vdso]"
    else:
        assert stacks.first["frames"][0]["function"] == "__kernel_vsyscall"
    assert guesses(stacks) == []


def test_context_of_makecontext_is_whole(shape_stacks):
    stacks = shape_stacks("x86-64", "context")
    assert stacks.names(last=None) == ["rest", "inner", "plain", "__start_context"]
    assert stacks.status == 0


@every_architecture
def test_smashed_stack(shape_stacks, architecture):
    stacks = shape_stacks(architecture, "smashed")
    assert stacks.names(last=None) == ["rest", "inner", "smashed"]
    assert (stacks.status, stacks.first["end"]) == (1, "bad return address")
    assert "0x41414141" in stacks.first["reason"]


@every_architecture
def test_return_address_that_follows_no_call(shape_stacks, architecture):
    stacks = shape_stacks(architecture, "misled")
    assert (stacks.names(last=None)[2:], stacks.first["end"]) == (["misled"], "bad return address")


@every_architecture
def test_looping_frame_chain(shape_stacks, architecture):
    stacks = shape_stacks(architecture, "looping", NO_TABLES)
    assert stacks.names(last=None) == ["rest", "inner", "looping", "outer"]
    assert (stacks.status, stacks.first["end"]) == (1, "loop")


@pytest.mark.parametrize("flags", [[], NO_TABLES, ["-fuse-ld=lld"]],
                         ids=["tables", "frame pointers", "stubs without tables"])
def test_every_instruction(build, stack, flags):
    """Prologues, epilogues, leaves and a PLT stub, each interrupted at every instruction."""
    program = build("unwind/single_steps.c", "-Wl,-z,now", *flags)
    seen = set()
    with processes.started([program]) as process:
        while "_Exit" not in (names := next_step(process, stack)):
            seen.add(" ".join("stub" if name.startswith("[.plt") else name for name in names))
    assert seen == {"stepped main", "framed stepped main", "leaf framed stepped main",
                    "stub framed stepped main", "getppid framed stepped main", "stub stepped main"}


def next_step(process, stack):
    assert processes.read_line(process) == "step\n"
    names = stack("-p", process.pid).names("__restore_rt")[1:]
    process.stdin.write("x")
    process.stdin.flush()
    return names
