#pragma once

#include "engine/translate/instruction.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {

// Emits the instructions of one block in order, and records what the program's state would be at
// each place where one of them can fault.
class BlockWriter {
 public:
  BlockWriter(BlockId block, RegisterSet parked) : block_(block), sequence_(parked, true) {}

  [[nodiscard]] RegisterSet parked() const { return sequence_.parked(); }

  // Leaves for the engine if the block's bytes are no longer what they are now.
  void check_code(bool flags_dead);
  void copy(const Instruction& instruction);

  // These end the block.
  void push_return_address(const Instruction& call);
  void indirect_jump(const Instruction& instruction, bool pops_target);
  void call(const Instruction& instruction);
  void ask_engine(const Instruction& instruction);

 private:
  void unpark_for(const Instruction& instruction);
  void mark(Address address, FaultKind kind = FaultKind::kPlain, Register borrowed = kNoRegister);
  void copy_relative(const Instruction& instruction);
  void copy_with_gs(const Instruction& instruction);
  void copy_repeated(const Instruction& instruction);
  void load_branch_target(const Instruction& instruction);
  ExitId look_up_target(const Exit& exit);

  CodeCache& cache_ = code_cache();
  Assembler& out_ = cache_.code;
  BlockId block_;
  Sequence sequence_;
  std::uint16_t index_ = 0;
  HostCode copied_up_to_ = nullptr;
};

}  // namespace callscope::engine
