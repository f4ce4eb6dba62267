"""What every reader does with bad input, awkward output and wrong usage."""

import json
import os
import resource
from pathlib import Path

import pytest

from harness import processes
from harness.made_profile import field, header, packed, small_program

FIRST_STACK = "main 10\n"


@pytest.fixture(autouse=True)
def profile(tmp_path):
    return small_program().write(tmp_path / "callscope.prof")


def check_failure(result, status, message):
    assert (result.status, result.stdout) == (status, "")
    assert result.stderr.startswith("callscope: ") and result.stderr.count("\n") == 1
    assert message in result.stderr


def fold(callscope, output, **options):
    return callscope.run("convert", "--to", "folded", "-o", output, **options)


@pytest.mark.parametrize("arguments, message", [
    ([], "a command is missing"),
    (["reprot"], "unknown command 'reprot'. See 'callscope --help'."),
    (["report", "--nope"], "unknown option '--nope'. See 'callscope report --help'."),
    (["report", "a", "b"], "unexpected argument 'b'"),
    (["report", "--callers"], "--callers needs a value"),
    (["report", "--by", "x"], "takes function, line, file, object, thread or process, not 'x'"),
    (["report", "-n", "2x"], "--limit takes a whole number, not '2x'"),
    (["report", "--threshold", "nan"], "a percentage from 0 to 100"),
    (["report", "--bottom-up", "--callees", "main"], "and not both ways"),
    (["report", "--by", "line", "--inclusive"], "a line has no inclusive cost"),
    (["convert"], "name a format with --to"),
])
def test_wrong_usage(callscope, arguments, message):
    check_failure(callscope.run(*arguments), 2, message)


def test_help_and_version(callscope):
    assert callscope.output("--version").startswith("callscope 0.")
    assert "\n  report " in callscope.output("--help")
    assert "\n  --callers F " in callscope.output("help", "report")


@pytest.mark.parametrize("content, message", [
    (b"", "'bad' is empty"),
    (b"hello\n", "'bad' is not a profile"),
    (b"\x7fELF\2\1", "'bad' is an ELF binary"),
    (header(), "'bad' is cut short"),
    (header(2) + b"anything", "'bad' has format version 2, and this callscope reads version 1"),
])
def test_unreadable_content(callscope, tmp_path, content, message):
    (tmp_path / "bad").write_bytes(content)
    check_failure(callscope.run("report", "bad"), 1, message)


@pytest.mark.parametrize("message, copies, cause", [
    (bytes(1 << 20), 1000, "is past the limits of a profile: it unpacks to far more"),
    (field(2, 1) + field(4, field(1, "Ir")) * 257, 1, "it has more than 256 events"),
    (field(2, 1) + field(10, field(1, 2**40)), 1, "is corrupt: a column is shorter than its table"),
], ids=["bomb", "events", "rows"])
def test_limits(callscope, tmp_path, message, copies, cause):
    (tmp_path / "bad").write_bytes(header() + packed(message) * copies)
    check_failure(callscope.run("report", "bad"), 1, cause)


@pytest.mark.parametrize("path, message", [
    ("missing", "cannot read 'missing': No such file"),
    (".", "cannot read '.': Is a directory"),
    ("/dev/zero", "'/dev/zero' is not a profile"),
    ("-", "standard input is empty"),
])
def test_unreadable_path(callscope, path, message):
    check_failure(callscope.run("report", path), 1, message)


def test_standard_input(callscope, profile):
    with processes.started(["cat", profile]) as cat:
        assert callscope.output("report", "-", stdin=cat.stdout) == callscope.output("report")


def test_version_1_stays_readable(callscope):
    stored = Path(__file__).with_name("version-1.prof")
    rows = json.loads(callscope.output("report", stored, "--json"))["rows"]
    assert [(row["function"], row["self"], row["inclusive"], row["calls"]) for row in rows] == [
        ("walk(Node*)", 440, 490, 9), ("malloc", 350, 350, 35),
        ("Parser::parse(char const*)", 200, 500, 2), ("main", 10, 1000, 1)]
    assert "\njcnd=3/9 " in callscope.output("convert", stored, "--to", "callgrind")


@pytest.mark.parametrize("output, message", [
    (".", "cannot write '.': Is a directory"),
    ("nowhere/out", "cannot write 'nowhere/out': No such file or directory"),
    ("nowhere/", "cannot write 'nowhere/': No such file or directory"),
    ("/dev/full", "cannot write '/dev/full': No space left on device"),
    ("", "the output name is empty"),
])
def test_unwritable_output(callscope, tmp_path, output, message):
    check_failure(fold(callscope, output), 1, message)
    assert os.listdir(tmp_path) == ["callscope.prof"]


def test_failed_write_keeps_the_earlier_file(callscope, tmp_path):
    (tmp_path / "out").write_text("earlier")
    result = fold(callscope, "out",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)))
    check_failure(result, 1, "cannot write 'out': File too large")
    assert (tmp_path / "out").read_text() == "earlier"
    assert sorted(os.listdir(tmp_path)) == ["callscope.prof", "out"]


def test_link_stays_a_link(callscope, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/link").symlink_to("target")
    assert fold(callscope, "folder/link").status == 0
    assert (tmp_path / "folder/link").is_symlink()
    assert (tmp_path / "folder/target").read_text().startswith(FIRST_STACK)


def test_fifo_stays_a_fifo(callscope, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with processes.started(["cat", tmp_path / "fifo"]) as cat:
        assert fold(callscope, "fifo").status == 0
        assert processes.finish(cat).stdout.startswith(FIRST_STACK)
    assert (tmp_path / "fifo").is_fifo()


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/fd/1"])
def test_standard_output_goes_on_where_it_was(callscope, tmp_path, output):
    with open(tmp_path / "log", "w") as log:
        print("before", file=log, flush=True)
        assert fold(callscope, output, stdout=log).status == 0
    assert (tmp_path / "log").read_text().startswith("before\n" + FIRST_STACK)


def test_full_standard_output(callscope):
    with open("/dev/full", "w") as full:
        check_failure(callscope.run("report", stdout=full), 1, "standard output: No space left")


def test_reader_that_has_gone_is_no_failure(callscope):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        assert callscope.run("report", stdout=pipe) == processes.Result(0, "", "")
