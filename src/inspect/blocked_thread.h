// Looks at a blocked thread without stopping or waking it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

#include "inspect/live_memory.h"
#include "unwind/unwinder.h"

namespace callscope {

// Only the program counter, the stack pointer and a system call's arguments are known. Nothing if
// the thread is running, has ended or may not be looked at.
std::optional<Registers> registers_of_blocked(pid_t tid, const Architecture& architecture);

// Runs `look` on those registers. False unless the thread stayed blocked all the while.
bool look_at_blocked(pid_t tid, const Architecture& architecture,
                     const std::function<void(const Registers&)>& look);

// Only a 32-bit process has nothing above 4 GiB.
template <typename Mappings>
const Architecture& architecture_of_process(const Mappings& sorted) {
  return !sorted.empty() && sorted.back().end >> 32U == 0 ? kI386 : kAmd64;
}

}  // namespace callscope
