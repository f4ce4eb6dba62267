#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "symbols/jit_names.h"
#include "unwind/unwinder.h"

namespace callscope {

struct ThreadStack {
  pid_t tid = 0;
  std::string name = {};
  int signal = 0;  // In a core, the one that the thread died of.
  UnwoundStack stack = {};
  std::string failure = {};  // Why it has no frames, or not all.
};

// The stacks of a process or a core, with all that is needed to name them.
struct ProcessStacks {
  pid_t pid = 0;
  bool is_core = false;
  const Architecture* architecture = nullptr;
  AddressSpace space;
  std::vector<AddressSpace> earlier_spaces;  // They keep the objects of earlier frames alive.
  JitNames jit_names;
  std::vector<ThreadStack> threads;
  std::vector<std::string> warnings;
};

struct StackRequest {
  UnwindOptions unwinding;
  DebugSearch search;
  bool only_one_thread = false;
  bool wants_thread_names = false;
};

// Both throw Error if there is no thread to show.
ProcessStacks stacks_of_process(pid_t id, const StackRequest& request);
// `executable` may be empty.
ProcessStacks stacks_of_core(const std::string& path, const std::string& executable,
                             const StackRequest& request);

}  // namespace callscope
