// The instruction sequences that count. docs/engine.md explains how they fit together.
#pragma once

#include <cstdint>

#include "engine/translate/code_cache.h"
#include "engine/translate/instruction.h"

namespace callscope::engine {

// Emits the ways into the engine that all code shares.
void emit_common_code();
// Ends the stub that began at `exit.stub`.
ExitId finish_exit(const Exit& exit);

// Emits one piece of counting code, and keeps track of where the program's status flags are.
class Sequence {
 public:
  enum class Flags : std::uint8_t {
    kLive,    // In the flags register.
    kInAx,    // In ax, with the program's rax in the thread's state.
    kInSlot,  // In the thread's state, like rax.
  };

  // If `flags_dead`, nothing reads the flags after the sequence, so they need not be put back.
  Sequence(RegisterSet parked, bool flags_dead, Flags flags = Flags::kLive)
      : parked_(parked), flags_dead_(flags_dead), flags_(flags) {}
  Sequence(RegisterSet parked, bool flags_dead, Assembler& out, Flags flags = Flags::kLive)
      : out_(out), parked_(parked), flags_dead_(flags_dead), flags_(flags) {}

  [[nodiscard]] Assembler& out() const { return out_; }
  [[nodiscard]] RegisterSet parked() const { return parked_; }
  void repark(RegisterSet wanted);
  void park_also(RegisterSet more) { repark(parked_ | more); }
  // Gives the program the registers that an instruction uses.
  void unpark_for(const Instruction& instruction);
  // Returns a register that holds the program's `name`, loading `spare` if need be.
  Register program_value(Register name, Register spare);
  // From here on, the program's rax waits in the scratch register while the flags are protected,
  // so that what depends on it need not wait for memory. That register must stay parked and unused.
  void keep_rax_in_scratch() { keeps_rax_in_scratch_ |= flags_ == Flags::kLive; }
  // Makes it safe to change the flags.
  void protect_flags();
  // Gives the program its rax and flags back.
  void finish();

  void count_edge(EdgeId edge);
  // Between blocks that leave these amounts uncharged.
  void settle_uncharged(std::int64_t from, std::int64_t to);
  // After a `rep` instruction, with the count before it in the scratch register.
  void count_repeats(EdgeId edge, Width width);

  // Each of these is followed by `block`, or by a jump to it if it has code already.
  void go_to(BlockId block);
  void poll_and_go_to(BlockId block);
  // A recursive call goes to `twin` instead, if there is one.
  void enter_call(BlockId block, BlockId twin);
  void enter_tail_call(EdgeId edge, std::int64_t weight, BlockId block, BlockId twin);
  // A call that enters no context. That is left to a stub's last jump, or to resolve_frames().
  void push_frame();

  void return_from_call(const Exit& exit);
  void continue_after_return();

  // Finds the target in the scratch register. The next instruction must go through `[rax + 8]`.
  void look_up_target(ExitId exit);
  // Begins the code that such a lookup leads to.
  static Sequence after_look_up(const Exit& exit, bool flags_dead);
  // Goes on to the stub that `call` is linked to, unless `slot` holds `target`.
  void check_binding(const Exit& call, Address slot, Address target);
  void leave_if_off_stack(BlockId block, Address target);
  // After stash_flags(): leaves if the block's bytes are not `expected`. Returns a
  // byte that makes the check fail while it is inverted. A sample of heat takes the same exit.
  HostCode check_code(const Exit& stale, const void* expected, bool adds_heat = false);

  // Makes a stub that enters the engine, and returns the exit's id.
  ExitId add_exit(Exit exit);

  void borrow(Register name);
  void give_back(Register name);
  void stash_flags();
  // The program gets its own `gs` for one instruction, while `keeper` holds the engine's.
  void lend_gs(Register keeper);
  void take_gs_back(Register keeper);
  void load_program_gs(Register to);

 private:
  void save_rax();
  void restore_flags(Assembler& out) const;
  void load_shadow_top();
  void store_shadow_top();
  void gather_running(std::int64_t weight);
  void restart_running(std::int64_t uncharged);
  void charge_context(Register index = kScratch);
  void push_counted_frame();
  void look_up_context();
  void enter_context(std::uint32_t mark);
  void enter_block_or_twin(BlockId block, BlockId twin);
  static HostCode shared_call_routine();
  void enter_callee(BlockId block);
  void go_to_if(Condition condition, BlockId block);
  ExitId add_exit_keeping_flags(Exit exit);

  Assembler& out_ = code_cache().code;
  Variant variant_ = code_cache().variant;
  RegisterSet parked_;
  RegisterSet unchanged_ = 0;  // Not parked, yet their slots still hold their values.
  bool keeps_rax_in_scratch_ = false;
  bool flags_dead_;
  Flags flags_;
};

// Undoes Sequence::stash_flags() for a thread that faulted after it.
void unstash_flags(Thread& thread);

}  // namespace callscope::engine
