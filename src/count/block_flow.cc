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

std::vector<BlockFlow> FlowSolver::solve(const ThreadRecord& thread) {
  sums_.resize(log_.own().sizes.blocks);
  touched_.resize(sums_.size() / 64 + 1);
  for (const auto& [edge, count] : thread.edges)
    add_edge(log_.edge(edge), static_cast<std::int64_t>(count));
  for (std::size_t at = 0; at < thread.nodes.size(); ++at) {
    const auto calls = static_cast<std::int64_t>(thread.calls[at]);
    if (calls != 0) add_edge(log_.edge(log_.node(thread.nodes[at]).edge), calls);
  }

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
