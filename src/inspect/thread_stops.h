// Stops threads with ptrace for a moment. They go on as if nothing had happened: each signal that
// arrives meanwhile is delivered, and a system call that the stop broke off starts again.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "unwind/architecture.h"

namespace callscope {

struct StoppedThread {
  pid_t tid = 0;
  const Architecture* architecture = nullptr;
  Registers registers;
};

struct StopFailure {
  pid_t tid = 0;
  int error = 0;  // From ptrace, or ETIMEDOUT.
};

struct StopOptions {
  std::chrono::milliseconds patience{3000};
  pid_t own_child = 0;                    // Its exit status is left for the caller to collect.
  std::chrono::microseconds spinning{0};  // Waiting awake for so long shortens the pause.
};

// Calls `visit` for each thread while it is stopped. A thread that ends first is no failure.
std::vector<StopFailure> visit_stopped_threads(
    std::span<const pid_t> tids, const StopOptions& options,
    const std::function<void(const StoppedThread&)>& visit);

// A thread that did not stop in time stays attached. A caller that lives on must call this often.
void release_late_threads(pid_t own_child);

// Runs `work` to its end even if callscope is killed, in a process that shares our memory.
// The caller must have no other threads.
void run_shielded(const std::function<void()>& work);

// Why `tid` may not be traced, and what to do about it.
std::string explain_trace_refusal(pid_t tid);

}  // namespace callscope
