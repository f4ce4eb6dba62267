"""Fixtures that run a program under `callscope count`, or under Callgrind."""

import itertools
import os

import pytest

from harness import processes
from harness.callgrind_file import CallgrindFile
from harness.graph import Graph
from harness.recording import Recording

RECORD_OPTIONS = {"flags", "whole_stacks", "huge_stacks"}
# Such as "--cache-sim --branch-sim", which must change no count that these tests assert.
EXTRA_FLAGS = os.environ.get("COUNT_FLAGS", "").split()


@pytest.fixture
def record(callscope, tmp_path):
    """Counts a command and gives its Recording, checked for what holds for every profile.

    `whole_stacks=False` is for runs whose stacks may not match the costs of their instructions:
    killed runs, generated code and merged stacks. `huge_stacks=True` is for runs whose stacks
    would fill gigabytes as text.
    """
    paths = (tmp_path / f"run{number}.prof" for number in itertools.count())

    def run(*command, flags=(), whole_stacks=True, huge_stacks=False, **options):
        path = next(paths)
        result = callscope.run("count", "-q", "-o", path, *EXTRA_FLAGS, *flags, "--", *command,
                               **options)
        assert path.exists(), result
        recording = Recording(callscope, path, result)
        recording.check_inclusive_costs()
        if huge_stacks:
            return recording
        recording.check_totals()
        if whole_stacks:
            recording.check_stacks_agree_with_instructions()
        return recording
    return run


@pytest.fixture
def count(callscope, record):
    """As `record`, for a command that must print and end as it does natively, with `status`."""
    def run(*command, status=0, warns=False, **options):
        process_options = {key: options[key] for key in options.keys() - RECORD_OPTIONS}
        native = processes.run(command, **callscope.options(**process_options))
        assert native.status == status, f"the native run went wrong: {native}"
        recording = record(*command, **options)
        counted = recording.result
        assert (counted.status, counted.stdout) == (native.status, native.stdout), counted.stderr
        assert counted.stderr.startswith(native.stderr)
        assert warns or counted.stderr == native.stderr
        return recording
    return run


@pytest.fixture
def callgrind(callscope, tmp_path):
    """Gives the Graph that the system's Callgrind finds for a command."""
    def run(*command, **options):
        path = tmp_path / "callgrind.out"
        processes.output_of(
            ["valgrind", "--tool=callgrind", f"--callgrind-out-file={path}", "--dump-instr=yes",
             "--separate-recs=1", *command], **callscope.options(**options))
        return Graph(CallgrindFile(path.read_text()))
    return run
