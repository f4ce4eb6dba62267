// Generates the code that replays a trace. Each block gets its own, with all that is known of it
// built in, which takes a third of the instructions of a loop over descriptions. It handles hits
// and branches, and calls the simulator for the rest.
#pragma once

#include <cstdint>

#include "engine/simulate/simulator_state.h"

namespace callscope::engine {

inline constexpr std::uint32_t kEndOfTrace = 0;

// These need the engine's lock, and return a record's header. `block` must stay where it is.
std::uint32_t add_block_replay(const TracedBlock& block, bool is_counted);
std::uint32_t add_context_replay();

void start_replay_code();
void replay(Simulator& simulator);
const TracedBlock& block_of_record(std::uint64_t header);

}  // namespace callscope::engine
