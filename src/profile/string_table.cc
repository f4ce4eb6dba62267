#include "profile/string_table.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <utility>

namespace callscope {

// That of `text`, or else the free one where it belongs.
StringTable::Slot& StringTable::find_slot(std::uint32_t hash, const std::string_view* text) {
  for (std::size_t at = hash;; ++at) {
    Slot& slot = slots_[at & (slots_.size() - 1)];
    if (slot.id_plus_one == 0) return slot;
    if (text != nullptr && slot.hash == hash && strings_[slot.id_plus_one - 1] == *text)
      return slot;
  }
}

std::string_view StringTable::keep(std::string_view text) {
  constexpr std::size_t kBlockBytes = std::size_t{32} << 10U;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() <= text.size()) {
    blocks_.emplace_back().reserve(std::max(kBlockBytes, text.size() + 1));
  }
  std::vector<char>& block = blocks_.back();
  const std::size_t start = block.size();
  block.resize(start + text.size() + 1);  // With a null, for C functions.
  std::ranges::copy(text, &block[start]);
  return {&block[start], text.size()};
}

StringId StringTable::intern(std::string_view text) {
  constexpr std::size_t kFewestSlots = 256;
  if (2 * strings_.size() >= slots_.size()) {
    std::vector<Slot> larger(std::max(kFewestSlots, 2 * slots_.size()));
    for (const Slot& old : std::exchange(slots_, std::move(larger))) {
      if (old.id_plus_one != 0) find_slot(old.hash, nullptr) = old;
    }
  }
  const auto hash =
      static_cast<std::uint32_t>(absl::HashOf(absl::string_view(text.data(), text.size())));
  Slot& slot = find_slot(hash, &text);
  if (slot.id_plus_one == 0) {
    strings_.push_back(keep(text));
    slot = {hash, static_cast<StringId>(strings_.size())};
  }
  return slot.id_plus_one - 1;
}

}  // namespace callscope
