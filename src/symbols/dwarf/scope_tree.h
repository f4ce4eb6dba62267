#pragma once

#include <vector>

#include "symbols/dwarf/live_code.h"
#include "symbols/dwarf/unit.h"

namespace callscope::dwarf {

// A function's code, or one inlined copy of it.
struct Scope {
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  std::uint64_t entry_offset = 0;
  std::string_view name;  // For the user to look up and keep here: it may lie in another unit.
  std::uint32_t outer = kNone;  // The scope that it was inlined into, which has a lower index.
  std::uint32_t call_file = 0;
  std::uint32_t call_line = 0;
  bool has_name = false;
};

// The scopes of one unit, by address.
class ScopeTree {
 public:
  // If it throws MalformedData, the functions before the damage stay usable.
  void read(const Unit& unit, const LiveCode& live_code);

  // Null if there is none. Lowers `answer_end` to where the answer stops being true.
  Scope* innermost(std::uint64_t address, std::uint64_t& answer_end);
  Scope* outer(const Scope& scope) {
    return scope.outer == Scope::kNone ? nullptr : &scopes_[scope.outer];
  }

 private:
  struct ScopeRange {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint32_t scope = 0;
  };

  void walk(const Unit& unit, const LiveCode& live_code);
  void index_ranges();

  std::vector<Scope> scopes_;
  std::vector<ScopeRange> ranges_;
};

}  // namespace callscope::dwarf
