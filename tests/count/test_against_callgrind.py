"""Where both run the same code, the counts equal Callgrind's, and its tools read our files."""

import pytest

from harness import processes
from harness.graph import totals

# Callgrind names these otherwise, or gives their .plt.got stub a function of its own.
START_UP = {"_start", "(below main)", "_init", "_fini", "frame_dummy", "register_tm_clones",
            "deregister_tm_clones", "__do_global_dtors_aux"}


def own_functions(graph, program):
    """Self costs in the program's file, with each cold part added to its function."""
    return totals((name.removesuffix(".cold"), cost)
                  for name, cost in graph.costs_in(program).items()
                  if name not in START_UP and not name.startswith("0x"))


def by_address(graph, function):
    return totals((place.address, cost) for place, cost in graph.file.costs.items()
                  if place.function.name == function)


@pytest.mark.parametrize("source, flags", [
    ("calls/algorithms.c", "-O0"),
    ("calls/algorithms.c", "-O2"),
    ("calls/algorithms.c", "-O3 -fno-PIE -no-pie"),
    ("calls/cold_part.c", "-O2"),
    ("calls/exceptions.cc", "-O2"),
    ("calls/longjmp.c", "-O2"),
    ("calls/tangled_recursion.c", "-O2"),
])
def test_functions_cost_what_callgrind_says(build, count, callgrind, source, flags):
    program = build(source, *flags.split())
    expected = own_functions(callgrind(program), program)
    assert "main" in expected
    assert own_functions(count(program), program) == expected


def test_instructions_lines_and_calls_equal_callgrinds(build, count, callgrind):
    program = build("calls/algorithms.c")
    ours, theirs = count(program), callgrind(program)
    for function in ("interpret", "collatz_steps", "gcd", "compare"):
        assert by_address(ours, function) == by_address(theirs, function) != {}
    assert ours.line_costs("algorithms.c") == theirs.line_costs("algorithms.c")
    assert ours.callers("collatz_steps") == theirs.callers("collatz_steps")
    assert ours.calls("compare") == theirs.calls("compare")


def test_library_that_nobody_here_compiled_costs_the_same(count, callgrind, tmp_path):
    (tmp_path / "text").write_text("".join(f"{number * number}\n" for number in range(5000)))
    command = ["bzip2", "--keep", "--force", "text"]
    ours, theirs = count(*command), callgrind(*command)
    for function in ("BZ2_compressBlock", "BZ2_blockSort", "BZ2_hbMakeCodeLengths"):
        assert ours.self_costs[function] == theirs.self_costs[function]


@pytest.mark.parametrize("inclusive", ["no", "yes"])
def test_callgrind_annotate_reads_our_file_without_a_warning(build, count, inclusive):
    profile = count(build("calls/exceptions.cc"))
    result = processes.run(["callgrind_annotate", f"--inclusive={inclusive}", "--tree=both",
                            "--auto=no", "--threshold=100", "/dev/stdin"],
                           input=profile.text_as("callgrind"))
    assert (result.status, result.stderr) == (0, "")
    assert "WARNING" not in result.stdout
    assert f"{profile.total:,} (100.0%)  PROGRAM TOTALS" in result.stdout
