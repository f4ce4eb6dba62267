// Each thread's own caches and branch predictor. None of this needs the engine's lock.
#pragma once

#include <cstdint>

#include "engine/runtime/thread.h"

namespace callscope::engine {

// What must be reserved just before each Thread.
std::size_t simulator_bytes();
// Gives a new thread cold caches.
void start_simulator(Thread& thread);
void empty_caches(Thread& thread);

void charge_packed(Thread& thread, std::int64_t packed);
// The elements that a `rep` did before a fault stopped it.
void simulate_cut_repeat(Thread& thread, std::uint64_t elements);

}  // namespace callscope::engine
