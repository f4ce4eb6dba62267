#include "unwind/address_space.h"

#include "symbols/address_ranges.h"

namespace callscope {

void AddressSpace::add(CodeMapping mapping) {
  if (mapping.start >= mapping.end) return;
  const auto first = std::partition_point(mappings_.begin(), mappings_.end(), [&](const auto& old) {
    return old.end <= mapping.start;
  });
  const auto past = mappings_.begin() + count_started(mappings_, mapping.end - 1);
  std::vector<CodeMapping> pieces;
  if (first < past && first->start < mapping.start) {
    pieces.emplace_back(*first).end = mapping.start;
  }
  const std::uint64_t end = mapping.end;
  pieces.push_back(std::move(mapping));
  if (first < past && past[-1].end > end) {
    CodeMapping& rest = pieces.emplace_back(past[-1]);
    rest.file_offset += end - rest.start;
    rest.start = end;
  }
  mappings_.insert(mappings_.erase(first, past), pieces.begin(), pieces.end());
}

const CodeMapping* AddressSpace::search(std::uint64_t address) const {
  const CodeMapping* found = find_range(mappings_, address);
  if (found != nullptr) last_found_ = found - mappings_.data();
  return found;
}

}  // namespace callscope
