// Generates the code that replays a trace. Each block gets its own, with all that is known of it
// built in, which takes a third of the instructions of a loop over descriptions. It handles hits
// and branches, and calls the simulator for the rest.
#pragma once

#include <cstdint>

#include "engine/simulate/simulator_state.h"

namespace callscope::engine {

inline constexpr std::uint32_t kEndOfTrace = 0;

struct ReplayHints {
  bool is_counted;
  bool mostly_follows;      // It comes after the block that was added last, which cannot run yet.
  bool next_follows;        // The code that is added next may be that of the next record.
  std::uint32_t loop_head;  // The header that a backward branch leads to, or kEndOfTrace.
};

// These need the engine's lock. The two that add code return its header, which is the next one
// unless `mostly_follows` is set. A block must stay where it is.
std::uint32_t next_replay_header();
std::uint32_t add_block_replay(const TracedBlock& block, const ReplayHints& hints);
std::uint32_t add_context_replay(bool next_follows);
const TracedBlock& block_of_record(std::uint64_t header);

void start_replay_code();
void replay(Simulator& simulator);

}  // namespace callscope::engine
