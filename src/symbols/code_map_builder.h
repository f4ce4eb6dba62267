#pragma once

#include <vector>

#include "symbols/code_map.h"
#include "symbols/elf_file.h"
#include "symbols/problems.h"

namespace callscope {

// Merges the symbols and unwind entries of `binary` with the symbols of its `debug_file`, if any.
// The profiled program waits for this, so it neither reads DWARF nor demangles.
CodeMap build_code_map(const ElfFile& binary, const ElfFile* debug_file, Problems& problems);

}  // namespace callscope
