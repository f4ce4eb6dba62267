#pragma once

#include <vector>

#include "symbols/elf_file.h"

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

// Both append, and keep what they have appended if they throw MalformedData.

// Reads the .symtab of `holder`, which is `binary` or a debug file whose addresses are `bias`
// short.
void read_full_symbols(const ElfFile& binary, const ElfFile& holder, std::uint64_t bias,
                       std::vector<ElfSymbol>& symbols);
// Works without section headers too.
void read_dynamic_symbols(const ElfFile& binary, std::vector<ElfSymbol>& symbols);

}  // namespace callscope
