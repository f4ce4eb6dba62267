"""All of the processor and the kernel is there for the program."""

import errno

import pytest

from harness import processes
from harness.host import needs

V1 = ["sse2"]
V2 = [*V1, "sse4.2", "popcnt"]
V3 = [*V2, "avx2", "bmi2", "fma"]
V4 = [*V3, "avx512f", "avx512vl"]


@needs("avx512f")
def test_avx512(build, count):
    assert count(build("cpu/avx512.c")).self_costs["add_to_even_lanes"] == 200


def test_floating_point_is_bit_identical(build, count):
    profile = count(build("cpu/floating_point.c", "-frounding-math", "-lm"))
    assert profile.calls("print_results") == len(profile.result.stdout.splitlines()) == 40


def test_program_sees_the_real_processor_by_default(build, count):
    assert count(build("cpu/features.c")).calls("measure") == 1


@pytest.mark.parametrize("level, features, strlen", [
    ("x86-64", V1, "__strlen_sse2"),
    ("x86-64-v2", V2, "__strlen_sse2"),
    pytest.param("x86-64-v3", V3, "__strlen_avx2", marks=needs("avx2")),
    pytest.param("x86-64-v4", V4, "__strlen_evex", marks=needs("avx512vl")),
])
def test_cpu_level_fixes_features_and_routines_in_children_too(build, record, level, features,
                                                               strlen):
    profile = record("env", build("cpu/features.c", "-Wl,-z,now"), flags=[f"--cpu={level}"])
    assert profile.result.stdout.split() == features
    assert profile.callees("measure") == {strlen: 1}


def test_unknown_cpu_level_names_the_known_ones(callscope):
    result = callscope.run("count", "--cpu=pentium", "--", "echo", "started")
    assert (result.status, result.stdout) == (125, "")
    assert "x86-64-v3" in result.stderr


def test_program_may_use_gs(build, count):
    assert count(build("cpu/segment_bases.c")).calls("load_through_gs") == 10


def test_program_may_turn_alignment_checks_on(build, count):
    profile = count(build("cpu/alignment_check.c"), whole_stacks=False)
    assert sum(profile.callees("call_with_flags").values()) == 8


def test_system_calls_and_the_vdso(build, count):
    profile = count(build("cpu/system_calls.c"))
    assert profile.calls("read_clock") == 10
    assert sum(calls for (site, callee), calls in profile.file.calls.items()
               if callee.object == "[vdso]" and "clock_gettime" in site.function.name
               and site.function.object != "[vdso]") == 10


def test_restartable_sequences_are_refused(build, record):
    assert record(build("cpu/rseq.c")).result.status == errno.ENOSYS


def test_io_uring(build, count):
    program = build("cpu/io_uring.c")
    if processes.run([program]).status == 77:
        pytest.skip("this system forbids io_uring")
    profile = count(program)
    assert (profile.result.stdout, profile.calls("write_line")) == ("line\n" * 10, 10)
