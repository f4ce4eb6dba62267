// Lets the program see itself where the kernel would show the engine.
#pragma once

#include <string>

#include "engine/kernel/system_calls.h"

namespace callscope::engine {

void set_executable_path(const std::string& path);
// The program's own file if `path` is /proc/self/exe by any of its names, or else `path`.
Address resolve_own_executable(const Thread& thread, Address path);

// Passes any call to the kernel, with /proc/self/exe leading to the program.
long pass_with_own_view(Thread& thread, SystemCall& call);

}  // namespace callscope::engine
