#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "symbols/address_ranges.h"
#include "symbols/dwarf/entries.h"
#include "symbols/dwarf/sections.h"

namespace callscope::dwarf {

class UnitList;

struct UnitHeader {
  std::uint64_t start = 0;  // These two are offsets in .debug_info.
  std::uint64_t end = 0;
  Format format;
  std::uint8_t type = 0;
  std::uint64_t abbreviations = 0;
  std::uint64_t split_id = 0;
  ByteReader entries;
};

// One unit of .debug_info. It gives meaning to the values of its entries, and throws MalformedData.
class Unit {
 public:
  Unit(UnitList& list, const UnitHeader& header);

  [[nodiscard]] const Sections& sections() const;
  [[nodiscard]] const UnitHeader& header() const { return header_; }
  [[nodiscard]] const RootEntry& root() const { return root_; }
  [[nodiscard]] EntryDecoder& decoder() const { return decoder_; }
  // The same in a skeleton and in its split unit.
  [[nodiscard]] std::uint64_t split_id() const;
  // A split unit leaves its addresses in the binary, with its skeleton.
  void attach_to(const Unit& skeleton);

  [[nodiscard]] std::string_view string(const Value& value) const;
  [[nodiscard]] std::uint64_t address(const Value& value) const;
  // Sets `ranges` to the code of `entry`.
  void read_ranges(const Entry& entry, std::vector<AddressRange>& ranges) const;
  // The mangled name if there is one, looking through declarations and abstract instances.
  [[nodiscard]] std::string_view function_name(std::uint64_t entry_offset) const;

 private:
  [[nodiscard]] std::uint64_t address_at_index(std::uint64_t index) const;
  [[nodiscard]] std::uint64_t offset_at_index(Bytes section, std::uint64_t base,
                                              std::uint64_t index) const;
  void read_old_range_list(std::uint64_t offset, std::vector<AddressRange>& ranges) const;
  void read_range_list(const Value& list, std::vector<AddressRange>& ranges) const;
  // The unit and the offset of the entry that `reference` means. The unit is null if it is missing.
  [[nodiscard]] std::pair<const Unit*, std::uint64_t> follow(const Value& reference) const;

  UnitList& list_;
  UnitHeader header_;
  EntryDecoder& decoder_;
  RootEntry root_;
  const Unit* skeleton_ = nullptr;
};

// The units of one file. Each is opened when it is first needed.
class UnitList {
 public:
  // `supplement` is dwz's file, or null.
  UnitList(const Sections& sections, UnitList* supplement, Problems& problems);

  [[nodiscard]] const Sections& sections() const { return sections_; }
  [[nodiscard]] UnitList* supplement() const { return supplement_; }
  [[nodiscard]] const std::vector<UnitHeader>& headers() const { return headers_; }
  [[nodiscard]] std::optional<std::uint32_t> index_holding(std::uint64_t offset) const;

  // These throw MalformedData.
  Unit& unit(std::uint32_t index);
  EntryDecoder& decoder_for(const UnitHeader& header);

 private:
  Sections sections_;
  UnitList* supplement_;
  std::vector<UnitHeader> headers_;
  std::vector<std::unique_ptr<Unit>> units_;
  std::map<std::tuple<std::uint64_t, int, int, int>, EntryDecoder> decoders_;
};

}  // namespace callscope::dwarf
