#include "count/block_flow.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace callscope::count {

using shared::EdgeKind;

FlowSolver::Sums& FlowSolver::touch(shared::BlockId block) {
  touched_[block / 64] |= std::uint64_t{1} << block % 64;
  return sums_[block];
}

void FlowSolver::add_edge(const shared::Edge& edge, std::int64_t count) {
  if (edge.kind == EdgeKind::kEarlyExit) {
    touch(edge.from).left_early += count;
  } else if (edge.kind == EdgeKind::kTransfer || edge.kind == EdgeKind::kCall) {
    if (edge.to != shared::kNone) touch(edge.to).counted_entries += count;
    if (edge.from == shared::kNone) return;
    touch(edge.from).finished += count;
    if (edge.falls_through) sums_[edge.from].fell_through += count;
  }
}

// Many nodes share an edge, so adding them up first saves looking up its blocks for each.
void FlowSolver::add_calls(const ThreadRecord& thread) {
  const shared::LogSizes sizes = log_.own().sizes;
  sums_.resize(sizes.blocks);
  touched_.resize(sums_.size() / 64 + 1);
  calls_of_edge_.resize(sizes.edges);
  std::vector<shared::EdgeId> taken;
  for (std::size_t at = 0; at < thread.nodes.size(); ++at) {
    if (thread.calls[at] == 0) continue;
    const shared::EdgeId edge = log_.node(thread.nodes[at]).edge;
    if (calls_of_edge_[edge] == 0) taken.push_back(edge);
    calls_of_edge_[edge] += static_cast<std::int64_t>(thread.calls[at]);
  }
  for (const shared::EdgeId edge : taken) {
    add_edge(log_.edge(edge), std::exchange(calls_of_edge_[edge], 0));
  }
}

std::vector<BlockFlow> FlowSolver::solve(EdgeCounts edges) {
  for (const auto& [edge, count] : edges)
    add_edge(log_.edge(edge), static_cast<std::int64_t>(count));

  // A block is younger than its parent, so going backwards finishes each before its parent.
  std::vector<BlockFlow> flows;
  for (std::size_t word = touched_.size(); word-- > 0;) {
    while (touched_[word] != 0) {
      const int bit = 63 - std::countl_zero(touched_[word]);
      touched_[word] ^= std::uint64_t{1} << bit;
      const auto id = static_cast<shared::BlockId>(word * 64 + bit);
      const Sums sums = std::exchange(sums_[id], {});
      const std::int64_t entered = sums.finished + sums.left_early;
      const std::int64_t from_parent = entered - sums.counted_entries;
      flows.push_back({id, entered, sums.finished, sums.fell_through, from_parent});
      const shared::Block& block = log_.block(id);
      if (block.parent == shared::kNone || from_parent == 0) continue;
      touch(block.parent).finished += from_parent;
      if (block.follows_parent) sums_[block.parent].fell_through += from_parent;
    }
  }
  std::ranges::reverse(flows);
  return flows;
}

}  // namespace callscope::count
