#pragma once

#include <cstdint>
#include <vector>

#include "analysis/function_code.h"

namespace callscope {

// The basic blocks of one function that ran, with how often control passed between them.
struct FlowGraph {
  struct Block {
    std::uint32_t begin = 0;  // Its places.
    std::uint32_t end = 0;
    std::uint64_t calls = 0;  // Times that it was entered as the start of the function.
  };
  struct Edge {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    std::uint64_t count = 0;
  };

  std::vector<Block> blocks;  // In the order of their addresses.
  std::vector<Edge> edges;
};

// Whether the second is near enough to be in the first or right after it.
inline bool may_follow(const CodePlace& before, const CodePlace& after) {
  constexpr std::uint64_t kLongestInstruction = 15;
  return after.location.address - before.location.address <= kLongestInstruction;
}

// Needs no binary: only the jumps, and the exact count of `instructions`. The function was called
// `calls` times.
FlowGraph build_flow_graph(const Profile& profile, const std::vector<CodePlace>& code,
                           EventId instructions, std::uint64_t calls);

}  // namespace callscope
