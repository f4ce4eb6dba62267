// Generated code compares its own bytes each time that it runs. A page of it that is hot is made
// read-only instead, or *guarded*, and its code checks nothing. Whatever may write to the page
// first lifts the guard.
#pragma once

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Each run or loop that could be guarded adds this to its thread's `heat`, and is sampled when that
// wraps.
inline constexpr std::int32_t kHeatPerBlock = 1 << 22;

// These two need no lock.
bool may_have_guards(Address start = 0, Address end = UINT64_MAX);
// A thread that blocks SIGSEGV would die of writing to a guarded page.
void note_faults_blocked(Thread& thread, bool are_blocked);

bool is_guarded(Address address);
// The thread has just been sampled there.
void guard_if_hot(Thread& thread, Address address);

// Returns whether there were any.
bool lift_guards(Address start = 0, Address end = UINT64_MAX);
// Returns whether a write that faulted there should be made again.
bool lift_guard_for_write(Address address);
void lift_guards_for_good();
// After their pages have been unmapped.
void forget_guards(Address start, Address end);

}  // namespace callscope::engine
