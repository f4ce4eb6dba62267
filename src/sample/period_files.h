#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "support/output_file.h"

namespace callscope::sample {

// Writes PATH.1, PATH.2 and so on. Each is written by a child, from its own copy of the recording.
// So sampling goes on, and the memory for naming the code is freed after every period.
class PeriodFiles {
 public:
  explicit PeriodFiles(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] bool is_writing();
  // `write` fills and commits the next file. Call it only while none is being written.
  void start(const std::function<void(OutputFile&)>& write);
  // False if one could not be written.
  bool finish();

 private:
  bool collect_writer(int flags);

  std::string path_;
  unsigned count_ = 0;
  pid_t writer_ = 0;
  bool has_failed_ = false;
};

}  // namespace callscope::sample
