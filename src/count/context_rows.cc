#include "count/context_rows.h"

#include <algorithm>

#include "count/stack_table.h"
#include "support/huge_pages.h"

namespace callscope::count {

using shared::kFirstRealNode;
using shared::NodeId;

void ContextRows::fill(ThreadRecord& record, Thread& thread) {
  add_missing_contexts(record);
  const std::vector<NodeRows> rows = add_rows(record, thread);
  for (std::vector<std::uint64_t>& stored : record.costs) {
    std::vector<std::uint64_t> costs = std::move(stored);
    auto& self = thread.contexts.costs.emplace_back();
    reserve_in_huge_pages(self, thread.contexts.parent.size());
    self.resize(thread.contexts.parent.size());
    for (std::size_t at = 0; at < costs.size(); ++at) self[rows[at].stack] += costs[at];

    // A node is younger than its parent, so going backwards makes each cost inclusive in turn.
    auto& inclusive = thread.calls.costs.emplace_back(thread.calls.site.size());
    for (std::size_t at = costs.size(); at-- > 0;) {
      if (costs[at] == 0) continue;
      if (rows[at].call != kNoId) inclusive[rows[at].call] += costs[at];
      if (const NodeId link = log_.link_of(record.nodes[at]); link != shared::kRootNode) {
        costs[position_of_node_[link]] += costs[at];
      } else if (record.nodes[at] == shared::kMergedNode && thread.calls.costs.size() == 1) {
        merged_instructions_ += costs[at];
      }
    }
  }
  for (const NodeId node : record.nodes) position_of_node_[node] = kNoId;
}

// Ancestors may have no counts of their own, as in a forked child.
void ContextRows::add_missing_contexts(ThreadRecord& record) {
  reserve_in_huge_pages(position_of_node_, log_.own().sizes.nodes);
  position_of_node_.resize(std::max<std::size_t>(position_of_node_.size(), log_.own().sizes.nodes),
                           kNoId);
  std::vector<NodeId> missing;
  for (std::uint32_t at = 0; at < record.nodes.size(); ++at) {
    position_of_node_[record.nodes[at]] = at;
    for (NodeId node = log_.link_of(record.nodes[at]);
         node != shared::kRootNode && position_of_node_[node] == kNoId; node = log_.link_of(node)) {
      position_of_node_[node] = 0;
      missing.push_back(node);
    }
  }
  if (missing.empty()) return;
  record.add_idle_nodes(std::move(missing));
  for (std::uint32_t at = 0; at < record.nodes.size(); ++at) {
    position_of_node_[record.nodes[at]] = at;
  }
}

std::vector<ContextRows::NodeRows> ContextRows::add_rows(const ThreadRecord& record,
                                                         Thread& thread) {
  ContextTree& tree = thread.contexts;
  StackTable stacks(tree, record.nodes.size());
  std::vector<NodeRows> rows;
  reserve_in_huge_pages(rows, record.nodes.size());
  reserve_in_huge_pages(tree.calls, record.nodes.size());
  call_row_of_edge_.resize(log_.own().sizes.edges, kNoId);
  for (std::size_t at = 0; at < record.nodes.size(); ++at) {
    const NodeId id = record.nodes[at];
    const NodeId link = log_.link_of(id);
    const shared::Node node = id < kFirstRealNode ? shared::Node{} : log_.node(id);
    ContextId stack = link == shared::kRootNode ? kNoId : rows[position_of_node_[link]].stack;
    if (node.is_folded == 0) stack = stacks.child(stack, names_.callee_of(id));
    if (stack == tree.calls.size()) tree.calls.push_back(0);
    std::uint32_t call = kNoId;
    if (node.is_call != 0) {
      tree.calls[stack] += record.calls[at];
      if (link != shared::kRootNode) call = call_row(node.edge, thread.calls);
      if (call != kNoId) thread.calls.count[call] += record.calls[at];
    }
    const bool is_recursive = node.is_recursive != 0 || is_nested_generated_code(tree, stack);
    rows.push_back({stack, is_recursive ? kNoId : call});
  }
  for (const shared::EdgeId edge : edges_with_rows_) call_row_of_edge_[edge] = kNoId;
  edges_with_rows_.clear();
  call_rows_ = {};
  return rows;
}

std::uint32_t ContextRows::call_row(shared::EdgeId id, CallEdges& calls) {
  std::uint32_t& known = call_row_of_edge_[id];
  if (known != kNoId) return known;
  const shared::Edge& edge = log_.edge(id);
  if (edge.from == shared::kNone) return kNoId;
  const LocationId site = names_.location_of(
      edge.from, edge.kind == shared::EdgeKind::kCall ? LogNames::kLast : edge.index);
  const FunctionId callee = names_.function_of(edge.to);
  const auto [row, is_new] = call_rows_.try_emplace({site, callee}, calls.site.size());
  if (is_new) {
    calls.site.push_back(site);
    calls.callee.push_back(callee);
    calls.count.push_back(0);
  }
  edges_with_rows_.push_back(id);
  return known = row->second;
}

// The engine tells generated functions apart by address, and several of those may have one name.
bool ContextRows::is_nested_generated_code(const ContextTree& tree, ContextId row) const {
  if (!names_.names.is_generated(tree.function[row])) return false;
  for (ContextId outer = tree.parent[row]; outer != kNoId; outer = tree.parent[outer]) {
    if (tree.function[outer] == tree.function[row]) return true;
  }
  return false;
}

}  // namespace callscope::count
