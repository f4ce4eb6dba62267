// Signals, as the kernel would give them to the program.
//
// The real handler only notes a signal and asks the thread to come into the engine, which it does
// at its next call, loop or system call. The program's handler then starts from a settled state,
// so it sees the program's own registers, and no count is caught half done.
#pragma once

#include <optional>

#include "engine/kernel/system_calls.h"
#include "engine/runtime/thread.h"

namespace callscope::engine {

// Takes over the actions and the mask that the process was started with.
void adopt_signal_state(Thread& thread);
// For the clone flag that resets handlers.
void reset_signal_handlers(ThreadGroup& group);
// Before exec, ignored signals must really be ignored. A failed exec undoes that.
void expose_ignored_signals(ThreadGroup& group, bool exposed);
void install_signal_stack(Thread& thread);

// Blocks signals and returns the program's mask. Returns nothing if one must be delivered first.
std::optional<SignalSet> block_signals(Thread& thread);
void block_all_signals();
// To one of the program's.
void set_signal_mask(Thread& thread, SignalSet mask);
long change_signal_mask(Thread& thread, const SystemCall& call);

// These need the engine's lock.
void queue_fault(Thread& thread, const CaughtSignal& fault);
void forget_fault(Thread& thread);
void deliver_signals(Thread& thread);
long change_signal_action(Thread& thread, int number, Address action, Address old_action,
                          std::uint64_t mask_bytes);
// False if a signal must be delivered first.
bool return_from_signal(Thread& thread);

}  // namespace callscope::engine
