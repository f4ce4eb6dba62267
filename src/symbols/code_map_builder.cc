#include "symbols/code_map_builder.h"

#include <tuple>

#include "symbols/code_layout.h"
#include "symbols/cold_parts.h"
#include "symbols/elf_symbols.h"
#include "symbols/unwind_entries.h"

namespace callscope {
namespace {

// Lower is better. It ends with the name, so that the choice never depends on the table's order.
auto alias_rank(const ElfSymbol& symbol) {
  return std::tuple(symbol.size == 0, !symbol.is_function, symbol.is_local, symbol.is_old_version,
                    symbol.name.find_first_not_of('_'), symbol.name.size(), symbol.name);
}

// A symbol or an unwind entry, small enough to sort quickly.
struct Claim {
  std::uint64_t start = 0;
  std::uint32_t index = 0;
  bool is_symbol = false;
};

// All that is known to start at one address.
struct Start {
  std::uint64_t address = 0;
  const ElfSymbol* symbol = nullptr;  // The best of the aliases.
  std::uint64_t symbol_size = 0;      // The largest.
  bool in_full_table = false;
  const UnwindEntry* unwind_entry = nullptr;
};

// Walks the symbols and unwind entries in address order and decides which start a function.
class FunctionFinder {
 public:
  FunctionFinder(const ElfFile& binary, const std::vector<ElfSymbol>& symbols,
                 const std::vector<UnwindEntry>& unwind_entries)
      : symbols_(symbols), unwind_entries_(unwind_entries), sections_(find_code_sections(binary)) {}

  // One range for each function, at the same index. They may still overlap.
  CodeMap find(FunctionOrigins& origins) && {
    const std::vector<Claim> claims = sorted_claims();
    map_.functions.reserve(claims.size());
    map_.ranges.reserve(claims.size());
    origins.of_symbol.assign(symbols_.size(), kNoFunction);
    origins.of_unwind_entry.assign(unwind_entries_.size(), kNoFunction);
    for (std::size_t first = 0, next = 0; first < claims.size(); first = next) {
      Start start{.address = claims[first].start};
      while (next < claims.size() && claims[next].start == start.address) {
        merge(claims[next++], start);
      }
      if (!add_function(start, next < claims.size() ? claims[next].start : kEndOfAddresses))
        continue;
      for (const Claim& claim : std::span(claims).subspan(first, next - first)) {
        (claim.is_symbol ? origins.of_symbol : origins.of_unwind_entry)[claim.index] =
            map_.ranges.back().function;
      }
    }
    for (const CodeSection& section : sections_) {
      if (section.holds_stubs()) add({section.start, CodeKind::kStub, section.name}, section.end);
    }
    return std::move(map_);
  }

 private:
  [[nodiscard]] std::vector<Claim> sorted_claims() const {
    std::vector<Claim> claims;
    claims.reserve(symbols_.size() + unwind_entries_.size());
    for (std::uint32_t index = 0; index < symbols_.size(); ++index) {
      claims.push_back({symbols_[index].start, index, true});
    }
    for (std::uint32_t index = 0; index < unwind_entries_.size(); ++index) {
      claims.push_back({unwind_entries_[index].start, index, false});
    }
    sort_by_start(claims);
    return claims;
  }

  void merge(const Claim& claim, Start& start) const {
    if (!claim.is_symbol) {
      start.unwind_entry = &unwind_entries_[claim.index];
      return;
    }
    const ElfSymbol& symbol = symbols_[claim.index];
    if (start.symbol == nullptr || alias_rank(symbol) < alias_rank(*start.symbol)) {
      start.symbol = &symbol;
    }
    start.symbol_size = std::max(start.symbol_size, symbol.size);
    start.in_full_table |= symbol.in_full_table;
  }

  bool add_function(const Start& start, std::uint64_t next_start) {
    const CodeSection* section = find_range(sections_, start.address);
    if (section == nullptr || section->holds_stubs()) return false;
    const std::uint64_t end = std::min(end_of(start, next_start), section->end);
    if (end <= start.address) return false;
    if (start.symbol == nullptr) {
      add({start.address, CodeKind::kNameless, {}}, end);
    } else {
      add({start.address, CodeKind::kNamed, start.symbol->name}, end);
    }
    if (start.symbol_size > 0) sized_until_ = std::max(sized_until_, end);
    if (start.unwind_entry != nullptr) unwound_until_ = std::max(unwound_until_, end);
    return true;
  }

  // Zero if no function starts there.
  [[nodiscard]] std::uint64_t end_of(const Start& start, std::uint64_t next_start) const {
    if (start.symbol_size > 0) return start.address + start.symbol_size;
    if (start.address < sized_until_) return 0;  // A label, or a second unwind entry, inside one.
    if (start.unwind_entry != nullptr) return start.unwind_entry->end;
    if (!start.symbol->is_function && start.address < unwound_until_) return 0;
    return start.in_full_table ? next_start : 0;
  }

  void add(const CodeFunction& function, std::uint64_t end) {
    map_.ranges.push_back({function.entry, end, static_cast<std::uint32_t>(map_.functions.size())});
    map_.functions.push_back(function);
  }

  const std::vector<ElfSymbol>& symbols_;
  const std::vector<UnwindEntry>& unwind_entries_;
  std::vector<CodeSection> sections_;
  CodeMap map_;
  std::uint64_t sized_until_ = 0;
  std::uint64_t unwound_until_ = 0;
};

}  // namespace

CodeMap build_code_map(const ElfFile& binary, const ElfFile* debug_file, Problems& problems) {
  const std::vector<ElfSymbol> symbols = read_symbols(binary, debug_file, problems);
  std::vector<UnwindEntry> unwind_entries;
  problems.attempt(binary.path(), ".eh_frame",
                   [&] { read_unwind_entries(binary, unwind_entries); });

  FunctionOrigins origins;
  CodeMap map = FunctionFinder(binary, symbols, unwind_entries).find(origins);
  join_cold_parts(binary, symbols, unwind_entries, origins, map);
  // Stubs came last. Moving each into its place spares cut_overlaps() a whole sort.
  const auto is_stub = [&map](const CodeRange& range) {
    return map.functions[range.function].kind == CodeKind::kStub;
  };
  std::inplace_merge(map.ranges.begin(),
                     std::find_if(map.ranges.begin(), map.ranges.end(), is_stub), map.ranges.end(),
                     [](const CodeRange& a, const CodeRange& b) { return a.start < b.start; });
  map.ranges = cut_overlaps(std::move(map.ranges));
  return map;
}

std::optional<CodeFunction> find_sized_function(const ElfFile& binary, const ElfFile* debug_file,
                                                Problems& problems, std::uint64_t address) {
  std::optional<std::uint64_t> entry;
  read_symbols(binary, debug_file, problems, [&](std::uint64_t start, std::uint64_t size) {
    if (start <= address && address - start < size) entry = std::max(entry.value_or(0), start);
    return false;
  });
  if (!entry) return std::nullopt;
  const std::vector<ElfSymbol> aliases =
      read_symbols(binary, debug_file, problems,
                   [&](std::uint64_t start, std::uint64_t) { return start == *entry; });
  FunctionOrigins origins;
  const CodeMap map = FunctionFinder(binary, aliases, {}).find(origins);
  if (map.ranges.empty()) return std::nullopt;
  const CodeFunction& function = map.functions.front();
  if (function.entry != *entry || address >= map.ranges.front().end || may_be_cold_part(function))
    return std::nullopt;
  return function;
}

}  // namespace callscope
