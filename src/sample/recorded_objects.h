#pragma once

#include <map>

#include "inspect/proc_files.h"
#include "sample/perf_header.h"
#include "unwind/address_space.h"

namespace callscope::sample {

// Finds the binaries of a perf.data file. One is used only if its build id is the recorded one, or
// without that, if it is the same inode on the same host.
class RecordedObjects {
 public:
  RecordedObjects(const PerfHeader& header, const DebugSearch& search)
      : header_(header), search_(search) {}

  CodeMapping describe(const MemoryMapping& mapping, std::string build_id);
  // Whether the kernel that runs here is the one that was recorded.
  [[nodiscard]] bool is_same_kernel() const;

 private:
  [[nodiscard]] std::unique_ptr<ObjectFile> open(const MemoryMapping& mapping,
                                                 const std::string& build_id) const;
  [[nodiscard]] bool is_same_host() const;

  const PerfHeader& header_;
  const DebugSearch& search_;
  std::map<std::tuple<std::string, std::string, std::uint64_t>, std::shared_ptr<CodeObject>>
      objects_;
};

}  // namespace callscope::sample
