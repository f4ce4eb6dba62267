#include "analysis/selection.h"

#include <algorithm>
#include <queue>
#include <tuple>

#include "analysis/grouping.h"
#include "analysis/inclusive.h"
#include "analysis/merged_tree.h"

namespace callscope {
namespace {

// Takes the costliest node next to those taken already, so that they stay one tree.
std::vector<bool> choose_nodes(const std::vector<std::uint64_t>& inclusive, Grouping& children,
                               RowLimits limits) {
  if (limits.most_rows >= inclusive.size()) {
    std::vector<bool> chosen;
    for (const std::uint64_t cost : inclusive) chosen.push_back(cost >= limits.least_cost);
    return chosen;
  }
  const auto comes_later = [&](ContextId left, ContextId right) {
    return std::tie(inclusive[left], right) < std::tie(inclusive[right], left);
  };
  std::priority_queue<ContextId, std::vector<ContextId>, decltype(comes_later)> next(comes_later);
  std::vector<bool> chosen(inclusive.size());
  ContextId node = kNoId;
  for (std::uint64_t count = 0; count < limits.most_rows; ++count) {
    for (const ContextId child : children[node]) {
      if (inclusive[child] >= limits.least_cost) next.push(child);
    }
    if (next.empty()) break;
    node = next.top();
    next.pop();
    chosen[node] = true;
  }
  return chosen;
}

}  // namespace

Selection select_costliest(std::vector<CostRow> rows, Order order, RowLimits limits) {
  const auto rank = [order](const CostRow& row) {
    const std::uint64_t self = row.self.value_or(0);
    const std::uint64_t inclusive = row.inclusive.value_or(self);
    return std::tuple(order == Order::kSelf ? self : inclusive, inclusive, row.calls.value_or(0));
  };
  std::erase_if(rows, [&](const CostRow& row) { return rank(row) == std::tuple(0U, 0U, 0U); });
  std::stable_sort(rows.begin(), rows.end(), [&](const CostRow& left, const CostRow& right) {
    return rank(left) > rank(right);
  });
  Selection selection;
  if (!rows.empty() && rows.front().self) selection.self_left_out = 0;
  while (!rows.empty() &&
         (rows.size() > limits.most_rows || std::get<0>(rank(rows.back())) < limits.least_cost)) {
    ++selection.rows_left_out;
    if (selection.self_left_out) *selection.self_left_out += *rows.back().self;
    rows.pop_back();
  }
  selection.rows = std::move(rows);
  return selection;
}

Selection select_tree(const Profile& profile, EventId event, const std::vector<FunctionId>& roots,
                      RowLimits limits) {
  const MergedTree tree = merge_stacks(profile, event, one_group_per_function(profile), roots);
  const std::vector<std::uint64_t> inclusive = subtree_costs(tree.parent, tree.self);
  Grouping children(tree.parent, tree.parent.size());
  const std::vector<bool> chosen = choose_nodes(inclusive, children, limits);

  std::vector<std::pair<ContextId, std::uint32_t>> pending;  // Nodes with their depths.
  const auto push_children = [&](ContextId parent, std::uint32_t depth) {
    const std::span<ContextId> siblings = children[parent];
    std::sort(siblings.begin(), siblings.end(), [&](ContextId left, ContextId right) {
      return std::tie(inclusive[left], right) < std::tie(inclusive[right], left);
    });
    for (const ContextId child : siblings) {
      if (chosen[child]) pending.emplace_back(child, depth);
    }
  };
  Selection selection{.rows = {}, .self_left_out = 0};
  for (push_children(kNoId, 0); !pending.empty();) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    selection.rows.push_back({.function = tree.group[node],
                              .object = profile.functions[tree.group[node]].object,
                              .depth = depth,
                              .self = tree.self[node],
                              .inclusive = inclusive[node],
                              .calls = tree.calls[node]});
    push_children(node, depth + 1);
  }
  selection.rows_left_out = chosen.size() - selection.rows.size();
  for (std::size_t node = 0; node < chosen.size(); ++node) {
    if (!chosen[node]) *selection.self_left_out += tree.self[node];
  }
  return selection;
}

}  // namespace callscope
