// Signal frames and alternate stacks, laid out and checked as Linux does on x86-64.
// All but learn_frame_layout need the engine's lock.
#pragma once

#include <ucontext.h>

#include <optional>

#include "engine/runtime/thread.h"

namespace callscope::engine {

// Notes from a real frame how much extended state this kernel puts into one.
void learn_frame_layout(const ucontext_t& context);

// Saves the thread's state on the stack and points it at the handler. False if there is no room.
bool push_signal_frame(Thread& thread, const CaughtSignal& signal, const SignalAction& action);
// Loads the thread's state from the frame at its stack pointer, and returns the frame's mask.
std::optional<SignalSet> pop_signal_frame(Thread& thread);

long change_alternate_stack(Thread& thread, Address stack, Address old_stack);

// The floating-point state of a new process or handler.
void reset_extended_state(Thread& thread);

}  // namespace callscope::engine
