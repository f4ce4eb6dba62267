// The whole tree has a row for each frame of each stack, so it is never built. The costliest
// branch is split by caller, until there are enough rows.
#include "analysis/bottom_up.h"

#include <algorithm>
#include <tuple>

#include "analysis/inclusive.h"
#include "analysis/merged_tree.h"

namespace callscope {
namespace {

struct StackShare {
  ContextId context;
  ContextId innermost;
  std::uint64_t cost;
};

struct CallerBranch {
  std::uint64_t cost;
  std::uint64_t number;  // Keeps equal ones in order.
  std::uint32_t parent_row;
  FunctionId function;
  std::vector<StackShare> shares;
  std::uint64_t calls = 0;

  bool operator<(const CallerBranch& other) const {
    return std::tie(cost, other.number) < std::tie(other.cost, number);
  }
};

std::vector<StackShare> first_shares(const MergedTree& tree, std::size_t function_count,
                                     const std::vector<FunctionId>& leaves, bool counts_calls) {
  std::vector<bool> is_leaf(function_count, leaves.empty());
  for (const FunctionId leaf : leaves) is_leaf[leaf] = true;
  const std::vector<std::uint64_t> costs =
      leaves.empty() ? tree.self : subtree_costs(tree.parent, tree.self);
  std::vector<bool> is_covered(costs.size());
  std::vector<StackShare> shares;
  for (ContextId node = 0; node < costs.size(); ++node) {
    is_covered[node] = tree.parent[node] != kNoId && is_covered[tree.parent[node]];
    if (is_covered[node] || !is_leaf[tree.group[node]] || (costs[node] == 0 && !counts_calls))
      continue;
    shares.push_back({node, node, costs[node]});
    is_covered[node] = !leaves.empty();
  }
  return shares;
}

}  // namespace

Selection select_bottom_up(const Profile& profile, EventId event,
                           const std::vector<FunctionId>& leaves, RowLimits limits,
                           bool counts_calls) {
  const MergedTree tree = merge_stacks(profile, event, one_group_per_function(profile));
  std::vector<CallerBranch> heap;
  std::vector<std::uint32_t> place_of(profile.functions.size(), kNoId);
  std::uint64_t branch_count = 0;
  const auto split = [&](const std::vector<StackShare>& shares, std::uint32_t parent_row) {
    const std::size_t first = heap.size();
    for (const StackShare& share : shares) {
      const FunctionId function = tree.group[share.context];
      if (place_of[function] == kNoId) {
        place_of[function] = static_cast<std::uint32_t>(heap.size());
        heap.push_back({0, branch_count++, parent_row, function, {}});
      }
      CallerBranch& branch = heap[place_of[function]];
      branch.cost += share.cost;
      if (counts_calls) branch.calls += tree.calls[share.innermost];
      const ContextId caller = tree.parent[share.context];
      if (caller != kNoId) branch.shares.push_back({caller, share.innermost, share.cost});
    }
    for (auto branch = heap.begin() + std::ptrdiff_t(first); branch != heap.end(); ++branch) {
      place_of[branch->function] = kNoId;
      std::push_heap(heap.begin(), branch + 1);
    }
  };

  std::vector<ContextId> parents;
  std::vector<FunctionId> functions;
  std::vector<std::uint64_t> costs;
  std::vector<std::uint64_t> calls;
  split(first_shares(tree, profile.functions.size(), leaves, counts_calls), kNoId);
  while (!heap.empty() && costs.size() < limits.most_rows && heap[0].cost >= limits.least_cost) {
    std::pop_heap(heap.begin(), heap.end());
    const CallerBranch branch = std::move(heap.back());
    heap.pop_back();
    parents.push_back(branch.parent_row);
    functions.push_back(branch.function);
    costs.push_back(branch.cost);
    calls.push_back(branch.calls);
    split(branch.shares, static_cast<std::uint32_t>(costs.size() - 1));
  }

  Selection selection{.rows = {}, .rows_left_out = heap.size()};
  Grouping children(parents, parents.size());
  for (const auto& [node, depth] :
       costliest_first(children, costs, std::vector<bool>(costs.size(), true))) {
    CostRow& row =
        selection.rows.emplace_back(CostRow{.function = functions[node],
                                            .object = profile.functions[functions[node]].object,
                                            .depth = depth});
    (leaves.empty() ? row.self : row.inclusive) = costs[node];
    if (counts_calls) row.calls = calls[node];
  }
  return selection;
}

}  // namespace callscope
