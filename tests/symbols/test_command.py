"""`callscope symbolize` in place of addr2line, its explanations, and bad input."""

import itertools
import random
import re

import pytest

from harness.binaries import symbol_addresses
from harness.symbols import (CHAIN, INLINED, OTHER_CHAIN, by_build_id, build_id, nameless,
                             section_extents)


def test_every_layout_is_that_of_addr2line(shop):
    program = shop.chain("-gdwarf-4")
    addresses = symbol_addresses(program)
    requests = [hex(addresses["probe"]), f"{addresses['main']:X}", "0", "other_unit+2"]
    for chosen in itertools.product(*(["", letter] for letter in "afips")):
        arguments = [f"-C{''.join(chosen)}e", program, *requests]
        assert shop.callscope.output("symbolize", *arguments) == shop.run("addr2line", *arguments)


def test_section_offsets(shop):
    program = shop.chain()
    offset = symbol_addresses(program)["probe"] - section_extents(program)[".text"][0]
    assert shop.frames(program, offset, "-j", ".text") == CHAIN


def test_coprocess_answers_each_line_before_the_next(shop):
    program = shop.chain()
    probe = symbol_addresses(program)["probe"]
    with shop.callscope.started("symbolize", "-fp", "-e", program) as process:
        for request, answer in [(hex(probe), CHAIN[0]), (",", "?? ??:0"), ("", "?? ??:0"),
                                (f" {probe:016x}\r", CHAIN[0])]:
            print(request, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{answer}\n"


def test_small_file_may_be_overwritten_once_it_is_open(shop):
    program = shop.chain()
    probe = symbol_addresses(program)["probe"]
    with shop.callscope.started("symbolize", "-fp", "-e", program) as process:
        print(",", file=process.stdin, flush=True)
        process.stdout.readline()
        program.write_bytes(b"")
        assert process.communicate(hex(probe))[0] == f"{CHAIN[0]}\n"


def test_long_batch_without_a_final_newline(shop):
    program = shop.chain()
    requests = "\n".join([hex(symbol_addresses(program)["probe"])] * 5000)
    output = shop.callscope.output("symbolize", "-fp", "-e", program, input=requests)
    assert output == f"{CHAIN[0]}\n" * 5000


def test_explain_lists_each_place_and_why(shop):
    program = shop.chain()
    _, good = shop.split(program, ".debug/program.debug", link=True)
    (shop.directory / "program.debug").write_text("junk")
    other = shop.chain("-O1", name="other")
    _, stale = shop.split(other, f"store/{by_build_id(program)}")
    output = shop.callscope.output("symbolize", "--explain", "-e", program,
                                   "--debug-dir", shop.directory / "store")
    assert [" ".join(line.split()) for line in output.splitlines()[:-1]] == [
        f"{program}: build id {build_id(program)}",
        f"absent the file itself {program}: it has no DWARF",
        f"refused build id {stale}: its build id is {build_id(other)}, not {build_id(program)}",
        f"absent build id /usr/lib/debug/{by_build_id(program)}: no such file",
        f"refused debug link {shop.directory}/program.debug: not an ELF file",
        f"taken debug link {good}: its CRC matches"]


@pytest.mark.parametrize("name, cause", [
    ("missing", "cannot open it: No such file or directory"), (".", "not a regular file"),
    ("pipe", "not a regular file"), ("empty", "not an ELF file"),
    ("header", "its ELF header is cut or corrupt"),
    ("program-chain.o", "not an executable or shared library")])
def test_unusable_file(shop, name, cause):
    (shop.directory / "header").write_bytes(shop.chain().read_bytes()[:30])
    (shop.directory / "empty").touch()
    shop.run("mkfifo", "pipe")
    result = shop.callscope.run("symbolize", "-e", name, "0")
    assert (result.status, result.stdout) == (1, "")
    assert f"{name}: {cause}" in result.stderr


def test_cut_file_keeps_what_its_segments_hold(shop):
    program = shop.chain("-rdynamic")
    addresses = symbol_addresses(program)
    program.write_bytes(program.read_bytes()[:section_extents(program)[".debug_info"][1]])
    frames, warnings = shop.ask(program, addresses["other_probe"])
    assert frames == ["other_unit at ??:?"]
    assert f"{program}: the file is cut" in warnings
    assert shop.ask(program, addresses["probe"])[0] == nameless(program, addresses["outer"])


def overwrite(program, section, offset, content):
    start = section_extents(program)[section][1] + offset
    image = bytearray(program.read_bytes())
    image[start:start + len(content)] = content
    program.write_bytes(image)


@pytest.mark.parametrize("section, offset, expected", [
    (".debug_info", 4, ["outer at ??:?"]),
    (".debug_line", 4, ["inner at ??:?", *(re.sub("at .*:", "at ??:", one) for one in CHAIN[1:])]),
    (".debug_aranges", 0, CHAIN)])
def test_damage_is_named_and_spares_the_rest(shop, section, offset, expected):
    program = shop.chain()
    addresses = symbol_addresses(program)
    overwrite(program, section, offset, b"\xee" * 4)
    frames, warnings = shop.ask(program, addresses["probe"])
    assert frames == expected
    assert f"{program}: corrupt {section}: " in warnings
    assert shop.ask(program, addresses["other_probe"])[0] == OTHER_CHAIN


def test_damaged_unwind_table(shop):
    program = shop.chain()
    probe = shop.split(program)[0]["probe"]
    overwrite(program, ".eh_frame", 0, b"\xee" * 4)
    frames, warnings = shop.ask(program, probe)
    assert frames == ["?? ??:0"]
    assert f"{program}: corrupt .eh_frame: " in warnings


def test_damaged_compressed_section(shop):
    program = shop.chain("-gz")
    probe = symbol_addresses(program)["probe"]
    overwrite(program, ".debug_info", 40, b"\xee" * 8)
    assert shop.ask(program, probe) == (["outer at ??:?"], (
        f"callscope: warning: {program}: corrupt .debug_info: its zlib data is damaged.\n"))


def test_line_break_in_a_name_stays_on_its_line(shop):
    program = shop.chain()
    program.write_bytes(program.read_bytes().replace(b"middle", b"mi\ndle"))
    frames = shop.frames(program, symbol_addresses(program)["probe"])
    assert frames[1] == INLINED[1].replace("middle", "mi\\x0adle", 1)


def test_random_damage_never_crashes(shop):
    program = shop.chain()
    image, extents = program.read_bytes(), section_extents(program)
    text, _, size = extents[".text"]
    requests = "\n".join(map(hex, range(text, text + size)))
    generator = random.Random(4)
    for _ in range(100):
        damaged = bytearray(image)
        for _ in range(12):
            damaged[generator.randrange(extents[".debug_aranges"][1], len(image))] ^= 0x85
        program.write_bytes(damaged)
        result = shop.callscope.run("symbolize", "-afiC", "-e", program, input=requests)
        assert result.status == 0
        assert sum(line.startswith("0x0000") for line in result.stdout.split("\n")) == size
