// A program has millions of instructions, but only thousands of forms: the bytes that come before a
// displacement or an immediate. Remembering what Zydis said of each is several times quicker.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>

#include "engine/translate/instruction.h"

namespace callscope::engine {

struct InstructionForm {
  Instruction instruction;           // With no address. Its target is zero if that is relative.
  std::uint8_t relative_offset = 0;  // Of the signed distance from the end to the target.
  std::uint8_t relative_bytes = 0;
  std::uint8_t bytes = 0;  // How many of the first decide all this.
  bool has_modrm = false;
};

// A key is a guess at the bytes of a form. A wrong guess costs time, and is never wrong otherwise,
// since a form is kept only under a key that holds all of its bytes.
class InstructionForms {
 public:
  // `start` has an instruction's first eight bytes.
  [[nodiscard]] const InstructionForm* find(std::uint64_t start) const {
    const std::uint64_t key = key_of(start);
    const Entry& entry = entries_[place_of(key)];
    return entry.key == key ? &entry.form : nullptr;
  }

  void add(std::uint64_t start, const InstructionForm& form) {
    has_modrm_[opcode_of(start).value] = form.has_modrm;
    const std::uint64_t key = key_of(start);
    if (form.bytes <= key >> kLengthShift) entries_[place_of(key)] = {key, form};
  }

 private:
  static constexpr int kPlaceBits = 12;
  static constexpr int kLengthShift = 56;

  struct Entry {
    std::uint64_t key;
    InstructionForm form;
  };
  struct Opcode {
    unsigned value;  // Plus 256 after an escape.
    unsigned end;
  };

  static unsigned byte_of(std::uint64_t start, unsigned index) { return start >> 8 * index & 0xff; }
  static std::size_t place_of(std::uint64_t key) {
    return key * 0x9e3779b97f4a7c15 >> (64 - kPlaceBits);
  }

  // Without branches, which would be mispredicted.
  static Opcode opcode_of(std::uint64_t start) {
    const unsigned first = byte_of(start, 0);
    unsigned at =
        static_cast<unsigned>((first | 2) == 0x66) | static_cast<unsigned>((first | 1) == 0xf3);
    at += static_cast<unsigned>(byte_of(start, at) >> 4 == 4);
    const auto escapes = static_cast<unsigned>(byte_of(start, at) == 0x0f);
    return {escapes << 8 | byte_of(start, at + escapes), at + escapes + 1};
  }

  [[nodiscard]] std::uint64_t key_of(std::uint64_t start) const {
    const Opcode opcode = opcode_of(start);
    const unsigned modrm = byte_of(start, opcode.end);
    const unsigned has_sib =
        static_cast<unsigned>(modrm < 0xc0) & static_cast<unsigned>(modrm % 8 == 4);
    const auto has_shift_count = static_cast<unsigned>(opcode.value == 0xc1);
    const std::uint64_t length = opcode.end + static_cast<unsigned>(has_modrm_[opcode.value]) *
                                                  (1 + has_sib + has_shift_count);
    return length << kLengthShift | (start & ((std::uint64_t{1} << 8 * length) - 1));
  }

  std::array<Entry, 1U << kPlaceBits> entries_{};
  std::bitset<512> has_modrm_;
};

}  // namespace callscope::engine
