#pragma once

#include <string>
#include <vector>

namespace callscope {

// Where to look for debug data, besides beside the binary and in /usr/lib/debug.
struct DebugSearch {
  std::vector<std::string> debug_directories;  // Laid out like /usr/lib/debug, or flat.
  std::string sysroot;                         // The root of the system that the binary is from.
  bool may_download = true;                    // From the servers in DEBUGINFOD_URLS.
  bool show_progress = true;                   // Of downloads, and only ever on a terminal.
};

// One place that was tried, for `symbolize --explain`.
struct SearchStep {
  enum class Outcome { kAbsent, kRefused, kTaken };

  std::string method;  // "build id"
  std::string place;
  Outcome outcome = Outcome::kAbsent;
  std::string reason;
};

}  // namespace callscope
