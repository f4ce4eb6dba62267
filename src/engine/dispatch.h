// Where translated code comes when it cannot go on by itself.
//
// A thread's counts are "settled" when every instruction that it ran is in its counters, and its
// registers and `pc` are the program's own. The engine may then do anything, and re-enter anywhere.
#pragma once

#include "engine/runtime/thread.h"
#include "engine/translate/code_cache.h"

namespace callscope::engine {

// These need the engine's lock.
// Settles a thread that stands before the instruction at `index` of `block`.
void leave_block_early(Thread& thread, BlockId block, std::uint16_t index, Address pc);
// The probe of the call that ends the block has counted it for the context, yet it was not made.
void take_back_indirect_call(Thread& thread, BlockId id);
// Delivers what is waiting for a settled thread, and prepares it to go on at its `pc`.
void enter_program(Thread& thread);

// Runs a new thread from its `pc`, and abandons the stack that this is called on.
[[noreturn]] void run_program(Thread& thread, bool begins_stack);

}  // namespace callscope::engine
