#include "unwind/architecture.h"

#include <algorithm>

namespace callscope {

const Architecture* find_architecture(std::uint16_t elf_machine, unsigned word_size) {
  for (const Architecture* known : {&kAmd64, &kI386, &kAarch64}) {
    if (known->elf_machine == elf_machine && known->word_size == word_size) return known;
  }
  return nullptr;
}

bool code_starts_with(Bytes code, std::string_view prefix) {
  return std::string_view(reinterpret_cast<const char*>(code.data()), code.size())
      .starts_with(prefix);
}

std::size_t Architecture::bytes_for(Slots slots) const {
  return (std::size_t{*std::max_element(slots.begin(), slots.end())} + 1) * word_size;
}

Registers Architecture::read_registers(Bytes words, Slots slots) const {
  Registers registers;
  const ByteReader reader(words);
  for (unsigned number = 0; number < slots.size(); ++number) {
    registers.set(number, reader.at(std::size_t{slots[number]} * word_size).number(word_size));
  }
  return registers;
}

const SignalTrampoline* Architecture::trampoline_at(Bytes code) const {
  for (const SignalTrampoline& trampoline : trampolines) {
    if (code_starts_with(code, trampoline.code)) return &trampoline;
  }
  return nullptr;
}

}  // namespace callscope
