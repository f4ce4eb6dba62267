"""Which function owns an address when only symbol and unwind tables are left."""

import pytest

from harness.binaries import symbol_addresses
from harness.symbols import SOURCES, section_extents

LINKERS = ["bfd", "gold", "lld", "mold"]


def names(shop, library, addresses):
    """A process's first address takes a shortcut, so each is asked about both ways."""
    def ask(*requests):
        return shop.callscope.output("symbolize", "-f", "-e", library, *requests).splitlines()[::2]

    alone = [ask(hex(address))[0] for address in addresses]
    assert ask("0", *map(hex, addresses))[1:] == alone
    return alone


def layout_names(shop, *strip_command, flags=()):
    shop.run("gcc", "-shared", "-nostdlib", *flags, SOURCES / "layout.S", "-o", "layout.so")
    library = shop.directory / "layout.so"
    symbols = symbol_addresses(library)
    probes = {name[3:]: address for name, address in symbols.items() if name.startswith("at_")}
    probes["after_unsized_with_unwind"] = probes["unsized_with_unwind"] + 1
    probes["unsized"] = symbols["unsized"] + 15
    if strip_command:
        shop.run(*strip_command, library)
    return symbols, dict(zip(probes, names(shop, library, probes.values())))


FULL_NAMES = {
    "sized": "sized", "sized_last": "sized",
    "hidden_with_unwind": "hidden_with_unwind", "hidden_without_unwind": "hidden_without_unwind",
    "unsized_with_unwind": "unsized_with_unwind", "after_unsized_with_unwind": "??",
    "unsized": "unsized", "guest": "guest", "host_again": "host", "overlap": "late",
    "aliases": "public_name"}


def test_full_symbol_table(shop):
    assert layout_names(shop)[1] == FULL_NAMES


@pytest.mark.parametrize("strip_command, flags", [
    (["strip"], []),
    (["llvm-objcopy", "--strip-sections"], ["-Wl,--hash-style=gnu"]),
    (["llvm-objcopy", "--strip-sections"], ["-Wl,--hash-style=sysv"])])
def test_hole_takes_no_neighbours_name(shop, strip_command, flags):
    symbols, found = layout_names(shop, *strip_command, flags=flags)
    assert found == FULL_NAMES | {
        "hidden_with_unwind": f"layout.so+{symbols['hidden_with_unwind']:#x}",
        "hidden_without_unwind": "??", "unsized": "??"}


def cold_library(shop, linker):
    shop.run("gcc", "-O2", "-fPIC", "-c", SOURCES / "cold.c", "-o", "first.o")
    shop.run("gcc", "-O2", "-fPIC", "-c", SOURCES / "cold.c", "-o", "second.o", "-DENTRY=second",
             '-DPROBE="second_probe"')
    shop.run("gcc", "-shared", f"-fuse-ld={linker}", "first.o", "second.o", "-o", "cold.so")
    return shop.directory / "cold.so"


@pytest.mark.parametrize("linker", LINKERS)
def test_cold_part_belongs_to_the_function_that_it_left(shop, linker):
    library = cold_library(shop, linker)
    table = [line.split() for line in shop.run("nm", "--numeric-sort", library).splitlines()]
    assert [row[-1] for row in table].count("check.cold") == 2
    parents = [int(row[0], 16) for row in table if row[-1] == "check"]
    probes = [symbol_addresses(library)[name] for name in ("first_probe", "second_probe")]
    assert names(shop, library, probes) == ["check", "check"]
    shop.run("strip", library)
    assert names(shop, library, probes) == [f"cold.so+{parent:#x}" for parent in parents]


@pytest.mark.parametrize("linker", LINKERS)
def test_plt_is_one_stub_section(shop, linker):
    library = cold_library(shop, linker)
    start, _, size = section_extents(library)[".plt"]
    assert names(shop, library, [start, start + size - 1]) == ["[.plt of cold.so]"] * 2


def test_signal_trampoline_starts_at_its_symbol(shop):
    program = shop.chain("-static", "-Wl,--undefined=sigaction")
    start = symbol_addresses(program)["__restore_rt"]
    shop.run("strip", program)
    assert names(shop, program, [start - 1, start]) == ["??", f"program+{start:#x}"]
