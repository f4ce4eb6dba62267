"""The graph is the same however a program is linked: no stub is a frame, no resolver a parent."""

from pathlib import Path

import pytest

from harness.binaries import copy_without_debug_file
from harness.compiler import PROGRAMS

LOADER = Path("/lib64/ld-linux-x86-64.so.2")
KINDS = {
    "pie": ["-fPIE", "-pie"],
    "fixed": ["-fno-PIE", "-no-pie"],
    "static": ["-fno-PIE", "-static"],
    "static-pie": ["-fPIE", "-static-pie"],
}
BINDINGS = {
    "lazy": ["-Wl,-z,lazy"],
    "now": ["-Wl,-z,now"],
    "no-plt": ["-fno-plt"],
    "cf-protection": ["-fcf-protection=full", "-Wl,-z,lazy"],
}
# Without this, a linker drops the protected PLT when one start-up file lacks the mark for it.
PROTECTED_PLT = {"bfd": "-Wl,-z,ibtplt", "lld": "-Wl,-z,force-ibt", "mold": "-Wl,-z,ibtplt"}


@pytest.fixture
def link(build):
    def run(*extra, linker="bfd", binding="lazy", kind="pie"):
        flags = [f"-fuse-ld={linker}", *BINDINGS[binding]]
        if binding == "cf-protection":
            flags.append(PROTECTED_PLT[linker])
        library = PROGRAMS / "linking/library.c"
        if not kind.startswith("static"):
            library = build(library, "-shared", "-fPIC", *flags, name="library.so")
        return build("linking/calls_library.c", library, *flags, *KINDS[kind], *extra)
    return run


def check_library_calls(profile):
    assert profile.callers("library_entry") == {"first_caller": 100, "second_caller": 100}
    assert profile.callers("library_leaf") == {"library_entry": 200}
    assert profile.callers("library_tail") == {"tail_caller": 100}
    assert profile.callers("library_address_taken") == {"pointer_caller": 200}
    assert set(profile.stacks.ending_in("library_leaf")) == {
        f"main;{caller};library_entry;library_leaf" for caller in ("first_caller", "second_caller")}
    assert set(profile.stacks.ending_in("library_tail")) == {"main;tail_caller;library_tail"}
    assert [calls for name, calls in profile.callees("ifunc_caller").items()
            if "strlen" in name] == [100]


def resolver_of(profile):
    """The one other callee of the function that first calls into the library."""
    (resolver,) = set(profile.callees("first_caller")) - {"library_entry"}
    assert profile.callees("first_caller") == {"library_entry": 100, resolver: 1}
    assert profile.callees("second_caller") == {"library_entry": 100}
    assert profile.callees("tail_caller") == {"library_tail": 100, resolver: 1}
    assert len(profile.callees(resolver)) == 1, "the resolver calls only _dl_fixup"
    return resolver


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("binding", BINDINGS)
@pytest.mark.parametrize("linker", PROTECTED_PLT)
def test_stubs_are_no_frames(link, count, linker, binding, kind):
    program = link(linker=linker, binding=binding, kind=kind)
    profile = count(program)
    check_library_calls(profile)
    if binding in ("lazy", "cf-protection") and not kind.startswith("static"):
        assert resolver_of(profile).startswith("_dl_runtime_resolve")
    else:
        assert profile.callees("first_caller") == {"library_entry": 100}
    assert [name for name in profile.costs_in(program) if "plt" in name or "+0x" in name] == []


@pytest.mark.parametrize("binding, stub_length", [("lazy", 1), ("now", 1), ("cf-protection", 2),
                                                  ("no-plt", 0)])
def test_stub_counts_at_the_call_site(link, count, binding, stub_length):
    file = count(link(binding=binding)).file
    (site,) = [site for site, _ in file.calls if site.function.name == "second_caller"]
    assert file.costs[site] == 100 * (1 + stub_length)


def test_call_follows_its_got_entry(build, count):
    library = build("linking/library.c", "-shared", "-fPIC", name="library.so")
    profile = count(build("linking/rebinds.c", library, "-Wl,-z,lazy"), whole_stacks=False)
    assert sum(profile.callers("library_entry").values()) == 30
    assert profile.callers("replacement") == {"caller": 10}


@pytest.mark.parametrize("hidden, resolver", [
    ("-XSAVEC", "_dl_runtime_resolve_xsave"),
    ("-XSAVEC,-XSAVE", "_dl_runtime_resolve_fxsave"),
])
def test_other_resolvers_are_siblings_too(link, count, hidden, resolver):
    profile = count(link(), env={"GLIBC_TUNABLES": f"glibc.cpu.hwcaps={hidden}"})
    check_library_calls(profile)
    assert resolver_of(profile) == resolver


def test_resolver_is_a_sibling_when_it_runs_at_every_call(link, count):
    profile = count(link(), env={"LD_BIND_NOT": "1"})
    check_library_calls(profile)
    assert sorted(profile.callees("second_caller").values()) == [100, 100]


@pytest.mark.parametrize("linker", PROTECTED_PLT)
def test_resolver_is_found_in_a_loader_without_symbols(link, count, tmp_path, linker):
    loader = copy_without_debug_file(LOADER, tmp_path / "loader.so")
    profile = count(link(f"-Wl,--dynamic-linker={loader}", linker=linker))
    check_library_calls(profile)
    assert "resolve" not in resolver_of(profile)


def test_stripped_program_has_no_stub_frames(link, count):
    profile = count(link("-s"))
    callers = profile.callers("library_entry")
    assert list(callers.values()) == [100, 100]
    assert all(name.startswith("calls_library+0x") for name in callers)


def test_loader_run_as_the_program(link, count):
    profile = count(LOADER, link())
    check_library_calls(profile)
    assert resolver_of(profile).startswith("_dl_runtime_resolve")
