import pytest

from harness.stacks import TARGETS, Stacks, qemu_core, resting


@pytest.fixture
def stack(callscope):
    return lambda *arguments: Stacks(callscope.run("stack", "--json", *arguments))


@pytest.fixture
def shapes(build):
    return build("unwind/shapes.c")


@pytest.fixture
def shape_stacks(build, stack, tmp_path):
    """Shows one shape of stack: live where the host can run it, and otherwise from a core."""
    def show(architecture, shape, flags=(), options=()):
        target = TARGETS[architecture]
        program = target.build(build, "unwind/shapes.c", *flags)
        if architecture != "AArch64":
            with resting(program, "wait", shape) as process:
                return stack("-p", process.pid, *options)
        core = qemu_core(tmp_path, target, program, "crash", shape)
        stacks = stack("--core", core, "--sysroot", target.root, *options)
        core.unlink()
        return stacks
    return show
