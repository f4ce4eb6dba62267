"""The whole process tree goes into one profile."""

import os
import shutil

import pytest

from harness import processes
from harness.annotations import FREESTANDING
from harness.binaries import write_executable


@pytest.fixture
def child(build):
    return build("processes/child.c")


def test_forked_children_keep_their_frames_and_count_nothing_twice(build, count):
    profile = count(build("processes/forks.c"), status=5)
    assert profile.calls("main") == 1
    assert profile.callers("split") == {"main": 2}
    assert profile.stacks.ending_in("tick") == {
        "main;tick": 3100, "main;split;tick": 2, "main;split;in_child;tick": 40}
    assert len(profile.rows("--by", "process")) == 3


def test_fork_while_other_threads_run(build, count):
    assert count(build("processes/fork_among_threads.c")).callers("tick") == {"main": 300}


@pytest.mark.parametrize("way", ["execve", "fexecve", "vfork", "posix_spawn", "from-thread",
                                 "after-failures", "after-close_range"])
def test_counts_before_and_after_exec(build, count, child, way):
    profile = count(build("processes/starts_program.c"), way, child, status=5,
                    whole_stacks=way != "from-thread")
    assert profile.result.stdout == "argument another name\nargument 5\nvariable ONLY=this\n"
    assert profile.stacks.ending_in("tick") == {"main;tick": 100, "main;child_work;tick": 7}


def test_script_whose_interpreter_is_a_script(count, child, tmp_path):
    inner = write_executable(tmp_path / "inner", f"#! {child}  6 is one argument \n".encode())
    write_executable(tmp_path / "outer", f"#!{inner}\n".encode())
    assert count("./outer", "last", status=6).calls("child_work") == 1
    assert count("env", "./outer", "last", status=6).calls("child_work") == 1


def test_shell_runs_a_script_that_names_no_interpreter(count, child, tmp_path):
    write_executable(tmp_path / "script", f"{child} 3 > /dev/null\n".encode())
    assert count("sh", "-c", "./script", status=3).calls("child_work") == 1


def test_32_bit_child_runs_natively_and_the_profile_says_so(build, count, child):
    old = build("linking/exit_32_bit.S", "-m32", *FREESTANDING)
    if processes.run(["sh", "-c", old]).status != 7:
        pytest.skip("this kernel runs no 32-bit programs")
    profile = count("sh", "-c", f"{old}; {child} $?", status=7, warns=True)
    assert profile.calls("child_work") == 1
    assert "exit_32_bit" in profile.caveats


def test_setuid_child_runs_natively_and_the_profile_says_so(count, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can make a program that runs as someone else")
    program = tmp_path / "privileged"
    shutil.copy("/usr/bin/id", program)
    os.chown(program, 65534, 65534)
    program.chmod(0o4755)
    assert "privileged" in count("sh", "-c", "./privileged -u", warns=True).caveats


def test_daemon_outlives_the_command(build, record, tmp_path):
    for name in ("requests", "answers"):
        os.mkfifo(tmp_path / name)
    with (open(tmp_path / "requests", "r+b", buffering=0) as requests,
          open(tmp_path / "answers", "r+b", buffering=0) as answers):
        try:
            profile = record(build("processes/daemon.c"), "requests", "answers", whole_stacks=False)
        finally:
            requests.write(b"!")
        processes.wait_until_readable(answers)
        assert answers.read(1) == b"!"
    assert profile.result.status == 0
    assert profile.callers("tick") == {"main": 10}
    assert "running" in profile.caveats


def test_parallel_make(count, child, tmp_path):
    (tmp_path / "Makefile").write_text(
        f"all: a.o b.o\n\tcksum $^\n%.o:\n\t{child} > /dev/null\n"
        "\techo 'int $*(void) { return 1; }' | gcc -x c -c -o $@ -\n")
    profile = count("make", "-j2", "--always-make", "--no-builtin-rules", "--silent")
    assert profile.calls("child_work") == 2
    assert profile.calls("toplev::main(int, char**)") == 2
