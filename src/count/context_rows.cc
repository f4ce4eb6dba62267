#include "count/context_rows.h"

#include <algorithm>

#include "count/stack_table.h"
#include "support/huge_pages.h"

namespace callscope::count {
namespace {

using shared::NodeId;

// The engine tells generated functions apart by address, and several of those may have one name.
bool is_nested_in_itself(const ContextTree& tree, ContextId row) {
  for (ContextId outer = tree.parent[row]; outer != kNoId; outer = tree.parent[outer]) {
    if (tree.function[outer] == tree.function[row]) return true;
  }
  return false;
}

// Turns a column by nodes into one by stacks, in place, since fresh memory is what takes longest
// here. No stack comes later than the first of its nodes.
class ColumnFolder {
 public:
  explicit ColumnFolder(std::vector<std::uint64_t>& column) : column_(column) {}

  void add(ContextId stack, std::uint64_t amount) {
    if (stack == stacks_) column_[stacks_++] = 0;
    column_[stack] += amount;
  }
  void finish() { column_.resize(stacks_); }

 private:
  std::vector<std::uint64_t>& column_;
  ContextId stacks_ = 0;
};

}  // namespace

// The node of merged stacks has edge 0, which no call has.
shared::Node ContextRows::node_of(NodeId id) const {
  return id < shared::kFirstRealNode ? shared::Node{} : log_.node(id);
}

std::uint32_t ContextRows::link_position(shared::Node node) const {
  return node.link == shared::kRootNode ? kNoId : positions_[node.link];
}

void ContextRows::use_edge_of(NodeId id) {
  const shared::EdgeId edge = node_of(id).edge;
  use_of_edge_[edge] = used_edges_.size();
  const FunctionId callee = names_.callee_of(id);
  used_edges_.push_back({edge, callee, names_.names.is_generated(callee)});
}

// Ancestors may have no counts of their own, as in a forked child.
void ContextRows::name_callees(ThreadRecord& record) {
  const shared::LogSizes sizes = log_.own().sizes;
  positions_.make_room(sizes.nodes);
  use_of_edge_.resize(sizes.edges, kNoId);
  std::vector<NodeId> missing;
  for (NodeId id : record.nodes) {
    for (;; missing.push_back(id)) {
      const shared::Node node = node_of(id);
      positions_.insert(id);
      if (use_of_edge_[node.edge] == kNoId) use_edge_of(id);
      id = node.link;
      if (id == shared::kRootNode || positions_.contains(id)) break;
    }
  }
  record.add_idle_nodes(std::move(missing));
  positions_.number(record.nodes);
}

void ContextRows::fill_tree(ThreadRecord& record, ContextTree& tree) {
  const std::vector<NodeRow> rows = add_stacks(record, tree);
  const bool has_merged = record.nodes.front() == shared::kMergedNode;
  tree.costs = std::move(record.costs);
  inclusive_.clear();
  for (std::vector<std::uint64_t>& costs : tree.costs) {
    // A node is younger than its parent, so going backwards makes each cost inclusive in turn.
    std::vector<std::uint64_t>& of_edge = inclusive_.emplace_back(used_edges_.size());
    for (std::size_t at = costs.size(); at-- > 0;) {
      const shared::Node node = node_of(record.nodes[at]);
      if (rows[at].adds_to_edge != 0) of_edge[use_of_edge_[node.edge]] += costs[at];
      if (const std::uint32_t link = link_position(node); link != kNoId) costs[link] += costs[at];
    }
    if (has_merged && inclusive_.size() == 1) merged_instructions_ += costs.front();

    ColumnFolder self(costs);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const std::uint64_t inclusive = costs[at];
      const std::uint32_t link = link_position(node_of(record.nodes[at]));
      self.add(rows[at].stack, inclusive);
      if (link != kNoId) self.add(rows[link].stack, -inclusive);
    }
    self.finish();
  }
  positions_.clear(record.nodes);
}

std::vector<ContextRows::NodeRow> ContextRows::add_stacks(ThreadRecord& record, ContextTree& tree) {
  StackTable stacks(tree, record.nodes.size());
  std::vector<NodeRow> rows;
  reserve_in_huge_pages(rows, record.nodes.size());
  tree.calls = std::move(record.calls);
  ColumnFolder calls_by_stack(tree.calls);
  for (std::size_t at = 0; at < record.nodes.size(); ++at) {
    const shared::Node node = node_of(record.nodes[at]);
    const std::uint32_t link = link_position(node);
    UsedEdge& edge = used_edges_[use_of_edge_[node.edge]];
    ContextId stack = link == kNoId ? kNoId : rows[link].stack;
    if (node.is_folded == 0) stack = stacks.child(stack, edge.callee);
    const std::uint64_t calls = node.is_call != 0 ? tree.calls[at] : 0;
    calls_by_stack.add(stack, calls);
    const bool has_caller = node.is_call != 0 && link != kNoId;
    if (has_caller) {
      edge.is_call = true;
      edge.calls += calls;
    }
    const bool is_recursive =
        node.is_recursive != 0 || (edge.is_generated && is_nested_in_itself(tree, stack));
    rows.push_back({stack, has_caller && !is_recursive});
  }
  calls_by_stack.finish();
  return rows;
}

void ContextRows::fill_calls(CallEdges& calls) {
  calls.costs.resize(inclusive_.size());
  for (std::size_t use = 0; use < used_edges_.size(); ++use) {
    const UsedEdge& used = used_edges_[use];
    use_of_edge_[used.id] = kNoId;
    if (!used.is_call || log_.edge(used.id).from == shared::kNone) continue;
    const shared::Edge& edge = log_.edge(used.id);
    const LocationId site = names_.location_of(
        edge.from, edge.kind == shared::EdgeKind::kCall ? LogNames::kLast : edge.index);
    const std::uint32_t row = call_rows_.find_or_add(site, used.callee);
    if (row == calls.site.size()) {
      calls.site.push_back(site);
      calls.callee.push_back(used.callee);
      calls.count.push_back(0);
      for (std::vector<std::uint64_t>& column : calls.costs) column.push_back(0);
    }
    calls.count[row] += used.calls;
    for (std::size_t event = 0; event < inclusive_.size(); ++event) {
      calls.costs[event][row] += inclusive_[event][use];
    }
  }
  used_edges_.clear();
  call_rows_.clear();
}

}  // namespace callscope::count
