#pragma once

#include <cstdint>

#include "engine/runtime/system_call.h"

namespace callscope::engine {

// The targets that one indirect jump or call has gone to. Translated code probes the table without
// a lock. A probe that races with a change may miss, which only costs a visit to the engine.
struct IndirectSite {
  struct Entry {
    Address target;
    const std::uint8_t* code;  // Null ends a probe.
  };

  // A target's entry is at the byte offset (9 * target) & byte_mask, which is quick to compute. If
  // that is taken, it is the first free one from (target * kMultiplier >> kShift) & byte_mask.
  static constexpr std::uint32_t kMultiplier = 0x9e3779b1;
  static constexpr int kShift = 12;

  IndirectSite();
  void insert(Address target, const std::uint8_t* code);
  void erase(Address target);
  [[nodiscard]] bool contains(Address target) const { return probe(target)->code != nullptr; }

  Entry* table;
  std::uint32_t byte_mask = 0;
  std::uint32_t used = 0;  // Erased entries too.

 private:
  [[nodiscard]] std::uint32_t capacity() const { return byte_mask / sizeof(Entry) + 1; }
  [[nodiscard]] Entry* at_hash(std::uint32_t hash) const;
  [[nodiscard]] Entry* home(Address target) const { return at_hash(9 * target); }
  [[nodiscard]] Entry* probe(Address target) const;
  bool place(Address target, const std::uint8_t* code);
  void rebuild();
};

}  // namespace callscope::engine
