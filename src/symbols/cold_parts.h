// Compilers move a function's unlikely blocks far away, under a symbol such as "parse.cold" and
// with an unwind entry of their own. They are still that function: a jump there is no call.
#pragma once

#include <limits>
#include <vector>

#include "symbols/code_map.h"
#include "symbols/elf_symbols.h"
#include "symbols/unwind_entries.h"

namespace callscope {

inline constexpr std::uint32_t kNoFunction = std::numeric_limits<std::uint32_t>::max();

// The function that starts at each symbol and at each unwind entry, or kNoFunction.
struct FunctionOrigins {
  std::vector<std::uint32_t> of_symbol;
  std::vector<std::uint32_t> of_unwind_entry;
};

// False if its name rules that out.
bool may_be_cold_part(const CodeFunction& function);

// Gives each cold part's range to its parent, and drops the part from the functions. On entry,
// `map` has one range for each function, at the same index.
void join_cold_parts(const ElfFile& binary, const std::vector<ElfSymbol>& symbols,
                     const std::vector<UnwindEntry>& unwind_entries, const FunctionOrigins& origins,
                     CodeMap& map);

}  // namespace callscope
