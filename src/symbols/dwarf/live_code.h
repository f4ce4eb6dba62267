#pragma once

#include "symbols/code_layout.h"

namespace callscope::dwarf {

// A linker that drops a function keeps its DWARF, at address 0, 1 or -1. A long one then reaches
// into real code, so only ranges that start in code may count.
class LiveCode {
 public:
  explicit LiveCode(const ElfFile& file) : sections_(find_code_sections(file)) {}

  [[nodiscard]] bool holds(const AddressRange& range) const {
    return range.start < range.end && find_range(sections_, range.start) != nullptr;
  }

 private:
  std::vector<CodeSection> sections_;
};

}  // namespace callscope::dwarf
