#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "compat/valgrind_options.h"
#include "support/file_descriptor.h"

namespace callscope::compat {

// The lines that start with "==PID==", in the layout that harnesses parse.
class ValgrindLog {
 public:
  using Totals = std::map<std::string, std::uint64_t>;  // By event.

  // Opens the log of the first process. Throws Error.
  ValgrindLog(const ValgrindOptions& options, int first_pid);

  [[nodiscard]] int descriptor() const { return shared_.get(); }
  // Starts a process's own file anew, if each has one.
  void introduce(int pid, int parent_pid, const std::string& command) const;
  void warn(int pid, const std::string& text) const;
  void summarise(int pid, Totals totals) const;

 private:
  [[nodiscard]] FileDescriptor open_file(int pid, int more_flags) const;
  void write_lines(int pid, const std::string& lines, bool starts_file = false) const;

  const ValgrindOptions& options_;
  bool has_file_per_process_;
  FileDescriptor shared_;
};

}  // namespace callscope::compat
