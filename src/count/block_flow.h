// Works out how often each block ran, from the few edges that have counters.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "count/thread_record.h"

namespace callscope::count {

using EdgeCounts = std::span<const ThreadRecord::EdgeCount>;

struct BlockFlow {
  shared::BlockId block;
  std::int64_t entered;
  std::int64_t finished;      // Ran through its last instruction.
  std::int64_t fell_through;  // Of those.
  std::int64_t from_parent;   // Over the edge without a counter.
};

// Keeps its tables between threads, so that a short thread costs little in a large program.
class FlowSolver {
 public:
  explicit FlowSolver(const LogView& log) : log_(log) {}

  void add_calls(const ThreadRecord& thread);
  // The blocks that the thread touched, in the order of their ids. A thread that was killed while
  // running entered a path that it never left, so its counts along that path are one too low.
  std::vector<BlockFlow> solve(EdgeCounts edges);

 private:
  struct Sums {
    std::int64_t finished;
    std::int64_t fell_through;
    std::int64_t left_early;
    std::int64_t counted_entries;
  };

  Sums& touch(shared::BlockId block);
  void add_edge(const shared::Edge& edge, std::int64_t count);

  const LogView& log_;
  std::vector<std::int64_t> calls_of_edge_;
  std::vector<Sums> sums_;
  std::vector<std::uint64_t> touched_;  // A bit for each block.
};

}  // namespace callscope::count
