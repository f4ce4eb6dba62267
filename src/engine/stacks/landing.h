// Keeps the shadow stack true when control goes somewhere that no call or return leads to:
// longjmp, exceptions, coroutines, signals and the end of lazy binding.
//
// All of these need the engine's lock, and a thread whose counts are settled, with `pc` and the
// stack pointer already at the destination.
#pragma once

#include "engine/runtime/log.h"
#include "engine/runtime/thread.h"

namespace callscope::engine {

// `switched` says that the stack pointer was loaded, so that it may now be in another stack.
void land(Thread& thread, BlockId from, bool switched);

// For a matching return that came through the engine. This sets `pc`.
void land_after_return(Thread& thread, const CallSite& site);

// For a return that acts as a jump: counts it as one, if it stays in its function.
void count_implied_jump(Thread& thread, BlockId from);

// Makes the function at `pc` the outermost frame of a new thread.
void begin_stack(Thread& thread);

// The resolver's last jump is a call from the site that needed the binding, not from the resolver.
bool is_in_resolver(Thread& thread);
void leave_resolver(Thread& thread);

// As in a backtrace, a handler is called by its trampoline, and that by the interrupted code.
void enter_signal_handler(Thread& thread, Address interrupted_pc, Address interrupted_stack_pointer,
                          Address trampoline);
// `frame` was the stack pointer at the sigreturn call.
void leave_signal_handler(Thread& thread, Address frame);

}  // namespace callscope::engine
