// Decides when a thread's code is counted: by the functions on its stack, by the program's client
// requests and by `callscope control`. All of this needs the engine's lock.
#pragma once

#include <string_view>

#include "engine/runtime/log.h"
#include "engine/runtime/thread.h"
#include "engine/translate/code_regions.h"

namespace callscope::engine {

// How code is translated for `thread` while it is in `context`.
Variant variant_in(const Thread& thread, NodeId context);
// Sets the variant in which a settled thread goes on, and sends through the engine each return
// that may lead into another.
void choose_variant(Thread& thread);

// Whether a call from code of this variant must go through the engine every time.
bool call_needs_engine(Variant caller, const Place& callee, bool replaces_frame);

// These may release the lock for a while.
void fire_entry_triggers(Thread& thread, NodeId node);
void fire_exit_triggers(Thread& thread);
// The collector adds the name of the function of `block` to `reason`.
void dump_counts(Thread& thread, std::string_view reason, BlockId block = kNone);
void zero_counts(Thread& thread);

// For all threads of the address space.
void set_paused(bool paused);

}  // namespace callscope::engine
