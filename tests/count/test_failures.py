"""Each failure gets one clear message, and leaves an earlier profile alone."""

import pytest

from harness import processes
from harness.annotations import FREESTANDING
from harness.binaries import write_executable
from harness.callscope import EXECUTABLE

EARLIER = b"an earlier profile"
MACHINE_OFFSET, AARCH64 = 18, b"\xb7\x00"


def check_message(result, status, *words):
    assert (result.status, result.stdout) == (status, "")
    (message,) = result.stderr.splitlines()
    for word in words:
        assert word.lower() in message.lower()


@pytest.fixture
def refused(callscope, tmp_path):
    def run(program, status, *words):
        profile = tmp_path / "callscope.prof"
        profile.write_bytes(EARLIER)
        files = set(tmp_path.iterdir())
        check_message(callscope.run("count", "--", program), status, str(program), *words)
        assert profile.read_bytes() == EARLIER
        assert set(tmp_path.iterdir()) == files
    return run


@pytest.mark.parametrize("program", ["no-such-program", "./no/such/program"])
def test_missing_program(refused, program):
    refused(program, 127)


def test_program_that_is_not_executable(refused, build, tmp_path):
    (tmp_path / "program").write_bytes(build("state/echo.c").read_bytes())
    refused("./program", 126)


def test_folder_as_the_program(refused, tmp_path):
    (tmp_path / "folder").mkdir()
    refused("./folder", 126)


def test_32_bit_program(refused, build):
    refused(build("linking/exit_32_bit.S", "-m32", *FREESTANDING), 126, "32-bit")


def test_program_for_another_processor(refused, build, tmp_path):
    content = bytearray(build("state/echo.c").read_bytes())
    content[MACHINE_OFFSET:MACHINE_OFFSET + 2] = AARCH64
    refused(write_executable(tmp_path / "foreign", content), 126, "x86-64")


def test_program_cut_short(refused, build, tmp_path):
    refused(write_executable(tmp_path / "cut", build("state/echo.c").read_bytes()[:100]), 126)


def test_program_whose_loader_is_missing(refused, build):
    refused(build("state/echo.c", "-Wl,--dynamic-linker=/no/loader"), 127, "/no/loader")


def test_script_whose_interpreter_is_missing(refused, tmp_path):
    refused(write_executable(tmp_path / "script", b"#!/no/interpreter\n"), 127, "/no/interpreter")


@pytest.mark.parametrize("output", ["no/folder/out.prof", "/proc/out.prof", "folder"])
def test_unwritable_output_stops_before_the_program_starts(callscope, tmp_path, output):
    (tmp_path / "folder").mkdir()
    check_message(callscope.run("count", "-o", output, "--", "echo", "started"), 125, output)


def test_wrong_usage_is_a_failure_of_the_recorder(callscope):
    result = callscope.run("count", "--no-such-flag", "--", "echo", "started")
    assert (result.status, result.stdout) == (125, "")
    assert "--no-such-flag" in result.stderr


def test_full_disk(callscope, tmp_path):
    private_mounts = ["unshare", "--map-root-user", "--mount"]
    if processes.run([*private_mounts, "true"]).status != 0:
        pytest.skip("a small disk needs user namespaces")
    (tmp_path / "disk").mkdir()
    script = """
        mount -t tmpfs -o size=64k none disk && cd disk && printf %s "$1" > callscope.prof || exit
        "$0" count -q -- sh -c 'cat /dev/zero > filler 2> /dev/null; exit 0'
        status=$?
        rm filler; ls -A > ../files; cp callscope.prof ..
        exit $status"""
    result = processes.run([*private_mounts, "sh", "-c", script, EXECUTABLE, EARLIER.decode()],
                           **callscope.options())
    check_message(result, 125, "callscope.prof", "space")
    assert (tmp_path / "files").read_text() == "callscope.prof\n"
    assert (tmp_path / "callscope.prof").read_bytes() == EARLIER


def flip_middle_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0x10]) + content[middle + 1:]


@pytest.mark.parametrize("damage", [
    pytest.param(lambda content: b"", id="empty"),
    pytest.param(lambda content: content[:len(content) // 2], id="half"),
    pytest.param(lambda content: content[:-1], id="last byte missing"),
    pytest.param(flip_middle_byte, id="flipped bit"),
])
def test_damaged_profile(callscope, tmp_path, damage):
    callscope.output("count", "--", "true")
    (tmp_path / "bad.prof").write_bytes(damage((tmp_path / "callscope.prof").read_bytes()))
    check_message(callscope.run("report", "bad.prof"), 1, "bad.prof")
