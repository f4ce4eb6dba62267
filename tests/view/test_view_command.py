"""What `view` writes and says, and which files it lets into a page. viewer/test covers the page."""

import base64
import re
import shutil
import subprocess

import pytest

from harness.compiler import PROGRAMS

SHOP = PROGRAMS / "view/shop.cc"
HOT_LINE = "sink = sink ^ column;"


def unpacked(page):
    """All data in a page, as text."""
    html = page.read_text()
    plain = re.findall(r'<script type="application/json" id="[^"]*">([^<]*)', html)
    packed = re.findall(r'<script type="text/plain" id="[^"]*">([^<]*)', html)
    frames = b"".join(map(base64.b64decode, packed))
    return "".join(plain) + subprocess.run(["zstd", "-d"], input=frames, capture_output=True,
                                           check=True).stdout.decode()


@pytest.fixture
def shop(build, callscope):
    program = build("view/shop.cc")
    callscope.output("count", "--", program, "2", "10")
    return program


@pytest.fixture
def view(callscope, tmp_path):
    """Gives the page's data and the command's messages."""
    def run(*arguments):
        result = callscope.run("view", *arguments, "-o", "page.html")
        assert (result.status, result.stdout) == (0, "")
        return unpacked(tmp_path / "page.html"), result.stderr
    return run


def imported(tmp_path, source, binary="", function="main", line=1):
    path = tmp_path / "imported.out"
    path.write_text(f"events: Ir\nob={binary}\nfl={source}\nfn={function}\n{line} 5\n")
    return path


def test_prints_the_path_without_a_display(shop, callscope, tmp_path):
    assert callscope.output("view") == f"{tmp_path}/callscope.html\n"
    assert "<td>Shelf::scan(int, int)\n" in (tmp_path / "callscope.html").read_text()


def test_opens_the_browser_with_a_display(callscope, tmp_path):
    profile = imported(tmp_path, "a.c")
    opened = tmp_path / "opened"
    subprocess.run(["mkfifo", opened], check=True)
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {opened}\n')
    browser.chmod(0o755)
    callscope.output("view", profile,
                     env={"DISPLAY": "none", "BROWSER": f"absent:{browser} --tab %s"})
    said = subprocess.run(["cat", opened], capture_output=True, text=True, timeout=60).stdout
    assert said == f"--tab {tmp_path}/callscope.html\n"


def test_embeds_only_source_near_costs_and_names_its_files(shop, view):
    data, messages = view()
    assert HOT_LINE in data
    assert "Something for each view" not in data
    assert f"\n  {SHOP}\n" in messages and f"\n  {shop}\n" in messages


def test_embeds_no_code_if_asked(shop, view):
    data, messages = view("--no-source")
    assert HOT_LINE not in data and "xor " not in data
    assert messages == "callscope: the page holds no source text.\n"


@pytest.mark.parametrize("name", ["id_rsa", "secret.c"])
def test_withholds_a_file_that_only_the_profile_names(build, view, tmp_path, name):
    (tmp_path / name).write_text("private words\n")
    data, messages = view(imported(tmp_path, tmp_path / name, build("view/shop.cc")))
    assert "private words" not in data
    assert f"--source-map DIRECTORY):\n  {tmp_path / name}\n" in messages


def test_trusts_an_import_that_the_debug_data_confirms(build, view, tmp_path):
    data, _ = view(imported(tmp_path, SHOP, build("view/shop.cc"), "Shelf::scan(int, int)", 22))
    assert HOT_LINE in data


def test_withholds_what_debug_data_names_if_it_is_no_source(build, callscope, view, tmp_path):
    (tmp_path / "key").write_text("private words\n")
    (tmp_path / "link.c").symlink_to("key")
    (tmp_path / "main.c").write_text(f'#line 1 "{tmp_path}/link.c"\nint main() {{ return 0; }}\n')
    callscope.output("count", "--", build(tmp_path / "main.c"))
    data, messages = view()
    assert "private words" not in data
    assert f"--source-map DIRECTORY):\n  {tmp_path}/link.c\n" in messages


@pytest.mark.parametrize("path, is_allowed", [
    ("app/script.py", True), ("app/.env", False), ("app/../outside.py", False)])
def test_a_named_directory_allows_its_open_files(view, tmp_path, path, is_allowed):
    (tmp_path / "app").mkdir()
    (tmp_path / path).write_text("its words\n")
    data, _ = view(imported(tmp_path, tmp_path / path), "--source-map", "app")
    assert ("its words" in data) == is_allowed


def test_withholds_instructions_of_a_binary_without_the_function(view, tmp_path):
    binary = shutil.which("true")
    (tmp_path / "in.out").write_text(
        f"positions: instr\nevents: Ir\nob={binary}\nfn=invented\n0x2400 5\n")
    data, messages = view("in.out")
    assert "its code was left out" in data and binary not in messages


def test_refuses_bad_requests_and_writes_no_page(callscope, tmp_path):
    profile = imported(tmp_path, "a.c")
    (tmp_path / "other.out").write_text("events: Dr\nfn=main\n1 5\n")
    for arguments, status, words in [(["--event", "Dw"], 1, "Dw"),
                                     (["--base", "other.out"], 1, "share an event"),
                                     (["-o", profile], 2, "would replace the profile")]:
        result = callscope.run("view", profile, *arguments)
        assert result.status == status and words in result.stderr
    assert not (tmp_path / "callscope.html").exists()
