"""The command lines of benchmark harnesses, with the files and lines that each of them parses."""

import re

import pytest

from harness import processes
from harness.compiler import PROGRAMS

GUNGRAUN_CACHES = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64", "--cache-sim=yes"]
TIMER = """
import ctypes, os, subprocess, sys
request = ctypes.CDLL(sys.argv[1]).request
stat = subprocess.run(["callgrind_control", "--stat"], capture_output=True, text=True, check=True)
assert f"PID {os.getpid()}: python3 -S timer.py {sys.argv[1]}" in stat.stdout.splitlines(), stat
for size in (1000, 2000):
    request(0x43540002)
    sorted(range(size))
    request(0x43540002)
    request(0x43540000)
"""


@pytest.fixture
def gungraun(stand_in, build):
    """Runs as gungraun does, in an empty environment, and gives the process id."""
    program = build.build("benchmark", ["rustc", "-O", "-g", PROGRAMS / "regions/benchmark.rs"])

    def run(tool, *flags):
        result = stand_in.run(
            "/usr/bin/setarch", "x86_64", "-R", stand_in.folder / "valgrind", f"--tool={tool}",
            "--error-exitcode=0", "--trace-children=yes", "--fair-sched=try", "--vgdb=no",
            *GUNGRAUN_CACHES, f"--{tool}-out-file=bench.out.#%p", "--log-file=bench.log.#%p",
            "--verbose", *flags, program, env={})
        assert result == processes.Result(0, "499500\n", "")
        log, = stand_in.directory.glob("bench.log.#*")
        pid = log.name.partition("#")[2]
        header = log.read_text().partition(f"=={pid}== \n")[0]
        assert header.startswith(f"=={pid}== ")
        assert f"=={pid}== Command: {program}\n=={pid}== Parent PID: " in header
        return pid
    return run


def test_gungraun_with_callgrind(stand_in, gungraun):
    pid = gungraun("callgrind", "--compress-strings=no", "--compress-pos=no", "--dump-line=yes",
                   "--dump-instr=no", "--combine-dumps=no", "--separate-threads=yes",
                   "--toggle-collect=*::__gungraun_wrapper_mod::*")
    assert sorted(path.name for path in stand_in.directory.glob("bench.out*")) == [
        f"bench.out.#{pid}", f"bench.out.#{pid}-01"]
    header, events, body = stand_in.text(f"bench.out.#{pid}-01").partition(
        "\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\n")
    assert events and "\nversion: 1\n" in header and f"\npid: {pid}\ncmd: " in header
    known = r"|\d+( \d+)*|(summary|totals):( \d+){9}|(ob|fl|fi|fe|fn|cob|cfi|cfn|calls)=[^(].*"
    assert [line for line in body.splitlines() if not re.fullmatch(known, line)] == []
    reads = stand_in.graph(f"bench.out.#{pid}-01", "Dr").self_costs
    assert reads == {"benchmark::bench::__gungraun_wrapper_mod::sum": 1000 + 1}


def test_gungraun_with_cachegrind(stand_in, gungraun):
    text = stand_in.text(f"bench.out.#{gungraun('cachegrind', '--instr-at-start=no')}")
    assert re.search(r"\ncmd: .*benchmark\nevents: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw\n", text)
    assert text.endswith("summary: 0 0 0 0 0 0 0 0 0\n")


def test_pytorch(stand_in, build, tmp_path):
    (tmp_path / "timer.py").write_text(TIMER)
    stand_in.output("valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out",
                    "--dump-line=yes", "--dump-instr=yes", "--instr-atstart=yes",
                    "--collect-atstart=no", "python3", "-S", "timer.py",
                    build("regions/requests.c", "-shared", "-fPIC"))
    totals = []
    for name in ("callgrind.out.1", "callgrind.out.2"):
        for inclusive in ("yes", "no"):
            result = stand_in.run("callgrind_annotate", f"--inclusive={inclusive}",
                                  "--threshold=100", "--show-percs=no", name)
            assert (result.status, result.stderr) == (0, "")
            total = int(re.search(r"^([\d,]+)\s+PROGRAM TOTALS$", result.stdout,
                                  re.MULTILINE)[1].replace(",", ""))
            table = re.search(r"^Ir\s+file:function\n-+\n(.*?)\n\n", result.stdout,
                              re.MULTILINE | re.DOTALL)[1]
            costs = [int(re.fullmatch(r"\s*([\d,]+)\s+.+:.+", row)[1].replace(",", ""))
                     for row in table.splitlines()]
            assert (max if inclusive == "yes" else sum)(costs) == total
        totals.append(total)
        assert total == stand_in.graph(name).total
    assert totals[1] > totals[0] > 100_000


@pytest.mark.parametrize("tool, name", [("cachegrind", "cgout"), ("callgrind", "clgout")])
def test_rustc_perf(stand_in, requests, tool, name):
    stand_in.output("valgrind", f"--tool={tool}", "--cache-sim=no", "--branch-sim=no",
                    f"--{tool}-out-file={name}", requests, "1234")
    assert [path.name for path in stand_in.directory.iterdir()] == [name]
    readers = (["/usr/bin/cg_annotate"] if tool == "cachegrind"
               else ["/usr/bin/callgrind_annotate", "callgrind_annotate"])
    for reader in readers:
        listing = stand_in.output(reader, "--auto=yes", "--show-percs=yes", name)
        assert re.search(r"1,234 \( *[\d.]+%\) +\S*program.h:tick", listing)
        assert re.search(r"1,234 \( *[\d.]+%\) +FUNCTION .* tick\(void\)", listing)
    if tool == "cachegrind":
        assert "summary: 0\n" in stand_in.output("/usr/bin/cg_diff", name, name)


def test_codspeed(stand_in, requests, tmp_path):
    script = tmp_path / "bench.sh"
    script.write_text(f"#!/bin/bash\n{requests} ask 1 zero start 20 stop dump-at 300 "
                      "zero start 4000 stop dump-at\ntrue\n")
    script.chmod(0o755)
    assert "codspeed" not in stand_in.output("valgrind", "--version")
    assert stand_in.output(
        "setarch", "x86_64", "--addr-no-randomize", "valgrind", "-q", "--trace-children=yes",
        *GUNGRAUN_CACHES, "--instr-atstart=no", "--collect-systime=nsec", "--read-inline-info=yes",
        "--tool=callgrind", "--compress-strings=no", "--combine-dumps=yes", "--dump-line=no",
        "--trace-children-skip=*esbuild,*.rustup-wrapped", "--callgrind-out-file=%p.out",
        "--log-file=valgrind.%p.log", script) == "1\n"
    path, = [path for path in tmp_path.glob("*.out") if "fn=tick" in path.read_text()]
    parts = path.read_text().split("\npart: ")[1:]
    assert [re.search("Trigger: (.*)", part)[1] for part in parts] == [
        *["Client Request: label with spaces"] * 2, "Program termination"]
    assert [re.findall(r"\nfn=tick\n\d+ (\d+)", part) for part in parts] == [["20"], ["4000"], []]
    assert f"{stand_in.graph(path).total:,} Ir" in stand_in.output(
        stand_in.folder / "../callscope", "report", path)


def test_callgrind_control_in_an_empty_environment(stand_in, build):
    program = build("regions/served.c")
    with processes.started([stand_in.folder / "valgrind", "--tool=callgrind", "-q",
                            "--callgrind-out-file=out", program],
                           **stand_in.options | {"env": {}}) as process:
        def control(*words):
            return stand_in.output(stand_in.folder / "callgrind_control", *words, process.pid,
                                   env={})

        assert processes.read_line(process) == "done\n"
        assert control() == f"PID {process.pid}: {program}\n"
        for amount, words in ((1, ["-z"]), (20, ["--dump=hint"]), (300, ["-i", "off"]),
                              (4000, ["--instr=on"])):
            print(amount, file=process.stdin, flush=True)
            assert processes.read_line(process) == "done\n"
            assert control(*words).endswith("  OK.\n")
        assert "Number of running threads: 2" in control("--stat")
        assert processes.finish(process).status == 0
    assert stand_in.ticks("out*") == {"out.1": 20, "out": 300}
    assert "desc: Trigger: dump hint\n" in stand_in.text("out.1")
    assert stand_in.run("callgrind_control", "-d", process.pid).status == 1


@pytest.mark.parametrize("flags", [[], ["--inclusive=yes"], ["--tree=both", "--show-percs=no"],
                                   ["--show=Dw,Ir", "--sort=Dw:90,Ir"]], ids=" ".join)
def test_callgrind_annotate_lists_the_same_rows_as_the_real_one(stand_in, build, flags):
    program = build("regions/nested.c")
    stand_in.callgrind("--cache-sim=yes", "--toggle-collect=region_outer", program)
    ours, theirs = (
        sorted(tuple(re.sub(r" \[.*\]$", "", line).split()) for line in stand_in.output(
            reader, "--auto=no", "--threshold=100", *flags, "out").partition(
                "PROGRAM TOTALS")[2].splitlines() if re.search(":(tick|region_|helper)", line)
            and "." not in line.split())
        for reader in ("callgrind_annotate", "/usr/bin/callgrind_annotate"))
    assert set(theirs) >= set(ours) - {row for row in ours if row[0] == "0"} != set()
