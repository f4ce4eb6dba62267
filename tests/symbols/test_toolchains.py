"""Names, inlined calls and lines from each compiler, linker and target."""

import re

import pytest

from harness.binaries import symbol_addresses
from harness.symbols import CHAIN, CHAIN_SOURCES, INLINED, SOURCES, frame

LINKERS = ["bfd", "gold", "lld", "mold"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5",
                                   "-gdwarf-5 -gdwarf64", "-gdwarf-4 -ffunction-sections", "-O0"])
def test_dwarf_versions(shop, compiler, flags):
    shop.check_chains(shop.chain(*flags.split(), compiler=compiler))


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("version", [4, 5])
def test_dropped_function_claims_no_real_code(shop, linker, version):
    shop.check_chains(shop.chain(
        f"-gdwarf-{version}", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--gc-sections",
        sources=[SOURCES / "dropped.c", *CHAIN_SOURCES]))


@pytest.mark.parametrize("flags", ["-no-pie", "-static"])
def test_fixed_addresses(shop, flags):
    shop.check_chains(shop.chain(flags))


def test_units_without_aranges_beside_units_with_them(shop):
    shop.run("clang", "-O2", "-g", "-c", SOURCES / "other_unit.c")
    shop.run("gcc", "-O2", "-g", SOURCES / "chain.c", "other_unit.o", "-o", "mixed")
    shop.check_chains(shop.directory / "mixed")


@pytest.mark.parametrize("compiler, flags", [("gcc", "-flto"), ("clang", "-flto -fuse-ld=lld")])
def test_lto_inlines_across_units(shop, compiler, flags):
    program = shop.chain(*flags.split(), compiler=compiler)
    assert shop.frames(program, symbol_addresses(program)["other_probe"]) == [
        *INLINED, frame("other_unit.c", "other_unit"), frame("chain.c", "main")]


@pytest.mark.parametrize("target", [
    "i386-linux-gnu", "aarch64-linux-gnu", "aarch64_be-linux-gnu", "armv7a-linux-gnueabi",
    "armv7a-linux-gnueabi -mthumb", "powerpc-linux-gnu", "powerpc64le-linux-gnu"])
def test_other_targets(shop, target):
    program = shop.chain(*f"--target={target}".split(), "-nostdlib", "-fuse-ld=lld", "-Wl,-emain",
                         "-fno-unwind-tables", compiler="clang")
    addresses = symbol_addresses(program)
    shop.check_chains(program, addresses)
    shop.run("llvm-objcopy", "--strip-debug", program)
    assert shop.frames(program, addresses["outer"] & ~1) == ["outer at ??:?"]


@pytest.mark.parametrize("link_flags", [["-emain"], ["-shared"]])
def test_ppc64_symbols_point_at_descriptors_that_only_the_binary_holds(shop, link_flags):
    tool = "powerpc64-linux-gnu-{}".format
    shop.run("clang", "--target=powerpc64-linux-gnu", "-O2", "-g", "-fPIC", "-c", *CHAIN_SOURCES)
    shop.run(tool("ld"), *link_flags, "chain.o", "other_unit.o", "-o", "program")
    program = shop.directory / "program"
    probe = symbol_addresses(program)["probe"]
    assert shop.frames(program, probe) == CHAIN
    shop.run(tool("objcopy"), "--strip-debug", program)
    shop.run(tool("objcopy"), "--only-keep-debug", program, "symbols")
    shop.run(tool("objcopy"), "--strip-all", "--add-gnu-debuglink=symbols", program)
    assert shop.frames(program, probe) == ["outer at ??:?"]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cplusplus(shop, compiler):
    program = shop.chain(compiler=compiler, sources=[SOURCES / "shapes.cc"])
    probe = symbol_addresses(program)["probe"]
    assert shop.frames(program, probe)[-1] == frame("shapes.cc", "double_up",
                                                    "_ZN6shapes3BoxIiE9double_upEv")
    assert shop.frames(program, probe, "-C")[2:] == [
        frame("shapes.cc", "grow", "shapes::Box<int>::grow(int)"),
        frame("shapes.cc", "double_up", "shapes::Box<int>::double_up()")]


@pytest.mark.parametrize("flags, owner", [
    ([], "chain::Counter"), (["-Csymbol-mangling-version=v0"], "<chain::Counter>")])
def test_rust(shop, flags, owner):
    shop.run("rustc", "-O", "-g", "-Anamed_asm_labels", "-Cprefer-dynamic", *flags,
             SOURCES / "chain.rs")
    program = shop.directory / "chain"
    assert shop.frames(program, symbol_addresses(program)["probe"], "-C") == [
        frame("chain.rs", mark, f"{owner}::{mark}") for mark in ("inner", "outer")]


def test_go(shop):
    shop.run("go", "build", "-o", "program", SOURCES / "chain.go")
    code = shop.run("objdump", "--disassemble=main.outer", "program")
    call = int(re.search(r"(\w+):.*call.*<main.leaf>", code)[1], 16)
    assert shop.frames("program", call) == [
        frame("chain.go", mark, f"main.{mark}") for mark in ("inner", "outer")]
