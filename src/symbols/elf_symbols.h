#pragma once

#include <functional>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/problems.h"

namespace callscope {

// A symbol that may name code.
struct ElfSymbol {
  std::uint64_t start = 0;  // In the binary's addresses, whichever file held the symbol.
  std::uint64_t size = 0;
  std::string_view name;          // Without its @version.
  std::uint32_t source_file = 0;  // Equal among the local symbols of one translation unit.
  bool is_local = false;
  bool is_function = false;     // Otherwise an untyped label, as assembly leaves them.
  bool is_old_version = false;  // Kept only for programs that were linked long ago.
  bool in_full_table = false;   // From .symtab, where no function lies unnamed between two others.
};

// Chooses symbols by start and size, before their names are touched.
using SymbolFilter = std::function<bool(std::uint64_t, std::uint64_t)>;

// From the .symtab of `debug_file`, or else of `binary`, and from the dynamic symbols, which need
// no section headers. `debug_file` may be null, and `filter` empty.
std::vector<ElfSymbol> read_symbols(const ElfFile& binary, const ElfFile* debug_file,
                                    Problems& problems, const SymbolFilter& filter = {});

}  // namespace callscope
