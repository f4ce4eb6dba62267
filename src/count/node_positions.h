#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engine/shared_layout.h"

namespace callscope::count {

// Where each of a thread's nodes stands in their sorted list. This takes two bits for a node, and
// so stays in the processor's cache.
class NodePositions {
 public:
  void make_room(std::size_t nodes) {
    words_.resize(std::max(words_.size(), nodes / kWordBits + 1));
  }

  [[nodiscard]] bool contains(shared::NodeId node) const {
    return (words_[node / kWordBits].members & bit_of(node)) != 0;
  }
  void insert(shared::NodeId node) { words_[node / kWordBits].members |= bit_of(node); }

  // `sorted` has every node that was inserted.
  void number(std::span<const shared::NodeId> sorted) {
    for (std::size_t at = 0; at < sorted.size();) {
      Word& word = words_[sorted[at] / kWordBits];
      word.first_position = at;
      at += std::popcount(word.members);
    }
  }
  void clear(std::span<const shared::NodeId> sorted) {
    for (std::size_t at = 0; at < sorted.size();) {
      at += std::popcount(std::exchange(words_[sorted[at] / kWordBits].members, 0));
    }
  }

  std::uint32_t operator[](shared::NodeId node) const {
    const Word& word = words_[node / kWordBits];
    // Most programs have one thread, which has every node.
    if (word.members == UINT64_MAX) return word.first_position + node % kWordBits;
    return word.first_position + std::popcount(word.members & (bit_of(node) - 1));
  }

 private:
  static constexpr std::uint32_t kWordBits = 64;
  struct Word {
    std::uint64_t members;
    std::uint32_t first_position;
  };

  static std::uint64_t bit_of(shared::NodeId node) { return std::uint64_t{1} << node % kWordBits; }

  std::vector<Word> words_;
};

}  // namespace callscope::count
