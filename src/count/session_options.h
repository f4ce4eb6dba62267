#pragma once

#include <string>
#include <vector>

#include "count/triggers.h"
#include "engine/settings.h"
#include "symbols/debug_search.h"

namespace callscope::count {

// What to run and how to count it, wherever the results go.
struct SessionOptions {
  std::vector<std::string> command;
  shared::Settings settings;
  bool starts_paused = false;
  Triggers triggers;
  DebugSearch debug_search;
};

}  // namespace callscope::count
