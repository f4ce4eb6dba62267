"""Every way that debug data ships, and debug files that must be refused."""

import pytest

from harness.binaries import symbol_addresses
from harness.symbols import (CHAIN, CHAIN_SOURCES, INLINED, by_build_id, frame, nameless,
                             section_extents)


def test_build_id_in_a_debug_directory(shop):
    program = shop.chain()
    addresses, _ = shop.split(program, f"store/{by_build_id(program)}")
    assert shop.frames(program, addresses["probe"]) == nameless(program, addresses["outer"])
    shop.check_chains(program, addresses, "--debug-dir", ".", "--debug-dir", "store")


def test_build_id_in_a_sysroot(shop):
    program = shop.chain()
    addresses, _ = shop.split(program, f"root/usr/lib/debug/{by_build_id(program)}")
    shop.check_chains(program, addresses, "--sysroot", "root")


def test_debug_file_with_another_build_id_is_refused(shop):
    program = shop.chain()
    addresses, _ = shop.split(program)
    _, stale = shop.split(shop.chain("-O1", name="old"), f"store/{by_build_id(program)}")
    store = shop.directory / "store"
    frames, warnings = shop.ask(program, addresses["probe"], "--debug-dir", store)
    assert frames == nameless(program, addresses["outer"])
    assert f"{stale}: not used for {program}: its build id is" in warnings


@pytest.mark.parametrize("folder, flags", [
    ("root/usr/bin", []), ("root/usr/bin/.debug", []), ("store", ["--debug-dir=store"]),
    ("root/usr/lib/debug/usr/bin", ["--sysroot=root"])])
def test_debug_link(shop, folder, flags):
    program = shop.move(shop.chain("-Wl,--build-id=none"), "root/usr/bin")
    addresses, _ = shop.split(program, f"{folder}/program.debug", link=True)
    shop.check_chains(program, addresses, *flags)


def test_debug_link_is_followed_from_where_a_symbolic_link_leads(shop):
    program = shop.move(shop.chain(), "real")
    addresses, _ = shop.split(program, "real/program.debug", link=True)
    (shop.directory / "alias").symlink_to(program)
    shop.check_chains("alias", addresses)


def test_debug_link_with_the_wrong_crc_is_refused_and_the_search_goes_on(shop):
    program = shop.chain()
    addresses, good = shop.split(program, "store/program.debug", link=True)
    stale = shop.directory / "program.debug"
    stale.write_bytes(good.read_bytes().replace(b"middle", b"muddle"))
    frames, warnings = shop.ask(program, addresses["probe"])
    assert frames == nameless(program, addresses["outer"])
    assert f"{stale}: not used for {program}: its CRC is" in warnings
    assert shop.ask(program, addresses["probe"], "--debug-dir=store") == (CHAIN, warnings)


def add_mini_debug_info(shop, program, donor):
    shop.run("objcopy", "--only-keep-debug", donor, "mini")
    shop.run("objcopy", "--strip-all", "--keep-symbol=outer", "mini")
    shop.run("xz", "mini")
    shop.run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", program)


def test_mini_debug_info_is_merged_with_dynamic_symbols(shop):
    program = shop.chain("-rdynamic")
    addresses = symbol_addresses(program)
    add_mini_debug_info(shop, program, program)
    assert shop.frames(program, addresses["probe"]) == ["outer at ??:?"]
    assert shop.frames(program, addresses["other_probe"]) == ["other_unit at ??:?"]


@pytest.mark.parametrize("method", ["zlib", "zlib-gnu", "zstd"])
@pytest.mark.parametrize("flags", [[], ["-m32", "-nostdlib", "-Wl,-emain"]])
def test_compressed_sections(shop, method, flags):
    program = shop.chain(*flags)
    plain_size = section_extents(program)[".debug_info"][2]
    shop.run("objcopy", f"--compress-debug-sections={method}", program)
    name = ".zdebug_info" if method == "zlib-gnu" else ".debug_info"
    assert section_extents(program)[name][2] < plain_size
    shop.check_chains(program)


def with_dwz(shop, *flags):
    program = shop.chain()
    shop.run("dwz", "--multifile", "common.debug", *flags, program, shop.chain(name="twin"))
    assert b"middle" not in program.read_bytes()
    return program, shop.directory / "common.debug"


@pytest.mark.parametrize("flags", [[], ["--dwarf-5"]])
def test_dwz(shop, flags):
    shop.check_chains(with_dwz(shop, *flags)[0])


def test_dwz_file_of_a_package_unpacked_elsewhere(shop):
    program, common = with_dwz(shop, "-M", "/usr/lib/debug/.dwz/x/common.debug")
    addresses, _ = shop.split(program, f"store/{by_build_id(program)}")
    shop.move(common, "store/.dwz/x")
    shop.check_chains(program, addresses, "--debug-dir=store")


def test_dwz_link_without_dwarf_is_no_problem(shop):
    program, common = with_dwz(shop)
    common.unlink()
    shop.run("strip", "--strip-debug", "--keep-section=.gnu_debugaltlink", program)
    assert shop.frames(program, symbol_addresses(program)["probe"]) == ["outer at ??:?"]


def test_stale_dwz_file_gives_no_names(shop):
    program, common = with_dwz(shop)
    shop.run("dwz", "--multifile", common, *(shop.chain("-O0", name=name) for name in "ab"))
    frames, warnings = shop.ask(program, symbol_addresses(program)["probe"])
    assert frames == [frame("chain.h", "inner", "??"), frame("chain.h", "middle", "??"), CHAIN[2]]
    assert f"{common}: not used for {program}: its build id is" in warnings


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("version", [4, 5])
def test_dwo_files_where_they_were_built_or_beside_the_program(shop, compiler, version):
    program = shop.move(shop.chain("-gsplit-dwarf", f"-gdwarf-{version}", compiler=compiler), "bin")
    shop.check_chains(program)
    assert len([shop.move(path, "bin") for path in shop.directory.glob("*.dwo")]) == 2
    shop.check_chains(program)


# GNU dwp 2.40 cannot pack DWARF 5, and llvm-dwp 14 never ends on gcc's.
@pytest.mark.parametrize("compiler, version", [("gcc", 4), ("clang", 4), ("clang", 5)])
def test_dwp_package(shop, compiler, version):
    program = shop.chain("-gsplit-dwarf", f"-gdwarf-{version}", compiler=compiler)
    units = sorted(shop.directory.glob("*.dwo"))
    shop.run("dwp" if version == 4 else "llvm-dwp", *units, "-o", "program.dwp")
    for unit in units:
        unit.unlink()
    shop.check_chains(program)


def test_stale_dwo_file_leaves_the_function_and_line(shop):
    program = shop.chain("-gsplit-dwarf")
    shop.run("gcc", "-O0", "-g", "-gsplit-dwarf", "-c", CHAIN_SOURCES[0], "-o", "program-chain.o")
    frames, warnings = shop.ask(program, symbol_addresses(program)["probe"])
    assert frames == [INLINED[0].replace("inner", "outer", 1)]
    assert f"program-chain.dwo: not used for {program}: it has no unit" in warnings


# The flags of the link that gives the debug file, and of the one that gives the binary.
MOVES = pytest.mark.parametrize("old, new", [
    ("-Wl,-Ttext-segment=0", "-Wl,-Ttext-segment=0x30000000"),
    ("-Wl,-Ttext-segment=0x400000", "-Wl,-Ttext-segment=0x7000000"),
    ("-Wl,-Ttext-segment=0x7000000", "-Wl,-Ttext-segment=0"),
    ("-Wl,-Ttext=0x3000", "-Wl,-Ttext=0x3020"),
    ("-Wl,-Ttext-segment=0x10000,-Ttext=0x13000", "-Wl,-Ttext-segment=0x50000,-Ttext=0x54000")])


@MOVES
def test_moved_binary(shop, old, new):
    old_addresses, debug_file = shop.split(shop.chain(old, name="old"))
    program = shop.chain(new)
    addresses, _ = shop.split(program, "unused")
    assert addresses["probe"] != old_addresses["probe"]
    shop.link(program, debug_file)
    shop.check_chains(program, addresses)


@MOVES
def test_moved_binary_with_mini_debug_info(shop, old, new):
    program = shop.chain(new)
    probe = symbol_addresses(program)["probe"]
    add_mini_debug_info(shop, program, shop.chain(old, name="old"))
    assert shop.frames(program, probe) == ["outer at ??:?"]


def test_moved_binary_without_section_headers(shop):
    same_id = "-Wl,--build-id=0x0123456789abcdef"
    old = shop.chain(same_id, "-Wl,-Ttext-segment=0x400000", name="old")
    shop.split(old, f"store/{by_build_id(old)}")
    program = shop.chain(same_id, "-Wl,-Ttext-segment=0x900000")
    addresses = symbol_addresses(program)
    shop.run("llvm-objcopy", "--strip-sections", program)
    shop.check_chains(program, addresses, "--debug-dir=store")
