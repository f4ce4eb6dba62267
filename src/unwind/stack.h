#pragma once

#include <string>
#include <vector>

#include "profile/frame_method.h"
#include "unwind/architecture.h"

namespace callscope {

class CodeObject;
struct CodeSite;

struct UnwoundFrame {
  std::uint64_t pc = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t pc_slot = 0;  // Where in memory `pc` was found, or 0.
  // What to look up: one less than a return address, and as it stands in the object's file.
  std::uint64_t address = 0;
  CodeObject* object = nullptr;  // Both are null in generated code and outside all code.
  const CodeSite* site = nullptr;
  FrameMethod method = FrameMethod::kRegisters;
  bool is_return_address = false;
  bool is_in_code = false;
};

enum class StackEnd : std::uint8_t {
  kOutermost,
  kFrameLimit,
  kUnproved,
  kUnreadable,
  kUnknownRegister,
  kBadReturnAddress,
  kNoTables,
  kDamagedTables,
  kLoop,
};

struct UnwoundStack {
  std::vector<UnwoundFrame> frames;  // The innermost first. Never empty.
  StackEnd end = StackEnd::kOutermost;
  std::uint64_t bad_address = 0;  // For kUnreadable and kBadReturnAddress.

  // The state of the last frame, from which unwinding can go on.
  Registers registers;
  std::uint64_t frame_address = 0;  // Its caller's stack pointer, or 0 if unknown.
  bool is_guessed = false;
  bool has_exact_stack_pointer = true;  // Otherwise it is a lower bound.

  [[nodiscard]] bool is_whole() const { return end == StackEnd::kOutermost; }
};

// A short name for programs, such as "unreadable memory".
std::string_view name_of(StackEnd end);
// A clause for people, such as "the memory at 0x10 cannot be read".
std::string explain_end(StackEnd end, const UnwoundStack& stack);

}  // namespace callscope
