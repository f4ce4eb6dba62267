#pragma once

#include <cstdint>

#include "engine/runtime/memory.h"
#include "engine/shared_layout.h"

namespace callscope::engine {

// Finds nodes by a pair of ids, without libc. Node 0 is never stored, and means "not found".
class NodeIndex {
 public:
  NodeIndex() { allocate(); }

  [[nodiscard]] shared::NodeId find(std::uint32_t first, std::uint32_t second) const {
    return entry_for(first, second).node;
  }

  void insert(std::uint32_t first, std::uint32_t second, shared::NodeId node) {
    if (++size_ * 4 > capacity() * 3) grow();
    entry_for(first, second) = {first, second, node};
  }

 private:
  struct Entry {
    std::uint32_t first;
    std::uint32_t second;
    shared::NodeId node;
  };

  // The hash's top bits choose the place, so growing reads and writes both tables in order.
  [[nodiscard]] Entry& entry_for(std::uint32_t first, std::uint32_t second) const {
    std::size_t at = (first * 0x9e3779b97f4a7c15 + second * 0xc2b2ae3d27d4eb4f) >> (64 - bits_);
    while (entries_[at].node != 0 &&
           (entries_[at].first != first || entries_[at].second != second)) {
      at = (at + 1) & (capacity() - 1);
    }
    return entries_[at];
  }
  [[nodiscard]] std::size_t capacity() const { return std::size_t{1} << bits_; }

  void allocate() {
    entries_ = reinterpret_cast<Entry*>(reserve_far(capacity() * sizeof(Entry)));
    prefer_huge_pages(entries_, capacity() * sizeof(Entry));
  }

  void grow() {
    Entry* const old_entries = entries_;
    const std::size_t old_capacity = capacity();
    ++bits_;
    allocate();
    for (std::size_t at = 0; at < old_capacity; ++at) {
      const Entry& entry = old_entries[at];
      if (entry.node != 0) entry_for(entry.first, entry.second) = entry;
    }
    release(old_entries, old_capacity * sizeof(Entry));
  }

  Entry* entries_ = nullptr;
  unsigned bits_ = 12;
  std::size_t size_ = 0;
};

}  // namespace callscope::engine
