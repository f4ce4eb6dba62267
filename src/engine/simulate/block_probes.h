#pragma once

#include <span>

#include "engine/simulate/probes.h"
#include "engine/translate/run_plan.h"

namespace callscope::engine {

// Decides where in one block its probes go, and emits them. A probe comes as early as its address
// is known and the flags are dead, so that few need to save any. In a variant that does not
// simulate, this does nothing.
class BlockProbes {
 public:
  // Sets the block's weight, and what its edges must probe. `sequence` is the block's own.
  BlockProbes(BlockId block, BlockId parent, std::span<const PlannedInstruction> instructions,
              const Place& place, Sequence& sequence);

  void before_instruction(std::uint16_t index);
  void after_repeat(const Instruction& instruction) const;

 private:
  struct Access {
    MemoryAccess memory;  // From where rsp was at the block's start.
    std::uint16_t index;
  };

  // Accesses in a row that lie within a line's length, as pushes do.
  struct Group {
    std::size_t end;  // Of its accesses.
    std::int64_t low;
    std::int64_t high;
    std::uint16_t position;
  };

  struct Step {
    std::int64_t stack_offset;
    bool flags_dead;
    MemoryUse::Kind kind;
  };

  void find_dead_flags(const Place& place);
  void plan();
  void add_access(MemoryAccess access, std::uint16_t index, std::uint16_t earliest);
  [[nodiscard]] std::uint16_t position_within(std::uint16_t first, std::uint16_t last) const;
  bool probe_fetches(Sequence& sequence) const;
  void probe_next_group(Sequence& sequence, bool needs_tick);
  void probe_varying(Sequence& sequence, std::uint16_t index) const;

  // Kept for the next block, since only one is written at a time.
  static inline std::vector<Access> accesses;
  static inline std::vector<Group> groups;
  static inline std::vector<Step> steps;

  BlockId id_;
  Block& block_;
  std::span<const PlannedInstruction> instructions_;
  Sequence& sequence_;
  std::uint16_t fetch_position_ = 0;
  std::size_t next_group_ = 0;
};

}  // namespace callscope::engine
