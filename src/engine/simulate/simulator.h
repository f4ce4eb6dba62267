// Runs a thread's trace through its own caches and branch predictor. None of this needs the
// engine's lock, or calls a library.
#pragma once

#include <cstdint>

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Gives a new thread cold caches and an empty trace.
void start_simulator(Thread& thread);
void empty_caches(Thread& thread);

// Returns where the trace starts, to be charged to `context`.
Address begin_trace(Thread& thread, shared::NodeId context);
// Simulates the trace up to `end`, and returns where it starts again.
Address simulate_trace(Thread& thread, Address end);

// The record at `record`, of which only the first `instructions` ran.
void simulate_cut_record(Thread& thread, Address record, std::uint32_t instructions);
// Then the elements that its last instruction did, if a fault stopped a `rep`.
void simulate_cut_repeat(Thread& thread, Address record, std::uint64_t elements);

}  // namespace callscope::engine
