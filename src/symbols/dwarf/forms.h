// How attribute values are stored (DWARF 5, section 7.5.6, and GNU's extensions).
#pragma once

#include <optional>

#include "symbols/byte_reader.h"

namespace callscope::dwarf {

// What the sizes of forms depend on.
struct Format {
  std::uint16_t version = 0;
  std::uint8_t address_size = 0;
  std::uint8_t offset_size = 0;
};

// As stored. Most forms are an index or an offset, which only their unit can resolve.
struct Value {
  std::uint64_t form = 0;  // Zero for an absent attribute.
  std::uint64_t number = 0;
  std::string_view inline_string;

  explicit operator bool() const { return form != 0; }
};

// Nothing if the size differs from value to value.
std::optional<unsigned> fixed_size(std::uint64_t form, Format format);

// Blocks and expressions are skipped.
Value read_value(ByteReader& reader, std::uint64_t form, Format format);

}  // namespace callscope::dwarf
