// The birth and death of threads and processes.
#pragma once

#include "engine/kernel/system_calls.h"

namespace callscope::engine {

// For fork, vfork, clone and clone3.
long clone_thread(Thread& thread, const SystemCall& call);
// For exit and exit_group. It returns only kRestart.
long exit_thread(Thread& thread, const SystemCall& call);

// The rest need the engine's lock, and a settled thread.

// Returns once the process's other threads have settled their counts and stand still.
void stop_other_threads(Thread& thread);
void resume_other_threads(Thread& thread);
void wait_while_stopped(Thread& thread);
// The same while the collector reads the counters of a running thread.
void wait_while_held(Thread& thread);

// Hands all of the process's counts to the collector, just before it ends.
void finish_process(Thread& thread);

}  // namespace callscope::engine
