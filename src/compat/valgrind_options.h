#pragma once

#include <string>
#include <vector>

#include "count/session_options.h"
#include "formats/callgrind_writer.h"

namespace callscope::compat {

struct ValgrindOptions : count::SessionOptions {
  enum class Wish { kRun, kHelp, kVersion, kOtherTool };

  Wish wish = Wish::kRun;
  std::string tool;
  std::string output;  // With its % escapes, like `log_file`.
  std::string log_file;
  int log_descriptor = 2;
  int verbosity = 1;
  bool silences_forked_children = false;
  bool combines_dumps = false;
  CallgrindStyle style;

  [[nodiscard]] bool is_cachegrind() const {
    return settings.persona == shared::Persona::kCachegrind;
  }
};

// Also reads ~/.valgrindrc, VALGRIND_OPTS and ./.valgrindrc. Throws Error for a flag that is
// malformed, unknown, or would change the numbers in a way that callscope cannot.
ValgrindOptions parse_valgrind_options(const std::vector<std::string>& arguments);

}  // namespace callscope::compat
