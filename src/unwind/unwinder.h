// Registers and memory in, frames out. It does no I/O but through Memory and CodeObject.
#pragma once

#include <limits>

#include "unwind/address_space.h"
#include "unwind/expression.h"
#include "unwind/stack.h"

namespace callscope {

struct UnwindOptions {
  std::size_t most_frames = std::numeric_limits<std::size_t>::max();
  bool may_guess = true;
  std::uint64_t signature_bits = 0;  // Of return addresses, besides the architecture's usual ones.
};

// A frame as far as its address alone tells.
UnwoundFrame locate_frame(const Architecture& architecture, const AddressSpace& space,
                          std::uint64_t pc, bool is_return_address);

// Fills one UnwoundStack. It always ends, whatever the memory and tables hold.
class Unwinder {
 public:
  Unwinder(const Architecture& architecture, const AddressSpace& space, Memory& memory,
           const UnwindOptions& options, UnwoundStack& stack)
      : architecture_(architecture),
        space_(space),
        memory_(memory),
        options_(options),
        stack_(stack),
        code_mask_(architecture.code_address_mask & ~options.signature_bits) {}

  // `registers` must hold at least the program counter and the stack pointer.
  void unwind(const Registers& registers);
  // Goes on from the last frame, as when more memory is at hand.
  void resume();

 private:
  // Each step adds a frame and returns true, or else changes no more than the stack's end.
  bool step();
  bool step_by_rule(const FrameRule& rule);
  bool step_from_frame_address(const FrameRule& rule, std::uint64_t frame_address);
  bool step_over_signal(const SignalTrampoline& trampoline);
  bool stop(StackEnd end, std::uint64_t bad_address = 0);
  bool stop(const Recovered& failure);
  bool add_frame(const UnwoundFrame& caller, bool may_change_stacks);
  [[nodiscard]] UnwoundFrame locate(std::uint64_t pc, bool is_return_address) const {
    return locate_frame(architecture_, space_, pc, is_return_address);
  }
  Recovered recover(const RegisterRule& rule, std::uint64_t frame_address, std::uint64_t& slot);
  std::optional<std::uint64_t> read_word(std::uint64_t address) {
    return memory_.read_number(address, architecture_.word_size);
  }
  const SignalTrampoline* trampoline_of(const UnwoundFrame& frame);

  // In guesses.cc.
  bool guess();
  bool step_by_return_address();
  bool step_by_frame_pointer();
  bool step_with_uncertain_stack_pointer(const FrameRule& rule);
  std::optional<std::uint64_t> find_signal_context(const SignalTrampoline& trampoline);
  bool is_returned_to(const UnwoundFrame& caller);
  bool is_frameless_callee(const UnwoundFrame& callee, const UnwoundFrame& caller);
  Bytes code_at(const UnwoundFrame& frame, std::span<std::byte> buffer);

  const Architecture& architecture_;
  const AddressSpace& space_;
  Memory& memory_;
  const UnwindOptions& options_;
  UnwoundStack& stack_;
  std::uint64_t code_mask_;
  unsigned stack_changes_ = 0;
  unsigned steps_without_stack_read_ = 0;
};

}  // namespace callscope
