// All that the unwinder knows of a processor. Registers go by their DWARF numbers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "symbols/byte_reader.h"

namespace callscope {

inline constexpr unsigned kMostRegisters = 33;
inline constexpr unsigned kNoRegister = 63;

class Registers {
 public:
  [[nodiscard]] bool has(unsigned number) const { return (known_ >> number & 1U) != 0; }
  [[nodiscard]] std::uint64_t operator[](unsigned number) const { return values_[number]; }
  void set(unsigned number, std::uint64_t value) {
    values_[number] = value;
    known_ |= std::uint64_t{1} << number;
  }
  void forget(unsigned number) { known_ &= ~(std::uint64_t{1} << number); }
  void forget_all() { known_ = 0; }

 private:
  std::array<std::uint64_t, kMostRegisters> values_{};
  std::uint64_t known_ = 0;
};

// The code that a signal handler returns to.
struct SignalTrampoline {
  std::string_view code;
  unsigned context_offset;  // From the stack pointer there to the saved registers.
};

// What the bytes before a return address may be. Where instructions vary in length, it can be both.
struct CallBefore {
  std::optional<std::uint64_t> direct_target;
  bool may_be_indirect = false;

  [[nodiscard]] bool exists() const { return direct_target || may_be_indirect; }
};

struct Architecture {
  static constexpr unsigned kLongestCall = 7;
  // For each register, its place in some array of words.
  using Slots = std::span<const std::uint8_t>;

  std::string_view name;
  std::uint16_t elf_machine;
  unsigned word_size;
  std::uint64_t code_address_mask;  // Clears a return address's signature.
  unsigned stack_pointer;
  unsigned frame_pointer;
  unsigned program_counter;
  unsigned link_register;  // kNoRegister where a call pushes its return address.
  Slots status_slots;      // In NT_PRSTATUS, of a core or from ptrace.
  Slots context_slots;     // In a signal frame.
  Slots perf_slots;        // In perf's mask of sampled registers.
  std::span<const SignalTrampoline> trampolines;

  // `code` ends at `return_address`, and has up to kLongestCall bytes.
  CallBefore (*call_before)(Bytes code, std::uint64_t return_address);
  // If the code is seen to run outside any frame of its own: the bytes it has on the stack.
  std::optional<unsigned> (*pushed_outside_frame)(Bytes code);

  // `words` must be long enough for `slots`.
  [[nodiscard]] Registers read_registers(Bytes words, Slots slots) const;
  [[nodiscard]] const SignalTrampoline* trampoline_at(Bytes code) const;
  [[nodiscard]] std::size_t bytes_for(Slots slots) const;
  [[nodiscard]] std::uint64_t word_mask() const { return ~0ULL >> (64 - 8 * word_size); }
};

extern const Architecture kAmd64;
extern const Architecture kI386;
extern const Architecture kAarch64;

// Null for one that cannot be unwound.
const Architecture* find_architecture(std::uint16_t elf_machine, unsigned word_size);

bool code_starts_with(Bytes code, std::string_view prefix);

}  // namespace callscope
