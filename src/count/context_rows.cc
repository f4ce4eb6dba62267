#include "count/context_rows.h"

#include <algorithm>
#include <ranges>

namespace callscope::count {

using shared::kFirstRealNode;
using shared::NodeId;

void ContextRows::fill(ThreadRecord& record, Thread& thread) {
  thread_ = &thread;
  nodes_.resize(log_.own().sizes.nodes);
  edges_.resize(log_.own().sizes.edges);
  if (!record.is_settled) reconcile(record);
  ContextTree& tree = thread.contexts;
  tree.costs.resize(1);
  children_.reserve(record.nodes.size() / 2);
  for (const auto& [id, counts] : record.nodes) {
    const shared::Node& node = log_.node(id);
    const ContextId row = row_of(node.context);
    tree.costs[0][row] += counts.instructions;
    if (node.is_call != 0) tree.calls[row] += counts.calls;
    nodes_[id].inclusive = counts.instructions;
  }
  for (const NodeId context : contexts_ | std::views::reverse) {
    if (context >= kFirstRealNode)
      nodes_[log_.node(context).parent].inclusive += nodes_[context].inclusive;
  }
  merged_instructions_ += nodes_[shared::kMergedNode].inclusive;
  add_call_edges(record);

  for (const NodeId context : contexts_) nodes_[context] = {};
  contexts_.clear();
  children_ = {};
}

// A thread that is killed while running takes its running count with it. The costs by instruction
// still have it, so the tree is brought into line with them, function by function.
void ContextRows::reconcile(ThreadRecord& record) {
  const auto group_of = [&](FunctionId function) {
    return names_.names.is_generated(function) ? kNoId : function;
  };
  absl::flat_hash_map<FunctionId, std::int64_t> missing;
  const LocationCosts& self = thread_->self;
  for (std::size_t row = 0; row < self.location.size(); ++row) {
    missing[group_of(profile_.locations[self.location[row]].function)] +=
        static_cast<std::int64_t>(self.costs[0][row]);
  }
  for (const auto& [node, counts] : record.nodes) {
    missing[group_of(callee_of(node))] -= static_cast<std::int64_t>(counts.instructions);
  }
  const auto settle = [&](NodeId node, std::int64_t& difference) {
    auto found = std::ranges::lower_bound(record.nodes, node, {}, &ThreadRecord::NodeCount::node);
    if (found == record.nodes.end() || found->node != node)
      found = record.nodes.insert(found, {node, {}});
    const std::int64_t change =
        std::max(difference, -static_cast<std::int64_t>(found->counts.instructions));
    found->counts.instructions += change;
    difference -= change;
  };
  // Only returns have happened since the last call, so the thread was somewhere on that call's
  // path.
  for (NodeId node = record.last_context; node >= kFirstRealNode; node = log_.node(node).parent) {
    settle(node, missing[group_of(callee_of(node))]);
  }
  for (const auto& [node, counts] : record.nodes) {
    if (log_.node(node).context == node) settle(node, missing[group_of(callee_of(node))]);
  }
  for (auto& [function, difference] : missing) {
    if (difference > 0 && record.last_context >= kFirstRealNode)
      settle(record.last_context, difference);
  }
}

FunctionId ContextRows::callee_of(NodeId node) {
  if (node == shared::kMergedNode) return names_.names.merged_stacks();
  const shared::EdgeId edge = log_.node(node).edge;
  if (edges_[edge].callee == kNoId) edges_[edge].callee = names_.function_of(log_.edge(edge).to);
  return edges_[edge].callee;
}

// The ancestors may have no counts of their own, as in a forked child.
ContextId ContextRows::row_of(NodeId context) {
  const auto parent_of = [&](NodeId node) {
    return node < kFirstRealNode ? shared::kRootNode : log_.node(node).parent;
  };
  for (NodeId node = context; node != shared::kRootNode && nodes_[node].row == kNoId;
       node = parent_of(node)) {
    missing_.push_back(node);
  }
  for (; !missing_.empty(); missing_.pop_back()) {
    const NodeId node = missing_.back();
    nodes_[node].row = child_row(nodes_[parent_of(node)].row, callee_of(node));
    contexts_.push_back(node);
  }
  return nodes_[context].row;
}

ContextId ContextRows::child_row(ContextId parent, FunctionId function) {
  ContextTree& tree = thread_->contexts;
  const auto [child, is_new] =
      children_.try_emplace(std::uint64_t{parent} << 32 | function, tree.parent.size());
  if (is_new) {
    tree.parent.push_back(parent);
    tree.function.push_back(function);
    tree.calls.push_back(0);
    tree.costs[0].push_back(0);
  }
  return child->second;
}

// The engine tells generated functions apart by address, and several of those may have one name.
bool ContextRows::is_recursive(NodeId node) const {
  if (log_.node(node).is_recursive != 0) return true;
  const ContextTree& tree = thread_->contexts;
  const ContextId row = nodes_[node].row;
  if (!names_.names.is_generated(tree.function[row])) return false;
  for (ContextId outer = tree.parent[row]; outer != kNoId; outer = tree.parent[outer]) {
    if (tree.function[outer] == tree.function[row]) return true;
  }
  return false;
}

void ContextRows::add_call_edges(const ThreadRecord& record) {
  std::vector<shared::EdgeId> used;
  const auto add = [&](NodeId id, std::uint64_t calls, std::uint64_t inclusive) {
    const shared::Node& node = log_.node(id);
    if (node.is_call == 0 || node.parent == shared::kRootNode || (calls | inclusive) == 0) return;
    EdgeState& edge = edges_[node.edge];
    if ((edge.calls | edge.inclusive) == 0) used.push_back(node.edge);
    edge.calls += calls;
    edge.inclusive += inclusive;
  };
  for (const auto& [node, counts] : record.nodes) add(node, counts.calls, 0);
  for (const NodeId context : contexts_) {
    if (context >= kFirstRealNode && !is_recursive(context))
      add(context, 0, nodes_[context].inclusive);
  }

  CallEdges& calls = thread_->calls;
  calls.costs.resize(1);
  absl::flat_hash_map<std::pair<LocationId, FunctionId>, std::uint32_t> rows;
  for (const shared::EdgeId id : used) {
    const shared::Edge& edge = log_.edge(id);
    const EdgeState sums = std::exchange(edges_[id], {});
    if (edge.from == shared::kNone) continue;
    const LocationId site = names_.location_of(
        edge.from, edge.kind == shared::EdgeKind::kCall ? LogNames::kLast : edge.index);
    const FunctionId callee = names_.function_of(edge.to);
    const auto [row, is_new] = rows.try_emplace({site, callee}, calls.site.size());
    if (is_new) {
      calls.site.push_back(site);
      calls.callee.push_back(callee);
      calls.count.push_back(0);
      calls.costs[0].push_back(0);
    }
    calls.count[row->second] += sums.calls;
    calls.costs[0][row->second] += sums.inclusive;
  }
}

}  // namespace callscope::count
