#pragma once

#include "unwind/architecture.h"
#include "unwind/memory.h"

namespace callscope {

// A value that unwinding needs, or why there is none.
struct Recovered {
  enum class Status : std::uint8_t { kKnown, kUnreadable, kUnknownRegister, kMalformed };

  Status status = Status::kKnown;
  std::uint64_t value = 0;  // For kUnreadable, the address.

  explicit operator bool() const { return status == Status::kKnown; }
};

// Runs a DWARF expression of an unwind table, with `first` on its stack. It always ends soon.
Recovered evaluate_expression(Bytes expression, std::optional<std::uint64_t> first,
                              const Architecture& architecture, const Registers& registers,
                              Memory& memory);

}  // namespace callscope
