"""Advice on missing symbols, and naming a recorded profile again."""

import shutil

import pytest

from harness.recording import Recording
from harness.symbols import SOURCES, by_build_id


def record(shop, *command, flags=()):
    path = shop.directory / "callscope.prof"
    shop.callscope.output("count", "-q", *flags, "--", *command)
    return Recording(shop.callscope, path)


def name_again(shop, *flags):
    result = shop.callscope.run("symbolize", "--profile", "callscope.prof", *flags)
    assert result.status == 0, result.stderr
    return Recording(shop.callscope, shop.directory / "callscope.prof"), result.stderr


def advice(profile):
    return " ".join(profile.report().partition("Missing symbols")[2].split())


@pytest.fixture
def stripped(shop):
    """A stripped program that spends its time in `spin`, whose debug file is in "store"."""
    program = shop.chain(sources=[SOURCES / "spin.c"])
    addresses, _ = shop.split(program, f"store/{by_build_id(program)}")
    return program, f"program+{addresses['spin']:#x}"


def test_profile_named_again_equals_one_recorded_with_the_debug_file(shop, stripped):
    program, nameless_spin = stripped
    expected = record(shop, program, flags=["--debug-dir=store"])
    before = record(shop, program)
    assert "spin" not in before.self_costs
    after, _ = name_again(shop, "--debug-dir=store")
    assert after.self_costs["spin"] == before.self_costs[nameless_spin]
    assert after.callers("spin") == {"main": 1}
    assert after.line_costs("chain.h") == expected.line_costs("chain.h") != {}
    assert name_again(shop)[0].line_costs("chain.h") == expected.line_costs("chain.h")


def test_changed_binary_is_not_used_to_name_a_profile(shop, stripped):
    program, nameless_spin = stripped
    record(shop, program)
    shop.move(program, f"root{shop.directory}")
    shop.chain("-O1", sources=[SOURCES / "spin.c"])
    profile, messages = name_again(shop, "--debug-dir=store")
    assert f"{program}: it has changed since the profile was recorded" in messages
    assert nameless_spin in profile.self_costs
    assert "gone or has changed" in advice(profile)
    assert "spin" in name_again(shop, "--debug-dir=store", "--sysroot=root")[0].self_costs


def test_advice_follows_what_is_on_the_machine(shop, stripped):
    program, _ = stripped
    (debug_file,) = (shop.directory / "store").rglob("*.debug")
    shop.link(program, debug_file)
    profile = record(shop, program)
    assert f"{program}" in advice(profile)
    assert "Build it with -g" in advice(profile)
    beside = shop.directory / debug_file.name
    beside.write_bytes(debug_file.read_bytes() + b"stale")
    assert f"'callscope symbolize --explain -e {program}'" in advice(profile)
    shutil.copy(debug_file, beside)
    assert f"here now: run 'callscope symbolize --profile {profile.path}'" in advice(profile)
    assert advice(name_again(shop)[0]) == ""


def test_advice_names_the_debian_package(shop):
    (shop.directory / "numbers").write_text(str(list(range(20000))))
    profile = record(shop, "bzip2", "numbers")
    searched, cached = advice(profile), advice(profile)
    assert "Install libbz2-1.0-dbgsym" in searched
    assert cached == searched


def test_cached_index_gives_way_to_a_new_debug_file(shop):
    program = shop.chain("-gz", sources=[SOURCES / "spin.c"])
    _, debug_file = shop.split(program, f"store/{by_build_id(program)}")
    flags = ["--debug-dir=store"]
    first = record(shop, program, flags=flags).line_costs("chain.h")
    assert record(shop, program, flags=flags).line_costs("chain.h") == first != {}
    shop.run("objcopy", "--decompress-debug-sections", debug_file)
    debug_file.write_bytes(debug_file.read_bytes().replace(b"chain.h", b"other.h"))
    shop.run("objcopy", "--compress-debug-sections", debug_file)
    assert record(shop, program, flags=flags).line_costs("other.h") == first
    assert record(shop, program).line_costs("other.h") == {}
