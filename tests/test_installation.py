"""What `make install` leaves, after it has been moved."""

import pytest

from harness import processes
from harness.callscope import EXECUTABLE


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    processes.output_of(["cmake", "--install", EXECUTABLE.parent, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved")


def test_counts_and_stands_in_for_valgrind(prefix, callscope, build):
    options = callscope.options(
        env={"PATH": f"{prefix}/bin:{prefix}/libexec/callscope/valgrind-bin"})
    program = build("regions/requests.c")
    processes.output_of(["callscope", "count", "--only", "tick", "--", program, "42"], **options)
    assert "Total:   42 Ir" in processes.output_of(["callscope", "report"], **options)
    assert "Collected : 42\n" in processes.run(
        ["valgrind", "--tool=callgrind", "--toggle-collect=tick", program, "42"], **options).stderr


def test_each_command_has_a_manual_page(prefix):
    pages = {path.name: path.read_text() for path in (prefix / "share/man/man1").iterdir()}
    assert {"callscope.1", "callscope-count.1", "callscope-stack.1"} < pages.keys()
    assert r"\-\-cache\-sim" in pages["callscope-count.1"]


@pytest.mark.parametrize("words, expected", [
    ("co", "control convert count"), ("count --ca", "--cache-sim"), ("count -- ls --ca", "")])
def test_bash_completion(prefix, words, expected):
    script = (f"source {prefix}/share/bash-completion/completions/callscope; "
              f"COMP_WORDS=(callscope {words}); COMP_CWORD={len(words.split())}; "
              f'_callscope {prefix}/bin/callscope; echo "${{COMPREPLY[*]}}"')
    assert processes.output_of(["bash", "-c", script]) == expected + "\n"
