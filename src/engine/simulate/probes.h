// The code that simulates in line. A probe handles a hit or a branch, and takes a
// "detour" to the simulator for the rest. Each needs all three registers parked, and protects the
// flags if it must.
#pragma once

#include <span>

#include "engine/simulate/simulator_state.h"
#include "engine/translate/sequences.h"

namespace callscope::engine {

// Emits the ways into the simulator that all detours share.
void emit_bridges();

// Returns the counters of `count` events from `first` on, at one instruction. Uncounted code still
// warms the caches, and sends its events to counters that nobody reads.
EdgeId event_counters(BlockId block, std::uint16_t index, shared::Event first, int count);

inline Address code_line_of(Address byte) { return byte / settings().instruction_cache.line_bytes; }
// Whether the last instruction of `block` ends in the line of code that holds `address`.
bool ends_in_line_of(BlockId block, Address address);
void probe_fetch(Sequence& sequence, BlockId block, std::uint16_t index, Address address,
                 std::uint32_t bytes);
// For a block that leaves this to the edges into it. `from` may be kNone.
void probe_first_line(Sequence& sequence, BlockId from, BlockId block);
// Where the engine enters such a block.
HostCode entry_with_first_line(BlockId block);

// The accesses lie within one line's length from `lowest`. Unless `needs_tick`, no line of data
// was used since the clock last ticked.
void probe_accesses(Sequence& sequence, Memory lowest, std::span<const ProbedAccess> group,
                    bool needs_tick);

void probe_branch(Sequence& sequence, BlockId block, std::uint16_t index, Address address,
                  bool taken);
// On an edge that leaves the block. It does nothing unless that ends in a simulated branch.
void probe_last_branch(Sequence& sequence, BlockId block, bool taken);
// With the target in the scratch register, and the flags stashed.
void probe_indirect_branch(Sequence& sequence, BlockId block);

// Before the instruction, whose operands in memory are at `addresses`.
void probe_lanes(Sequence& sequence, const VaryingInstruction& instruction,
                 std::span<const Memory> addresses);
void begin_repeat(Sequence& sequence, const VaryingInstruction& instruction,
                  std::span<const Memory> addresses);
// `stops` is the condition that ends a comparison early.
void end_repeat(Sequence& sequence, Condition stops);

// Each follows an addition to a packed count, and spills it if that has set the sign. The first
// needs the scratch register to be free, and the second the running register.
void spill_running_if_full(Assembler& out, std::int64_t uncharged);
void spill_context_if_full(Assembler& out);

}  // namespace callscope::engine
