"""Names and lines in a counted profile."""

from harness.annotations import annotated
from harness.binaries import symbol_addresses


def test_names_are_demangled_and_overloads_stay_apart(build, count):
    profile = count(build("names/mangled.cc"))
    assert profile.callers("tick") == {
        "shapes::Circle::draw(int) const": 2, "shapes::Circle::draw(double) const": 3}
    assert profile.callers("void shapes::render<shapes::Circle>(shapes::Circle const&)") == {
        "main": 1}


def test_lines_have_their_costs_and_inlined_code_stays_in_its_host(build, count):
    profile = count(build("names/lines.c"))
    assert profile.line_costs("names/inlined.h") == annotated("names/inlined.h", "Ir")
    assert profile.line_costs("names/lines.c").items() >= annotated("names/lines.c", "Ir").items()
    assert profile.self_costs["host"] == 70


def test_hole_in_a_stripped_library_takes_no_neighbours_name(build, count):
    source, flags = "names/library_with_holes.S", ("-shared", "-nostdlib")
    address = symbol_addresses(build(source, *flags))["with_unwind_entry"]
    library = build(source, *flags, "-s", name="holes.so")
    costs = count(build("names/calls_entry.c", library)).costs_in(library)
    assert costs.pop("library_entry") == 7 * 3
    assert costs.pop(f"holes.so+{address:#x}") == 7 * 11
    ((name, cost),) = costs.items()
    assert cost == 7 * 101
    assert "neighbour" not in name


def test_profile_needs_no_binary(build, count, tmp_path):
    program = tmp_path / "short_lived"
    program.hardlink_to(build("calls/fibonacci.c"))
    profile = count(program)
    before = profile.report("--by", "line")
    program.unlink()
    assert "fibonacci.c" in before
    assert profile.report("--by", "line") == before


def test_symbol_cache_changes_nothing(build, count, tmp_path):
    program = build("calls/algorithms.c")
    cold, warm, unusable = (count(program, env={"XDG_CACHE_HOME": str(cache)})
                            for cache in (tmp_path / "cache", tmp_path / "cache", program))
    assert cold.callers("compare") == warm.callers("compare") == unusable.callers("compare")
    assert cold.line_costs("msort.c") == warm.line_costs("msort.c") != {}
    assert cold.line_costs("msort.c") == unusable.line_costs("msort.c")
