#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/shared_layout.h"
#include "symbols/debug_search.h"

namespace callscope::count {

struct CountOptions {
  std::vector<std::string> command;
  std::string output;  // With its % escapes.
  bool keeps_previous_output = false;
  shared::CpuLevel cpu_level = shared::CpuLevel::kNative;
  std::uint32_t context_limit = shared::kDefaultContextLimit;
  DebugSearch debug_search;
};

// Runs the command, writes its profile and returns the exit status for callscope. Throws Error
// for what goes wrong before the command starts.
int count_command(const CountOptions& options);

}  // namespace callscope::count
