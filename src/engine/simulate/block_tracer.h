#pragma once

#include <span>
#include <vector>

#include "engine/simulate/trace.h"
#include "engine/translate/run_plan.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {

// Describes one block to the simulator, and emits the code that writes its record. That code
// changes no flags. In a variant that does not trace, it does nothing.
class BlockTracer {
 public:
  // Sets the block's weight to the size of its record.
  BlockTracer(BlockId block, std::span<const PlannedInstruction> instructions, Sequence& sequence);

  void before_instruction(std::uint16_t index);
  void after_repeat(const Instruction& instruction);
  void note_taken_if(Condition condition);
  void note_taken();
  // The target is in the scratch register.
  void note_indirect_target();

 private:
  struct PendingAccess {
    Memory address;
    std::uint16_t index;
  };

  // A register that is `offset` more than a word of the record.
  struct StoredRegister {
    std::uint16_t word = 0;
    std::int32_t offset = 0;
  };

  void describe(std::span<const PlannedInstruction> instructions);
  void describe_fetches(std::span<const PlannedInstruction> instructions, TracedBlock& traced);
  TracedAccess describe_access(MemoryAccess access, std::uint16_t index, TracedBlock& traced);
  void describe_tail(const Instruction& last, const MemoryUse& use, TracedBlock& traced);
  void add_replay(std::span<const PlannedInstruction> instructions);
  [[nodiscard]] EdgeId counters(std::uint16_t index, int first_event, int count) const;

  [[nodiscard]] Memory word(int number, int byte = 0) const;
  void store_address(const Memory& address);
  void load_address(Register to, Memory address);
  void store_lanes(const Lanes& lanes);

  Assembler& out_ = code_cache().code;
  BlockId id_;
  Block& block_;
  Sequence& sequence_;
  const TracedBlock* traced_ = nullptr;
  std::vector<PendingAccess> accesses_;
  std::array<StoredRegister, kNoRegister> stored_{};
  std::size_t next_access_ = 0;
  int next_word_ = 1;
};

}  // namespace callscope::engine
