// The stack that the kernel built for the engine, rewritten in place for the program.
#pragma once

#include <elf.h>

#include <span>
#include <string>

#include "engine/launch/handover.h"
#include "engine/runtime/system_call.h"

namespace callscope::engine {

class InitialStack {
 public:
  explicit InitialStack(char** arguments);

  // Removes the handover from the environment, and gives the rest its true names back.
  std::optional<launch::Handover> take_handover();

  [[nodiscard]] Address stack_pointer() const { return as_word(arguments_.data() - 1); }
  [[nodiscard]] std::string command() const;
  [[nodiscard]] std::uint64_t auxiliary(std::uint64_t type) const;
  void set_auxiliary(std::uint64_t type, std::uint64_t value);

  // Moves the vectors and their strings down, to a start that depends neither on their size nor on
  // the engine's path. The caller's own frames must not reach that far.
  void move_to_fixed_place();

  // Makes /proc/self/auxv and /proc/self/environ agree with the stack.
  void show_in_proc(Address code_start, Address code_end) const;

 private:
  std::span<char*> arguments_;
  std::span<char*> environment_;
  std::span<Elf64_auxv_t> auxiliary_;
  const char* environment_end_ = nullptr;
};

}  // namespace callscope::engine
