#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "count/shared_file.h"
#include "profile/profile.h"

namespace callscope::count {

// A thread's counters that are not zero, in the order of their ids.
struct ThreadRecord {
  struct EdgeCount {
    shared::EdgeId edge;
    std::uint64_t count;
  };

  // Adds those of these nodes that it lacks, with counts of zero.
  void add_idle_nodes(std::vector<shared::NodeId> more);

  std::int32_t pid = 0;
  std::int32_t parent_pid = 0;
  std::int32_t tid = 0;
  std::uint64_t serial = 0;
  std::uint32_t number = 0;
  std::string name;
  std::string uncounted_exec;
  bool is_in_exec = false;
  bool is_settled = false;
  shared::NodeId last_context = 0;
  std::vector<EdgeCount> edges;
  std::vector<shared::NodeId> nodes;
  std::vector<std::uint64_t> calls;  // Of each node.
  CostColumns costs;
};

// Leaves the counters at zero.
ThreadRecord drain_thread(const SharedFile& file, shared::SlotId slot,
                          const shared::LogSizes& sizes);

// Lacks what a running thread has done since its last call or return.
std::uint64_t peek_instructions(const SharedFile& file, shared::SlotId slot,
                                const shared::LogSizes& sizes);

// For text in shared memory, which need not end with a NUL.
template <std::size_t Size>
std::string text_of(const std::array<char, Size>& buffer) {
  return {buffer.begin(), std::ranges::find(buffer, '\0')};
}

}  // namespace callscope::count
