"""Real programs and language runtimes give their native output."""

import re
import socket
import time

import pytest

from bench.workloads import CORE
from harness import processes
from harness.compiler import PROGRAMS
from harness.recording import GENERATED_CODE, Recording


@pytest.mark.parametrize("name, function", [
    ("python3", "Py_BytesMain"),
    ("sqlite3", "sqlite3_close"),
    ("lua5.4", "luaL_openlibs"),
    ("xz", "lzma_stream_encoder"),
    ("bzip2", "BZ2_bzWriteOpen"),
])
def test_benchmark_programs(count, tmp_path, name, function):
    assert count(*CORE[name].prepare(tmp_path, 0.02)).calls(function) == 1


def test_cc1plus(callscope, tmp_path):
    # Its stacks would fill gigabytes as text, so only the report is read.
    command = CORE["cc1plus"].prepare(tmp_path, 1)
    native = processes.output_of(command, **callscope.options())
    assert callscope.output("count", "--", *command) == native
    assert "toplev::main" in callscope.output("report", "--inclusive")


def test_jvm(count, tmp_path):
    processes.output_of(["javac", "-d", tmp_path, PROGRAMS / "runtimes/Faults.java"])
    profile = count("java", "-Xmx64m", "-XX:-UsePerfData", "Faults", huge_stacks=True)
    assert profile.calls("JNI_CreateJavaVM") == 1
    assert profile.costs_in(GENERATED_CODE)


def test_node(count):
    profile = count("node", "--perf-prof", PROGRAMS / "runtimes/optimised.js", huge_stacks=True)
    assert profile.calls("node::Start(int, char**)") == 1
    assert any("hotLoop" in name for name in profile.self_costs)


def test_luajit(count):
    profile = count("luajit", PROGRAMS / "runtimes/traces.lua", whole_stacks=False)
    assert "compiled" in profile.result.stdout
    assert profile.calls("getppid") == 1000


def test_rust_panics(build, count):
    program = build.build("panics", ["/usr/bin/rustc", "-O", PROGRAMS / "runtimes/panics.rs"])
    assert count(program, status=101).calls("panics::fail") == 3


def test_bash(build, count):
    script = """
        trap 'echo trapped' USR1; kill -USR1 $$
        for i in 1 2 3; do echo "$(echo $i | "$0")" | tr 1-3 a-c; done
        cat <(echo substituted) & wait
        (exit 3); exit $?"""
    profile = count("bash", "-c", script, build("state/echo.c"), status=3)
    assert profile.result.stdout == "trapped\na\nb\nc\nsubstituted\n"
    assert profile.calls("tick") == 6


def test_git(count):
    script = """
        rm -rf repository && git init -q -b main repository && cd repository &&
        seq 1000 > numbers && git add . && git commit -qm First && git repack -adq &&
        git log --stat"""
    identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in
                (("NAME", "Someone"), ("EMAIL", "someone@example.org"), ("DATE", "@1 +0000"))}
    profile = count("sh", "-c", script, env=identity)
    assert "1000 insertions" in profile.result.stdout
    assert profile.calls("deflateEnd") >= 3


@pytest.mark.parametrize("linking", ["-pie", "-static"])
def test_musl(build, count, linking):
    profile = count(build("threads/contention.c", linking, compiler="musl-gcc"))
    assert profile.callers("tick") == {"worker": 10_000_000}


def test_address_sanitizer_passes_a_good_run(build, count):
    # Its leak check at exit stops the program with ptrace, from a task that shares its memory.
    profile = count(build("runtimes/heap_overflow.c", "-fsanitize=address"))
    assert profile.callers("store") == {"main": 10}


def test_address_sanitizer_reports_a_bad_run(build, record):
    profile = record(build("runtimes/heap_overflow.c", "-fsanitize=address"), "overflow")
    assert profile.result.status == 1
    assert re.search(r"(?s)heap-buffer-overflow.*#0 \w+ in store .*#1 \w+ in main ",
                     profile.result.stderr)
    assert profile.callers("store") == {"main": 11}


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for_answer(server, ping):
    deadline = time.monotonic() + processes.TIMEOUT_SECONDS
    while processes.run(ping).stdout != "PONG\n":
        assert server.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)


def test_redis_under_load(callscope, tmp_path):
    port = unused_port()
    address = ["-h", "127.0.0.1", "-p", port]
    with callscope.started("count", "-q", "--", "redis-server", "--bind", "127.0.0.1", "--port",
                           port, "--save", "") as server:
        wait_for_answer(server, ["redis-cli", *address, "ping"])
        processes.output_of(["redis-benchmark", *address, "-n", 5000, "-c", 10, "incr", "hits"])
        assert processes.output_of(["redis-cli", *address, "get", "hits"]) == "5000\n"
        processes.output_of(["redis-cli", *address, "bgsave"])
        processes.run(["redis-cli", *address, "shutdown"])
        assert processes.finish(server).status == 0
    profile = Recording(callscope, tmp_path / "callscope.prof")
    profile.check_totals()
    assert profile.calls("incrCommand") == 5000
