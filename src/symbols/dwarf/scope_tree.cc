#include "symbols/dwarf/scope_tree.h"

#include <dwarf.h>

namespace callscope::dwarf {

void ScopeTree::read(const Unit& unit, const LiveCode& live_code) {
  try {
    walk(unit, live_code);
  } catch (const MalformedData&) {
    index_ranges();
    throw;
  }
  index_ranges();
}

// No subtree can be skipped: Rust defines methods inside types, and gcc lambdas inside functions.
void ScopeTree::walk(const Unit& unit, const LiveCode& live_code) {
  EntryDecoder& decoder = unit.decoder();
  ByteReader entries = unit.header().entries;
  std::vector<std::uint32_t> enclosing = {Scope::kNone};  // For each open entry.
  std::vector<AddressRange> code;
  while (!entries.at_end()) {
    const std::uint64_t offset = entries.offset();
    const Abbreviation* abbreviation = decoder.begin_entry(entries);
    if (abbreviation == nullptr) {
      if (enclosing.size() > 1) enclosing.pop_back();
      continue;
    }
    const bool is_function = abbreviation->tag == DW_TAG_subprogram;
    // An inlined call outside any live function belongs to one that the linker dropped.
    const bool is_inlined =
        abbreviation->tag == DW_TAG_inlined_subroutine && enclosing.back() != Scope::kNone;
    std::uint32_t scope = is_function ? Scope::kNone : enclosing.back();
    if (is_inlined || (is_function && abbreviation->has_code)) {
      const Entry entry = decoder.read(*abbreviation, entries);
      unit.read_ranges(entry, code);
      std::erase_if(code, [&](const AddressRange& range) { return !live_code.holds(range); });
      if (!code.empty() || (is_inlined && abbreviation->has_children)) {
        scopes_.push_back({offset,
                           {},
                           scope,
                           static_cast<std::uint32_t>(entry.call_file.number),
                           static_cast<std::uint32_t>(entry.call_line.number)});
        scope = scopes_.size() - 1;
        for (const AddressRange& range : code) ranges_.push_back({range.start, range.end, scope});
      }
    } else {
      decoder.skip(*abbreviation, entries);
    }
    if (abbreviation->has_children) enclosing.push_back(scope);
  }
}

void ScopeTree::index_ranges() {
  // Children follow their parents, so the highest index is the innermost scope.
  ranges_ = cut_overlaps(std::move(ranges_), [](const ScopeRange& range) { return range.scope; });
  ranges_.shrink_to_fit();
  scopes_.shrink_to_fit();
}

Scope* ScopeTree::innermost(std::uint64_t address, std::uint64_t& answer_end) {
  const ScopeRange* range = find_range(ranges_, address, answer_end);
  return range == nullptr ? nullptr : &scopes_[range->scope];
}

}  // namespace callscope::dwarf
