#pragma once

#include <vector>

#include "symbols/elf_file.h"

namespace callscope {

// The code that one frame description of .eh_frame covers: a function, or a part of one.
struct UnwindEntry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  // Its first instruction already has a stack frame, so no call can lead there.
  bool starts_inside_frame = false;
};

// Appends them in the order of .eh_frame, and keeps those so far if it throws MalformedData.
// Works without section headers too.
void read_unwind_entries(const ElfFile& binary, std::vector<UnwindEntry>& entries);

}  // namespace callscope
