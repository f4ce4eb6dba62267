#include "symbols/dwarf/unit_ranges.h"

namespace callscope::dwarf {
namespace {

// Reads one unit's part of .debug_aranges, and returns the unit's offset.
std::uint64_t read_address_set(ByteReader& section, std::vector<AddressRange>& code) {
  const std::uint64_t start = section.offset();
  auto [body, offset_size] = take_record(section);
  body.skip(2);  // Version.
  const std::uint64_t unit_offset = body.number(offset_size);
  const unsigned address_size = body.u8();
  if (address_size == 0 || body.u8() != 0) throw MalformedData("offset {:#x} starts no set", start);
  const std::uint64_t pair_size = std::uint64_t{2} * address_size;
  body.skip((pair_size - (body.offset() - start) % pair_size) % pair_size);
  code.clear();
  // Not just to the first pair of zeros: a dropped function can leave one.
  while (body.remaining() >= pair_size) {
    const std::uint64_t address = body.number(address_size);
    code.push_back({address, address + body.number(address_size)});
  }
  return unit_offset;
}

}  // namespace

std::vector<UnitRange> find_unit_ranges(UnitList& units, const LiveCode& live_code,
                                        Problems& problems) {
  const Sections& sections = units.sections();
  std::vector<UnitRange> ranges;
  std::vector<bool> is_listed(units.headers().size());
  std::vector<AddressRange> code;
  const auto add_code = [&](std::uint32_t unit) {
    for (const AddressRange& range : code) {
      if (!live_code.holds(range)) continue;
      ranges.push_back({range.start, range.end, unit});
      is_listed[unit] = true;
    }
  };

  problems.attempt(sections.file->path(), ".debug_aranges", [&] {
    for (ByteReader section = sections.read(sections.aranges); !section.at_end();) {
      if (const auto unit = units.index_holding(read_address_set(section, code))) add_code(*unit);
    }
  });
  // Clang and Go write no .debug_aranges, and their units may be linked with gcc's.
  for (std::uint32_t index = 0; index < is_listed.size(); ++index) {
    if (is_listed[index]) continue;
    problems.attempt(sections.file->path(), ".debug_info", [&] {
      const Unit& unit = units.unit(index);
      unit.read_ranges(unit.root(), code);
      add_code(index);
    });
  }
  // Each unit with a copy of an inline function may claim it. Linkers keep the first copy.
  return cut_overlaps(std::move(ranges), [](const UnitRange& range) { return ~range.unit; });
}

}  // namespace callscope::dwarf
