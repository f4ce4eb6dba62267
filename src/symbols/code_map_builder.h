#pragma once

#include <optional>

#include "symbols/code_map.h"
#include "symbols/elf_file.h"
#include "symbols/problems.h"

namespace callscope {

// Merges the symbols and unwind entries of `binary` with the symbols of its `debug_file`, if any.
// The profiled program waits for this, so it neither reads DWARF nor demangles.
CodeMap build_code_map(const ElfFile& binary, const ElfFile* debug_file, Problems& problems);

// What that map would say of one address, in a fraction of the time, provided that a symbol with a
// size settles it. Otherwise nothing.
std::optional<CodeFunction> find_sized_function(const ElfFile& binary, const ElfFile* debug_file,
                                                Problems& problems, std::uint64_t address);

}  // namespace callscope
