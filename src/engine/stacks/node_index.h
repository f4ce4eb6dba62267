#pragma once

#include <cstdint>

#include "engine/runtime/memory.h"
#include "engine/shared_layout.h"

namespace callscope::engine {

// Finds nodes by a pair of ids, without libc. It keeps only each node's hash and id, and asks the
// caller to confirm a match. Node 0 is never stored, and means "not found".
class NodeIndex {
 public:
  NodeIndex() { allocate(); }

  template <typename Matches>
  shared::NodeId find(std::uint32_t first, std::uint32_t second, const Matches& matches) const {
    const std::uint32_t wanted = hash(first, second);
    for (std::size_t at = home(wanted); entries_[at].node != 0; at = (at + 1) & (capacity() - 1)) {
      if (entries_[at].hash == wanted && matches(entries_[at].node)) return entries_[at].node;
    }
    return 0;
  }

  void insert(std::uint32_t first, std::uint32_t second, shared::NodeId node) {
    if (++size_ * 3 > capacity() * 2) grow();
    place({hash(first, second), node});
  }

 private:
  struct Entry {
    std::uint32_t hash;
    shared::NodeId node;
  };

  static std::uint32_t hash(std::uint32_t first, std::uint32_t second) {
    return (std::uint64_t{first} * 0x9e3779b97f4a7c15 + second * 0xc2b2ae3d27d4eb4f) >> 32;
  }
  // The top bits choose the place, so growing reads and writes both tables in order.
  [[nodiscard]] std::size_t home(std::uint32_t hashed) const { return hashed >> (32 - bits_); }
  [[nodiscard]] std::size_t capacity() const { return std::size_t{1} << bits_; }

  void allocate() {
    entries_ = reinterpret_cast<Entry*>(reserve_far(capacity() * sizeof(Entry)));
    prefer_huge_pages(entries_, capacity() * sizeof(Entry));
  }

  void place(Entry entry) {
    std::size_t at = home(entry.hash);
    while (entries_[at].node != 0) at = (at + 1) & (capacity() - 1);
    entries_[at] = entry;
  }

  void grow() {
    Entry* const old_entries = entries_;
    const std::size_t old_capacity = capacity();
    ++bits_;
    allocate();
    for (std::size_t at = 0; at < old_capacity; ++at) {
      if (old_entries[at].node != 0) place(old_entries[at]);
    }
    release(old_entries, old_capacity * sizeof(Entry));
  }

  Entry* entries_ = nullptr;
  unsigned bits_ = 12;
  std::size_t size_ = 0;
};

}  // namespace callscope::engine
