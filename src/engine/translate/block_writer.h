#pragma once

#include "engine/simulate/block_probes.h"
#include "engine/translate/instruction.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {

// Emits the instructions of one block in order, and records what the program's state would be at
// each place where one of them can fault.
class BlockWriter {
 public:
  BlockWriter(BlockId block, BlockId parent, std::span<const PlannedInstruction> instructions,
              const Place& place)
      : block_(block),
        sequence_(cache_.blocks[block].parked, true),
        probes_(block, parent, instructions, place, sequence_) {}

  [[nodiscard]] RegisterSet parked() const { return sequence_.parked(); }

  // Leaves for the engine if the block's bytes are no longer those at `source`.
  void check_code(Address source, bool adds_heat, bool flags_dead, bool uses_scratch);
  void copy(const Instruction& instruction);

  // Comes before each of those below, and after a block's last copy.
  void prepare_to_leave(bool by_instruction);

  // These end the block.
  void push_return_address(const Instruction& call);
  void indirect_jump(const Instruction& instruction, bool pops_target);
  void call(const Instruction& instruction);
  void ask_engine(const Instruction& instruction);

 private:
  void mark(Address address, FaultKind kind = FaultKind::kPlain, Register borrowed = kNoRegister);
  void copy_relative(const Instruction& instruction);
  void copy_with_gs(const Instruction& instruction);
  void copy_repeated(const Instruction& instruction);
  // Returns whether it is the program's rax.
  bool load_branch_target(const Instruction& instruction);
  ExitId look_up_target(const Instruction& instruction, const Exit& exit);

  CodeCache& cache_ = code_cache();
  Assembler& out_ = cache_.code;
  BlockId block_;
  Sequence sequence_;
  BlockProbes probes_;
  std::uint16_t index_ = 0;
  HostCode copied_up_to_ = nullptr;
};

}  // namespace callscope::engine
