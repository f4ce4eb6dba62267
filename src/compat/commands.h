// Stand-ins for Valgrind's three programs. Each takes its arguments, returns its exit status and
// throws Error.
#pragma once

#include <string>
#include <vector>

namespace callscope::compat {

// The Valgrind whose flags and defaults these follow.
inline constexpr std::string_view kValgrindVersion = "3.22.0";

// This becomes the program, and returns only if there is none to run.
int run_valgrind(const std::vector<std::string>& arguments);
int run_callgrind_control(const std::vector<std::string>& arguments);
int run_callgrind_annotate(const std::vector<std::string>& arguments);

}  // namespace callscope::compat
