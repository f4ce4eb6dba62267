// What translation needs to know about one instruction of the program.
#pragma once

#include <cstdint>

#include "engine/runtime/registers.h"
#include "engine/translate/assembler.h"

namespace callscope::engine {

enum class Flow : std::uint8_t {
  kPlain,
  kRepeat,  // A string instruction with a `rep` prefix.
  // The rest end a block.
  kStop,  // Always faults, as `ud2` does.
  kConditionalJump,
  kCountedJump,  // `loop` and `jrcxz`.
  kJump,
  kPushAndJump,  // A `call` that only pushes an address: to the next instruction, or a retpoline's.
  kTransaction,  // `xbegin`.
  kIndirectJump,
  kCall,
  kIndirectCall,
  kReturn,
  kSystemCall,
  kCpuid,
  kClientRequest,  // As Valgrind's headers mark one.
  // These cannot run.
  kUnsupported,
  kInvalid,
  kCutOff,  // It does not end within executable memory.
};

inline constexpr std::size_t kMostInstructionBytes = 19;  // Of a client request.

using StatusFlags = std::uint16_t;
inline constexpr StatusFlags kAllStatusFlags = 0x8d5;

struct Instruction {
  Address address = 0;
  Address source = 0;  // Where its bytes are read: at its address, or in a copy.
  Address target = 0;  // Of a direct branch or a rip-relative operand. For `ret`, its operand.
  RegisterSet parkable_used = 0;
  RegisterSet parkable_written = 0;
  StatusFlags flags_read = 0;
  StatusFlags flags_overwritten = 0;
  std::uint8_t length = 0;
  Flow flow = Flow::kPlain;
  std::uint8_t opcode = 0;
  std::uint8_t relative_modrm_offset = 0;  // Zero without a rip-relative operand.
  Register popped = kNoRegister;
  bool extends_base : 1 = false;  // Prefix bits that a rip-relative operand ignores.
  bool extends_index : 1 = false;
  bool has_32_bit_address : 1 = false;
  bool repeats_while_equal : 1 = false;
  bool repeats_while_different : 1 = false;
  bool loads_stack_pointer : 1 = false;  // From anything but rsp and rbp.
  bool uses_gs : 1 = false;
  bool pushes : 1 = false;
  bool replaces_return_address : 1 = false;

  [[nodiscard]] Address end() const { return address + length; }
  [[nodiscard]] bool ends_block() const { return flow >= Flow::kStop; }
  [[nodiscard]] bool can_run() const { return flow < Flow::kUnsupported; }
};

// Reads the bytes from `source`, and none at or past `limit`. This needs the engine's lock.
void decode(Address address, Address source, Address limit, Instruction& instruction);
inline Instruction decode(Address address, Address limit) {
  Instruction instruction;
  decode(address, address, limit, instruction);
  return instruction;
}

// Slower questions, for the few instructions that raise them.
struct Operands {
  RegisterSet registers = 0;
  bool writes_off_stack = false;
  Register branch_register = kNoRegister;  // An indirect branch goes through this, or else...
  Memory branch_memory;                    // ...through this.
};
Operands decode_operands(const Instruction& instruction);

// Whether the status flags are overwritten before anything reads them, on every path from
// `address`. It looks a short way, and only inside stable code from `start` to `limit`.
bool flags_are_dead(Address address, Address start, Address limit);

bool starts_retpoline(Address address, Address limit);

}  // namespace callscope::engine
