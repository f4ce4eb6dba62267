"""--cache-sim and --branch-sim, against closed forms and against Callgrind."""

import pytest

from harness import processes
from harness.annotations import FREESTANDING, annotated
from harness.callgrind_file import CallgrindFile
from harness.compiler import PROGRAMS
from harness.graph import Graph, Stacks, totals
from harness.host import needs

BOTH = ["--cache-sim", "--branch-sim"]
EVENTS = "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim".split()
DEFAULT_CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
ODD_CACHES = ["--I1=4096,1,32", "--D1=49152,12,64", "--LL=1048576,4,128"]
MANY_SETS = ["--I1=32768,8,64", "--D1=16777216,2,64", "--LL=33554432,2,64"]
KNOWN = ["by_rows", "by_columns", "eight_ways", "nine_ways", "link_nodes", "chase_pointers",
         "random_branches", "random_calls", "long_code", "copy_strings"]


def by_event(text):
    return {event: Graph(CallgrindFile(text, event)) for event in EVENTS}


@pytest.fixture
def under_callgrind(callscope, tmp_path):
    def run(program, caches=DEFAULT_CACHES):
        processes.output_of(
            ["valgrind", "--tool=callgrind", "--cache-sim=yes", "--branch-sim=yes", *caches,
             "--dump-instr=yes", "--callgrind-out-file=peer", program], **callscope.options())
        return by_event((tmp_path / "peer").read_text())
    return run


def stated_events(source, events):
    return {event: annotated(source, event) for event in events}


def line_events(graphs, source, events):
    return {event: graphs[event].line_costs(source) for event in events}


@needs("avx2")
def test_each_kind_of_access_counts_as_in_callgrind(build, count, under_callgrind):
    source, events = "simulation/accesses.S", ["Dr", "Dw", "Bc", "Bi"]
    program = build(source, *FREESTANDING)
    ours = by_event(count(program, flags=BOTH).text_as("callgrind"))
    assert line_events(ours, source, events) == stated_events(source, events)
    assert line_events(under_callgrind(program), source, events) == stated_events(source, events)


@pytest.mark.parametrize("source", [
    pytest.param("simulation/masked_lanes.S", marks=needs("avx2")),
    pytest.param("simulation/wide_lanes.S", marks=needs("avx512f"))])
def test_masked_lanes(build, count, source):
    events = ["Dr", "Dw", "D1mr", "D1mw"]
    profile = count(build(source, *FREESTANDING), flags=BOTH)
    assert line_events(by_event(profile.text_as("callgrind")), source, events) == stated_events(
        source, events)


def test_misses_equal_their_closed_forms_by_function_and_by_stack(build, count):
    profile = count(build("simulation/known_answers.c", "-static"), flags=BOTH)
    graphs = by_event(profile.text_as("callgrind"))
    write_misses = graphs["D1mw"].self_costs
    assert write_misses["by_rows"] == graphs["DLmw"].self_costs["by_rows"] == 512 * 512 // 16
    assert write_misses["by_columns"] == 512 * 512
    assert "by_columns" not in graphs["DLmw"].self_costs
    assert write_misses["eight_ways"] == 8
    assert write_misses["nine_ways"] == 9 * 10000 - 8
    assert graphs["I1mr"].self_costs["long_code"] == 100 * 1025
    assert graphs["Bi"].self_costs["random_calls"] == 100000
    for event in EVENTS:
        stacks = Stacks(profile.callscope.output(
            "convert", profile.path, "--to", "folded", "--event", event, "-o", "-"))
        assert stacks.self_costs == graphs[event].self_costs, event
        if event == "D1mw":
            assert stacks.ending_in("by_columns") == {"main;cold_caller;by_columns": 512 * 512}
    assert graphs["D1mw"].cost_of_calls_to("by_columns") == 512 * 512


@pytest.mark.parametrize("caches", [DEFAULT_CACHES, ODD_CACHES], ids=["default", "odd"])
def test_known_answers_agree_with_callgrind(build, count, under_callgrind, caches):
    program = build("simulation/known_answers.c", "-static")
    ours = by_event(count(program, flags=[*BOTH, *caches]).text_as("callgrind"))
    theirs = under_callgrind(program, caches)
    for event in EVENTS:
        is_exact = event in ("Ir", "Dr", "Dw", "Bc", "Bi")
        for function in KNOWN:
            expected = theirs[event].self_costs.get(function, 0)
            # The stack lies elsewhere, which moves a few misses.
            margin = 0 if is_exact else max(expected / 100, 12)
            assert abs(ours[event].self_costs.get(function, 0) - expected) <= margin, (
                event, function)


@pytest.mark.parametrize("caches", [DEFAULT_CACHES, ODD_CACHES, MANY_SETS],
                         ids=["default", "odd", "many-sets"])
def test_random_accesses_count_exactly_as_in_callgrind(build, count, under_callgrind, caches):
    source = "simulation/random_accesses.S"
    program = build(source, *FREESTANDING)
    ours = by_event(count(program, flags=[*BOTH, *caches]).text_as("callgrind"))
    events = ["Dr", "Dw", "D1mr", "D1mw", "DLmr", "DLmw", "Bc", "Bcm"]
    assert line_events(ours, source, events) == line_events(
        under_callgrind(program, caches), source, events)


def test_packed_counts_do_not_overflow(build, count):
    profile = count(build("simulation/packed_limits.S", *FREESTANDING), flags=BOTH)
    stacks = {event: Stacks(profile.callscope.output(
        "convert", profile.path, "--to", "folded", "--event", event, "-o", "-")).self_costs
        for event in ("Ir", "Dr", "Dw", "Bc", "Bi")}
    assert stacks == {
        "Ir": {"_start": 15008, "reads": 20001, "saves_state": 1201, "branches": 100002,
               "jumps": 300004, "short_visit": 15000},
        "Dr": {"reads": 20001, "saves_state": 1, "branches": 1, "jumps": 1, "short_visit": 5000},
        "Dw": {"_start": 5004, "saves_state": 1200 * 18},
        "Bc": {"_start": 5000, "branches": 100000},
        "Bi": {"jumps": 100000, "short_visit": 5000}}


@pytest.mark.parametrize("flag, events", [
    ("--cache-sim", EVENTS[:9]), ("--branch-sim", ["Ir", *EVENTS[9:]])])
def test_each_simulator_alone_counts_the_same(build, count, flag, events):
    program = build("simulation/known_answers.c", "-static")
    both, alone = (count(program, flags=["--repeatable", *flags]) for flags in (BOTH, [flag]))
    expected = {event["name"]: event["total"] for event in both.json()["events"]}
    assert {event["name"]: event["total"] for event in alone.json()["events"]} == {
        name: expected[name] for name in events}


@pytest.mark.parametrize("source, flags", [
    ("signals/fault_in_block.S", FREESTANDING), ("signals/fault_in_rep.c", []),
    ("signals/timer_storm.c", []), ("threads/contention.c", []), ("processes/forks.c", []),
    ("calls/exceptions.cc", []), ("stacks/swapcontext.c", []), ("code/keeps_state.c", []),
    ("code/modifies_itself.c", []),
    ("state/registers.c", [PROGRAMS / "state/register_probes.S"])])
def test_stacks_and_instructions_agree_for_every_event(build, record, source, flags):
    profile = record(build(source, *flags), flags=BOTH)
    text = profile.text_as("callgrind")
    for event in ("Dr", "Dw", "D1mw", "I1mr", "Bc", "Bcm", "Bi"):
        stacks = Stacks(profile.callscope.output(
            "convert", profile.path, "--to", "folded", "--event", event, "-o", "-"))
        by_instruction = Graph(CallgrindFile(text, event)).self_costs
        assert stacks.self_costs == totals(
            (name.partition(" [")[0] if "+0x" in name and name.endswith("]") else name, cost)
            for name, cost in by_instruction.items()), event


def test_geometry_is_printed_and_stored(callscope):
    result = callscope.run("count", "--D1=65536,4,32", "--", "true")
    assert ("simulated I1: 32768 B, 64 B, 8-way associative; D1: 65536 B, 32 B, 4-way associative; "
            "LL: 8388608 B, 64 B, 16-way associative") in result.stderr
    assert "65536 B, 32 B, 4-way" in callscope.output("report", "--event", "D1mr")


@pytest.mark.parametrize("geometry, cause", [
    ("32768,8", "SIZE,WAYS,LINE"), ("32K,8,64", "SIZE,WAYS,LINE"), ("-1,8,64", "SIZE,WAYS,LINE"),
    ("32768,8,48", "line size must be a power of two"), ("32768,0,64", "from 1 to 1024 ways"),
    ("40000,8,64", "A size of 32768 would do"), ("0,8,64", "A size of 512 would do"),
    ("17179869184,8,64", "at most 4294967296 bytes")])
def test_impossible_geometry_is_refused_before_the_program_starts(callscope, geometry, cause):
    result = callscope.run("count", f"--LL={geometry}", "--", "echo", "ran")
    assert (result.status, result.stdout) == (125, "")
    assert f"--LL={geometry}: " in result.stderr and cause in result.stderr
