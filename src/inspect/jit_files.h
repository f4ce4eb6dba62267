#pragma once

#include <sys/types.h>

#include <string>

#include "support/file_descriptor.h"

namespace callscope {

// Where a process writes its perf map: in its own /tmp, under its id in its own namespace. It
// still finds the map after the process has ended.
class PerfMapPlace {
 public:
  // For one that has ended, in this machine's /tmp.
  explicit PerfMapPlace(pid_t pid) : own_pid_(pid) {}
  // `not_before` is on CLOCK_MONOTONIC, and holds if the process turns out to have ended.
  static PerfMapPlace of_running(pid_t pid, std::uint64_t not_before = 0);

  // Empty if there is none, or it is older than the process.
  [[nodiscard]] std::string read() const;

 private:
  FileDescriptor folder_;
  pid_t own_pid_;
  std::uint64_t started_at_ = 0;
};

// The jitdump that a process has mapped from `path`. The result keeps it within reach.
FileDescriptor hold_jitdump(pid_t tid, const std::string& path);
std::string read_held_file(const FileDescriptor& file);

}  // namespace callscope
