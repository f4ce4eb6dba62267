// The memory that an instruction reads and writes, counted as Callgrind counts it.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/translate/instruction.h"

namespace callscope::engine {

struct MemoryAccess {
  Memory address;  // Without registers, its displacement is the whole address.
  std::uint16_t bytes;
  bool is_write;
};

// The elements of a gather, a scatter or a masked access.
struct Lanes {
  std::uint8_t count;
  std::uint8_t bytes;        // Of one element.
  std::uint8_t index_bytes;  // Zero where the elements lie side by side.
  std::uint8_t scale_shift;
  std::uint8_t index_register;
  std::uint8_t mask_register;
  bool has_bit_mask;  // In a `k` register, not in the sign bits of a vector.
  bool is_packed;     // A compress or an expand: the chosen elements come first in memory.
};

struct MemoryUse {
  enum class Kind : std::uint8_t { kPlain, kAtomic, kRepeat, kLanes };

  [[nodiscard]] std::span<const MemoryAccess> accesses() const { return {storage.data(), count}; }

  Kind kind = Kind::kPlain;
  RegisterSet overwritten = 0;    // Without a stack pointer that only moves...
  std::int64_t stack_change = 0;  // ...by this.
  Lanes lanes{};
  std::size_t count = 0;
  std::array<MemoryAccess, 35> storage;
};

// Fills `use` anew.
void find_memory_use(const Instruction& instruction, MemoryUse& use);

}  // namespace callscope::engine
