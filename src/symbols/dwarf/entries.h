// Debugging information entries, and the abbreviations that give their layout.
#pragma once

#include <vector>

#include "symbols/dwarf/forms.h"

namespace callscope::dwarf {

// The attributes that naming code needs.
struct Entry {
  Value name, linkage_name, origin;  // `origin` leads to the entry with the rest of its attributes.
  Value low_pc, high_pc, ranges, call_file, call_line;
};

// Those of a unit's first entry.
struct RootEntry : Entry {
  Value line_table, compile_directory, split_name, split_id;
  Value str_offsets_base, addr_base, rnglists_base, split_ranges_base;
};

struct Abbreviation {
  std::uint64_t code = 0;
  std::uint32_t tag = 0;
  std::uint32_t first_attribute = 0;
  std::uint32_t attribute_count = 0;
  std::uint32_t fixed_size = 0;  // Of all its attributes, if `has_fixed_size`.
  bool has_fixed_size = true;
  bool has_children = false;
  bool has_code = false;  // It has an address or ranges.
};

// Decodes the entries of the units that share one abbreviation table. It parses the table only as
// far as it is used, which makes a look at every unit's first entry cheap.
class EntryDecoder {
 public:
  EntryDecoder(ByteReader table, Format format) : unparsed_(table), format_(format) {}

  // Starts an entry. Null at the end of a list of children. Valid until the next call.
  const Abbreviation* begin_entry(ByteReader& entries) {
    const std::uint64_t code = entries.uleb();
    if (code == 0) return nullptr;
    const bool in_place = code <= abbreviations_.size() && abbreviations_[code - 1].code == code;
    return in_place ? &abbreviations_[code - 1] : &search(code);
  }

  // Each finishes the entry.
  void skip(const Abbreviation& abbreviation, ByteReader& entries) const {
    if (abbreviation.has_fixed_size) {
      entries.skip(abbreviation.fixed_size);
    } else {
      skip_each(abbreviation, entries);
    }
  }
  Entry read(const Abbreviation& abbreviation, ByteReader& entries) const;
  RootEntry read_root(const Abbreviation& abbreviation, ByteReader& entries) const;

 private:
  struct Attribute {
    std::int64_t implicit_value = 0;
    std::uint32_t name = 0;
    std::uint16_t form = 0;
    std::int8_t size = -1;  // Negative if it varies.
  };

  const Abbreviation& search(std::uint64_t code);
  void parse_next();
  [[nodiscard]] std::span<const Attribute> attributes(const Abbreviation& abbreviation) const;
  void skip_each(const Abbreviation& abbreviation, ByteReader& entries) const;
  void skip_one(const Attribute& attribute, ByteReader& entries) const;
  template <typename Result>
  Result read_as(const Abbreviation& abbreviation, ByteReader& entries) const;

  ByteReader unparsed_;
  Format format_;
  std::vector<Abbreviation> abbreviations_;
  std::vector<Attribute> attributes_;
};

}  // namespace callscope::dwarf
