#pragma once

#include "engine/kernel/system_calls.h"

namespace callscope::engine {

// For execve and execveat: starts a new engine for the program, or runs it natively and says so.
long execute(Thread& thread, SystemCall& call);

// Frees what a vfork child's successful exec left behind. This needs the engine's lock.
void forget_exec_call(Thread& thread);

}  // namespace callscope::engine
