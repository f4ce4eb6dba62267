"""What `make install` leaves, after it has been moved, and what `make package` leaves."""

import os
import re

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


def test_package_runs_where_it_is_unpacked(callscope, build, tmp_path):
    processes.output_of(["cpack", "-B", tmp_path], cwd=EXECUTABLE.parent)
    [package] = tmp_path.glob("callscope_*.deb")
    depends = processes.output_of(["dpkg-deb", "--field", package, "Depends"])
    assert re.findall(r"lib[a-z]+", depends) == ["libc", "libzydis"]
    processes.output_of(["dpkg-deb", "--extract", package, tmp_path / "root"])
    options = callscope.options(env={"PATH": f"{tmp_path}/root/usr/bin"})
    program = build("regions/requests.c")
    processes.output_of(["callscope", "count", "--only", "tick", "--", program, "42"], **options)
    assert "Total:   42 Ir" in processes.output_of(["callscope", "report"], **options)
    processes.output_of(["callscope", "view", "-o", tmp_path / "page.html"], **options)
    assert (tmp_path / "page.html").read_bytes().lower().startswith(b"<!doctype html>")


def test_each_command_has_a_manual_page(prefix, callscope):
    def page(name):
        result = processes.run(["man", "--warnings", "-M", prefix / "share/man", name],
                               env={"PATH": "/usr/bin:/bin", "MANWIDTH": "80"})
        assert (result.status, result.stderr) == (0, "")
        assert max(map(len, result.stdout.splitlines())) <= 80
        return result.stdout

    commands = re.findall(r"(?m)^  ([a-z]+)  ", callscope.output("--help"))
    pages = {command: page(f"callscope-{command}") for command in commands}
    assert re.findall(r"(?m)^[A-Z ]+[A-Z]$", pages["count"]) == [
        "NAME", "SYNOPSIS", "DESCRIPTION", "OPTIONS", "EXAMPLE", "SEE ALSO"]
    assert "\n       --branch-sim\n              Count branches and" in pages["count"]


def complete_in_bash(prefix, line, **options):
    script = (f"source {prefix}/share/bash-completion/completions/callscope; COMP_WORDS=({line}); "
              'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _callscope callscope; echo "${COMPREPLY[*]}"')
    return processes.output_of(["bash", "-c", script], **options).split()


def complete_in_fish(prefix, line, **options):
    script = f"source {prefix}/share/fish/vendor_completions.d/callscope.fish; complete -C '{line}'"
    choices = processes.output_of(["fish", "--no-config", "-c", script], **options)
    # It also offers words that merely hold the same letters.
    return [word for word in re.findall(r"(?m)^\S+", choices) if word.startswith(line.split()[-1])]


def complete_in_zsh(prefix, line, **options):
    """Only its line editor completes, so this types the line, a tab, and `echo` in front."""
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as stdin:
        keys.write(f"fpath+={prefix}/share/zsh/vendor-completions; autoload compinit; "
                   f"compinit -uD; bindkey -e\n{line}\t\x01echo \x05; exit\n".encode())
        typed = processes.output_of(["zsh", "-fi"], stdin=stdin, **options).split()[-1]
    return [] if typed == line.split()[-1] else [typed]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
@pytest.mark.parametrize("words, expected", [
    ("conv", ["convert"]), ("count --ca", ["--cache-sim"]), ("convert --to fi", ["firefox"]),
    ("control st", ["status"]), ("valgrind --too", ["--tool"]), ("count -- gunz", ["gunzip"]),
    ("count -- true --ca", [])])
def test_completion(prefix, callscope, complete, words, expected):
    options = callscope.options(env={"PATH": f"{prefix}/bin:/usr/bin:/bin", "TERM": "vt100"})
    assert complete(prefix, f"callscope {words}", **options) == expected
