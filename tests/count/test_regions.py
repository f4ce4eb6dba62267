"""--only, client requests, `callscope control` and --repeatable."""

from pathlib import Path

import pytest

from harness import processes
from harness.recording import Recording

SIMULATED = pytest.mark.parametrize("simulation", [[], ["--cache-sim", "--branch-sim"]],
                                    ids=["plain", "simulated"])


def ticks(profile):
    return profile.self_costs.get("tick", 0)


@SIMULATED
def test_only_counts_below_matching_functions_with_their_true_callers(build, count, simulation):
    profile = count(build("regions/nested.c"), flags=["--only", "region_*", *simulation])
    stacks = profile.stacks.ending_in("tick")
    handler = [stack for stack in stacks if "region_handler" in stack]
    assert [(stack[:10], stacks.pop(stack)) for stack in handler] == [("main;raise", 5)]
    assert stacks == {
        "main;region_outer;tick": 20,
        "main;region_outer;region_inner;tick": 200,
        "main;region_outer;tail_caller;helper;tick": 2000,
        "main;region_recursive;tick": 3,
        "main;region_jumping;tick": 7,
    }
    assert profile.callers("region_outer") == {"main": 2}
    assert "main" not in profile.self_costs


def test_region_costs_what_it_does_in_a_whole_run(build, count):
    program = build("regions/nested.c")
    whole = count(program)
    region = count(program, flags=["--only", "region_outer", "--only", "region_recursive"])
    assert region.total == (whole.stacks.inclusive("region_outer")
                            + whole.stacks.inclusive("region_recursive"))


def test_only_takes_a_library_function_and_a_short_name(build, count):
    assert count(build("regions/nested.c"), flags=["--only", "raise"]).calls("raise") == 1
    profile = count(build("names/mangled.cc"), flags=["--only", "shapes::Circle::draw"])
    assert profile.callers("tick") == {"shapes::Circle::draw(int) const": 2,
                                       "shapes::Circle::draw(double) const": 3}


def test_only_says_when_nothing_matched(callscope):
    result = callscope.run("count", "-q", "--only", "no_such_function", "--", "true")
    assert result.status == 0
    assert "no function that --only matches was called" in result.stderr
    assert "0 Ir" in callscope.output("report")


@SIMULATED
def test_region_is_exact_to_the_instruction(build, count, simulation):
    program = build("regions/exact.S", "-nostdlib", "-static")
    assert count(program, flags=["--collect-atstart=no", *simulation]).total == 6
    assert count(program, flags=simulation).total == 3 + 4


@SIMULATED
@pytest.mark.parametrize("flags, words, expected", [
    ([], "1 toggle 10 toggle 100", 101),
    (["--collect-atstart=no"], "1 toggle 10 thread toggle 100", 10),
    (["--instr-atstart=no"], "1 start 10 thread start stop 100", 87),
    (["--instr-atstart=no"], "1 cachegrind-start 10 cachegrind-stop 100", 10),
    ([], "1 thread zero 10", 10),
])
def test_client_requests(build, count, simulation, flags, words, expected):
    assert ticks(count(build("regions/requests.c"), *words.split(),
                       flags=[*flags, *simulation])) == expected


def test_program_does_not_think_that_it_runs_on_valgrind(build, count):
    assert count(build("regions/requests.c"), "ask").result.stdout == "0\n"


@SIMULATED
def test_dumps_split_the_run_and_lose_nothing(build, count, callscope, simulation):
    program = build("regions/requests.c", "-static")
    last = count(program, "1", "dump", "20", "thread", "dump-at", "300", flags=simulation)
    first, second = (Recording(callscope, Path(f"{last.path}.{number}")) for number in (1, 2))
    assert [ticks(first), ticks(second), ticks(last)] == [1, 97, 300]
    assert "[dump 2: Client Request: label with spaces]" in second.json()["command"]
    assert sum(part.self_costs.get("request", 0) for part in (first, second, last)) % 2 == 0
    for part in (first, second):
        part.check_stacks_agree_with_instructions()


@SIMULATED
def test_control_of_a_running_program(build, callscope, tmp_path, simulation):
    with callscope.started("count", "-q", "-o", "served", "--instr-atstart=no", *simulation, "--",
                           build("regions/served.c")) as process:
        def control(*words):
            return callscope.output("control", *words, process.pid)

        def serve(amount):
            print(amount, file=process.stdin, flush=True)
            assert processes.read_line(process) == "done\n"

        assert processes.read_line(process) == "done\n"
        serve(1)
        assert "counting is off; 2 threads; 0 instructions" in control("status")
        control("on")
        serve(20)
        control("dump", "--label", "warm")
        serve(300)
        control("zero")
        serve(4000)
        assert "counting is on" in control("status")
        control("off")
        serve(50000)
        assert processes.finish(process).status == 0
    dump, last = (Recording(callscope, tmp_path / name) for name in ("served.1", "served"))
    assert (ticks(dump), ticks(last)) == (20, 4000)
    assert "[dump 1: dump warm]" in dump.json()["command"]
    for part in (dump, last):
        part.check_stacks_agree_with_instructions()
        assert part.caveats == ""


def test_control_names_what_is_wrong(callscope):
    with processes.started(["cat"]) as process:
        result = callscope.run("control", "dump", process.pid)
    assert (result.status, "does not run under `callscope count`" in result.stderr) == (1, True)
    assert "no such process" in callscope.run("control", "dump", process.pid).stderr
    assert callscope.run("control", "flush", "1").status == 2
    assert callscope.run("control", "dump", "12x").status == 2


def test_repeatable_runs_are_the_same_in_every_event(build, record):
    program = build("self/randomness.c")
    flags = ["--repeatable", "--cache-sim", "--branch-sim"]
    first, second = (record(program, flags=flags) for _ in range(2))
    assert first.result.stdout == second.result.stdout
    assert len(set(first.result.stdout.split())) == 7
    assert first.json()["events"] == second.json()["events"]
    longer = record(program, flags=flags, env={"LONG": "x" * 999})
    assert longer.result.stdout == first.result.stdout
    varied = [record(program).result.stdout.split()[4:] for _ in range(2)]
    assert set(varied[0]).isdisjoint(varied[1])


def test_repeatable_fixes_the_hash_seed_of_python(record):
    hashes = [record("python3", "-S", "-c", "print(hash('x'))", flags=flags,
                     huge_stacks=True).result.stdout for flags in (["--repeatable"],) * 2 + ([],)]
    assert hashes[0] == hashes[1] != hashes[2]
