#pragma once

#include <vector>

#include "symbols/address_ranges.h"
#include "symbols/elf_file.h"

namespace callscope {

struct CodeSection {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string_view name;

  [[nodiscard]] bool holds_stubs() const { return name.starts_with(".plt") || name == ".iplt"; }
};

// Where a binary has code, sorted: its executable sections, or without any, such segments.
std::vector<CodeSection> find_code_sections(const ElfFile& binary);

// What to add to the addresses in a debug file to get those of `binary`, which prelink or the
// like may have moved since. It wraps around for a move downwards.
std::uint64_t debug_file_bias(const ElfFile& binary, const ElfFile& debug_file);

}  // namespace callscope
