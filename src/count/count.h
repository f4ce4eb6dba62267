#pragma once

#include <string>

#include "count/session_options.h"

namespace callscope::count {

struct CountOptions : SessionOptions {
  std::string output;  // With its % escapes.
  bool keeps_previous_output = false;
};

// Runs the command, writes its profile and returns the exit status for callscope. Throws Error
// for what goes wrong before the command starts.
int count_command(const CountOptions& options);

}  // namespace callscope::count
