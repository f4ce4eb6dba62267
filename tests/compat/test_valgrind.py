"""`callscope valgrind`: flags, file names, log lines and exit statuses."""

import re
import signal
import stat

import pytest

from harness import processes
from harness.host import needs

CALLGRIND = ["valgrind", "--tool=callgrind"]


def test_program_keeps_the_process_id_and_has_no_extra_child(stand_in, requests):
    command = [*CALLGRIND, requests, "pid", "ask", "5"]
    with processes.started(command, **stand_in.options) as process:
        assert process.wait() == 0
        # Complete as soon as the process has ended, with no pipe to wait for.
        path = stand_in.directory / f"callgrind.out.{process.pid}"
        total = stand_in.graph(path).total
        result = processes.finish(process)
    assert result.stdout == f"{process.pid} -1\n1\n"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert path.read_text().endswith(f"\ntotals: {total}\n")
    assert f"pid: {process.pid}\ncmd: {requests} pid ask 5\npart: 1\n" in path.read_text()
    prefix = f"=={process.pid}== "
    assert all(line.startswith(prefix) for line in result.stderr.splitlines())
    for line in (f"Command: {requests} pid ask 5", "Events    : Ir", f"Collected : {total}"):
        assert f"{prefix}{line}\n" in result.stderr
    assert re.search(rf"I   refs: +{total:,}\n", result.stderr)


@needs("aes")
def test_program_sees_the_processor_that_valgrind_shows(stand_in, build):
    assert stand_in.output(*CALLGRIND, build("cpu/features.c")).split()[-5:] == [
        "avx2", "bmi2", "fma", "aes", "pclmul"]


def test_exit_statuses(stand_in, requests, tmp_path):
    assert stand_in.run(*CALLGRIND, "sh", "-c", "exit 7").status == 7
    with processes.started([*CALLGRIND, "--callgrind-out-file=out", requests, "3", "abort"],
                           **stand_in.options) as process:
        assert process.wait() == -signal.SIGABRT
        assert stand_in.ticks("out") == {"out": 3}
    (tmp_path / "plain").touch()
    assert stand_in.run(*CALLGRIND, "./plain").status == 126
    assert stand_in.run(*CALLGRIND, "no-such-program").status == 127
    assert stand_in.run(*CALLGRIND).status == stand_in.run("valgrind").status == 1
    assert stand_in.output(*CALLGRIND, "--version") == "valgrind-3.22.0\n"


@pytest.mark.parametrize("flag, cause", [
    ("--cacheuse=yes", "--cacheuse=yes: callscope's callgrind does not support it"),
    ("--simulate-wb=yes", "does not support it"), ("--skip-plt=no", "does not support it"),
    ("--fn-skip=f", "does not support it"), ("--separate-callers2=f", "does not support it"),
    ("--obj-skip=libc", "--obj-skip=libc"), ("--cache-sim=maybe", "it takes yes or no"),
    ("--separate-recs=x", "it takes a number"), ("--D1=1000,8,64", "must be a power of two"),
    ("--collect-systime=hours", "msec, usec or nsec"), ("--toggle-collect=", "needs a value"),
    ("--nonsense", "Unknown option: --nonsense"), ("--instr-at-start=no", "Unknown option"),
    ("--callgrind-out-file=/no/such/folder/out", "/no/such/folder/out"),
    ("--log-file=/no/such/folder/log", "cannot create the log file"),
    ("--callgrind-out-file=%q{UNSET}", "UNSET"), ("--log-fd=99", "not open")])
def test_bad_flag_is_refused_by_name_before_the_program_starts(stand_in, flag, cause):
    result = stand_in.run(*CALLGRIND, flag, "echo", "ran")
    assert (result.status, result.stdout) == (1, "")
    assert cause in result.stderr


def test_flags_come_from_files_and_the_environment(stand_in, requests, tmp_path):
    (tmp_path / ".valgrindrc").write_bytes(
        b"--tool=callgrind\r\n\r\n--memcheck:leak-check=yes --callgrind:dump-instr=yes\r\n")
    environment = stand_in.options["env"] | {
        "VALGRIND_OPTS": "-q --callgrind-out-file=%q{NAME}.out", "NAME": "named"}
    result = stand_in.run("valgrind", "--cacheuse=no", requests, "4", env=environment)
    assert (result.status, result.stderr) == (0, "")
    assert "positions: instr line\n" in stand_in.text("named.out")


def test_another_tool_goes_to_the_real_valgrind(stand_in):
    assert "Nulgrind" in stand_in.run("valgrind", "--tool=none", "true", env={
        "PATH": f"{stand_in.folder}:/bin"}).stderr


def test_toggle_collect_flips_at_each_outermost_match(stand_in, build):
    program = build("regions/nested.c")
    assert stand_in.callgrind("--toggle-collect=region_outer", program).callers("tick") == {
        "region_outer": 20, "region_inner": 200, "helper": 2000}
    flipped = stand_in.callgrind("--toggle-collect=region_[io]*", "--toggle-collect=region_?????",
                                 "--toggle-collect=tail_caller", program)
    assert flipped.callers("tick") == {"region_outer": 20}
    assert stand_in.callgrind("--toggle-collect=region_recursive", program).calls("tick") == 3
    left_out = stand_in.callgrind("--toggle-collect=region_outer", "--collect-atstart=yes", program)
    assert left_out.callers("tick")["helper"] == 2000
    assert "region_inner" not in left_out.self_costs
    assert stand_in.callgrind("--toggle-collect=nothing", program).total == 0


def test_dump_before_dump_after_and_zero_before(stand_in, build):
    stand_in.callgrind("--dump-before=region_inner", "--dump-after=tail_caller",
                       "--zero-before=region_threads", build("regions/nested.c"))
    assert stand_in.ticks("out*") == {
        "out.1": 10010, "out.2": 1100, "out.3": 11010, "out.4": 1100, "out": 60000}
    assert "part: 3\n\ndesc: Trigger: --dump-before=region_inner\n" in stand_in.text("out.3")
    assert "desc: Trigger: --dump-after=tail_caller\n" in stand_in.text("out.4")
    assert "calls=0 " in stand_in.text("out.4")


def test_separate_threads(stand_in, requests):
    stand_in.callgrind("--separate-threads=yes", requests, "1", "thread", "dump", "20")
    assert stand_in.ticks("out*") == {"out.1-01": 1, "out": 0, "out-01": 20, "out-02": 77}
    assert stand_in.text("out") == ""
    assert "thread: 2\n" in stand_in.text("out-02")


@pytest.mark.parametrize("flags", [
    [], ["--separate-recs=5"], ["--separate-recs=1", "--separate-callers=2"],
    ["--separate-recs=2", "--separate-callers=1"]], ids=" ".join)
def test_separate_names_cost_what_they_do_in_callgrind(stand_in, build, flags):
    program = build("regions/nested.c")
    processes.output_of(["/usr/bin/valgrind", "--tool=callgrind", "--callgrind-out-file=peer",
                         *flags, program], **stand_in.options)
    ours, theirs = (
        {name: cost for name, cost in graph.self_costs.items()
         if re.match("(tick')?(region_(inner|outer|recursive)|helper|tail_caller)", name)
         and "below main" not in name and "__libc_start" not in name}
        for graph in (stand_in.callgrind(*flags, program), stand_in.graph("peer")))
    assert ours == theirs
    assert any("'" in name for name in ours)


def test_layout_flags(stand_in, requests):
    plain = stand_in.callgrind(requests, "9")
    assert "positions: line\n" in stand_in.text("out") and "jcnd=" not in stand_in.text("out")
    full = stand_in.callgrind("--dump-instr=yes", "--dump-line=no", "--collect-jumps=yes",
                              "--compress-strings=no", "--compress-pos=no", requests, "9")
    text = stand_in.text("out")
    assert "positions: instr\n" in text and "\nfn=tick\n" in text and "\njcnd=" in text
    assert not re.search(r"^[-+*]|=\(\d", text, re.MULTILINE)
    assert full.self_costs["obey"] == plain.self_costs["obey"]


@pytest.mark.parametrize("unit, least, events", [
    ("yes", 50, "sysCount sysTime"), ("usec", 50_000, "sysCount sysTime"),
    ("nsec", 50_000_000, "sysCount sysTime sysCpuTime")])
def test_collect_systime(stand_in, unit, least, events):
    stand_in.callgrind(f"--collect-systime={unit}", "sleep", "0.05")
    assert f"\nevents: Ir {events}\n" in stand_in.text("out")
    assert stand_in.graph("out", "sysCount").self_costs["clock_nanosleep"] == 1
    assert least <= stand_in.graph("out", "sysTime").cost_of_calls_to("nanosleep") < 999 * least


def test_trace_children(stand_in, requests, tmp_path):
    def commands(*flags):
        stand_in.output(*CALLGRIND, "--callgrind-out-file=out.%p", *flags, "sh", "-c",
                        f"{requests} 1; {requests} fork 2; /bin/true")
        paths = sorted(tmp_path.glob("out.*"))
        found = sorted(re.search("cmd: (.*)", path.read_text())[1].split("/")[-1] for path in paths)
        for path in paths:
            path.unlink()
        return found

    assert commands() == ["true"]  # The shell's own command line ends so.
    assert commands("--trace-children=yes") == [
        "requests 1", "requests fork 2", "requests fork 2", "true", "true"]
    assert commands("--trace-children=yes", "--trace-children-skip=*/x,*/true",
                    "--trace-children-skip-by-arg=f?rk") == ["requests 1", "true"]


def test_child_that_outlives_the_command_gets_its_file(stand_in, requests):
    stand_in.output(*CALLGRIND, "--callgrind-out-file=out.%p", "--trace-children=yes", "sh", "-c",
                    f"(sleep 0.2; exec {requests} 6) &")
    assert sorted(stand_in.ticks("out.*").values()) == [0, 0, 6]


def test_cachegrind_counts_an_update_as_a_read_and_has_its_own_order(stand_in, build):
    program = build("simulation/accesses.S", "-nostdlib", "-static")
    flags = ["--tool=cachegrind", "--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64",
             "--D1=32768,8,64", "--LL=8388608,16,64"]
    ours, theirs = (stand_in.run(path, *flags, f"--cachegrind-out-file={name}", program).stderr
                    for path, name in (("valgrind", "ours"), ("/usr/bin/valgrind", "theirs")))
    for key in ("events:", "desc: D1"):
        assert [line.split() for line in stand_in.text("ours").splitlines() if key in line] == [
            line.split() for line in stand_in.text("theirs").splitlines() if key in line]
    for label in ("I +refs", "D +refs", "Branches", "I1  misses"):
        assert re.search(f"{label}:(.*)", ours)[1].replace("(", " ").split() == re.search(
            f"{label}:(.*)", theirs)[1].replace("(", " ").split()
    processes.output_of(["/usr/bin/cg_annotate", "ours"], **stand_in.options)


def test_each_tool_ignores_the_requests_of_the_other(stand_in, requests):
    words = "1 start 20 stop cachegrind-start 300 dump cachegrind-stop 4000".split()
    assert stand_in.callgrind("--instr-atstart=no", requests, *words).total == 0
    stand_in.output("valgrind", "--tool=cachegrind", "--instr-at-start=no",
                    "--cachegrind-out-file=cache", requests, *words)
    assert stand_in.ticks("[co]*") == {"out.1": 20, "out": 0, "cache": 300}


@pytest.mark.parametrize("flags", [[], ["--cache-sim=yes"], ["--toggle-collect=main"]],
                         ids=" ".join)
@pytest.mark.parametrize("source, words", [
    ("fibonacci", []), ("mutual_recursion", ["9"]), ("tangled_recursion", [])])
def test_deeper_activations_have_a_second_name_by_default(stand_in, build, source, words, flags):
    program = build(f"calls/{source}.c")
    processes.output_of(["/usr/bin/valgrind", "--tool=callgrind", "--callgrind-out-file=peer",
                         program, *words], **stand_in.options)
    ours, theirs = stand_in.callgrind(*flags, program, *words), stand_in.graph("peer")
    # Callgrind takes the loop to spin's first instruction for recursion.
    twins = [name for name in theirs.costs_in(program) if name.endswith("'2") and name != "spin'2"]
    assert twins
    for name in [*twins, *(twin[:-2] for twin in twins)]:
        assert ours.self_costs[name] == theirs.self_costs[name]
        assert ours.callers(name) == theirs.callers(name)


def test_output_through_a_link_to_a_descriptor(stand_in):
    (stand_in.directory / "link").symlink_to("/dev/fd/7")
    text = stand_in.output(
        "sh", "-c", "valgrind --tool=callgrind --callgrind-out-file=link true 7>&1 >/dev/null")
    assert text.startswith("# callgrind format\n") and "\ntotals: " in text
