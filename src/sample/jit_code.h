#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inspect/jit_files.h"
#include "symbols/jit_names.h"

namespace callscope::sample {

// The names of one process's generated code. They are read when the profile is made, since many
// JITs write them late.
class JitCode {
 public:
  // A forked child runs code that `parent` named.
  JitCode(PerfMapPlace perf_map, std::shared_ptr<JitCode> parent)
      : perf_map_(std::move(perf_map)), parent_(std::move(parent)) {}

  void add_jitdump(FileDescriptor file);
  [[nodiscard]] bool has_jitdump() const { return !dumps_.empty(); }
  // Tells apart the functions that stand at one address in turn, as far as is known yet.
  std::uint64_t generation_at(std::uint64_t address, std::uint64_t time);

  // Makes the next find() read the files again.
  void forget_names();
  const JitNames::Symbol* find(std::uint64_t address, std::uint64_t time);

 private:
  void read_dumps();

  PerfMapPlace perf_map_;
  std::shared_ptr<JitCode> parent_;
  std::vector<FileDescriptor> dumps_;
  JitNames dumped_;
  std::optional<JitNames> mapped_;
  std::uint64_t dumped_bytes_ = 0;
  std::uint64_t next_read_ = 0;
};

}  // namespace callscope::sample
