// The engine's side of the memory that it shares with the collector. It keeps no descriptor, so
// the program sees only its own.
#pragma once

#include <cstddef>

#include "engine/shared_layout.h"

namespace callscope::engine {

// Maps the session and closes `descriptor`.
void join_session(int descriptor);
shared::Session& session();
extern shared::Settings the_settings;
inline const shared::Settings& settings() { return the_settings; }
// A collector that is killed cannot close the session, but the kernel marks its robust futex.
bool collector_is_gone();

// Returns kNone once the collector has gone, as it has for a daemon that outlives the command.
shared::SlotId claim_slot();
// Replaces the memory at `where` with the slot's, or with private memory for kNone.
void map_slot(shared::SlotId slot, void* where, std::size_t bytes);
void ring_collector();
void set_slot_state(shared::SlotId slot, shared::SlotState state);

// Waits for the answer to the request in the thread's slot. False if there is no collector.
bool ask_collector(shared::SlotId thread_slot);

}  // namespace callscope::engine
