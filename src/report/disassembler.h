#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "symbols/byte_reader.h"

namespace callscope {

// Turns x86 code into text.
class Disassembler {
 public:
  enum class Syntax { kAtt, kIntel };
  struct Instruction {
    std::string text;
    std::size_t length;
  };

  // `address_size` is 4 or 8. Throws Error if the Zydis library is not installed.
  Disassembler(unsigned address_size, Syntax syntax);
  ~Disassembler();

  // The one at the start of `code`, or "(bad)" for one byte.
  [[nodiscard]] Instruction decode(Bytes code, std::uint64_t address) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace callscope
