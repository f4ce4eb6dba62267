#include "analysis/selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <queue>
#include <tuple>

#include "analysis/inclusive.h"
#include "analysis/totals.h"

namespace callscope {
namespace {

// The top of a tree, as a tree of its own.
struct Crown {
  std::vector<ContextId> node;  // In the whole tree.
  std::vector<ContextId> parent;
  std::vector<std::uint64_t> inclusive;
};

// Holds all nodes that the limits could admit, and not many more.
Crown crown_of(const MergedTree& tree, RowLimits limits) {
  std::vector<std::uint64_t> inclusive = subtree_costs(tree.parent, tree.self);
  std::array<std::uint64_t, 65> with_width{};
  for (const std::uint64_t cost : inclusive) ++with_width[std::bit_width(cost)];
  std::size_t width = with_width.size() - 1;
  for (std::uint64_t count = with_width[width]; width > 0 && count < limits.most_rows;) {
    count += with_width[--width];
  }
  const std::uint64_t least =
      std::max(limits.least_cost, width == 0 ? 0 : std::uint64_t{1} << (width - 1));
  Crown crown;
  std::vector<std::uint64_t>& place_of = inclusive;  // For the nodes that are taken already.
  for (ContextId node = 0; node < inclusive.size(); ++node) {
    if (inclusive[node] < least) continue;
    const ContextId parent = tree.parent[node];
    crown.parent.push_back(parent == kNoId ? kNoId : static_cast<ContextId>(place_of[parent]));
    crown.inclusive.push_back(inclusive[node]);
    place_of[node] = crown.node.size();
    crown.node.push_back(node);
  }
  return crown;
}

// Takes the costliest node next to those taken already, so that they stay one tree.
std::vector<bool> choose_nodes(const std::vector<std::uint64_t>& inclusive, Grouping& children,
                               std::uint64_t most_rows) {
  std::vector<bool> chosen(inclusive.size(), most_rows >= inclusive.size());
  if (most_rows >= inclusive.size()) return chosen;
  // With its id inverted, so that the first of equals comes first.
  std::priority_queue<std::pair<std::uint64_t, ContextId>> next;
  ContextId node = kNoId;
  for (std::uint64_t count = 0; count < most_rows; ++count) {
    for (const ContextId child : children[node]) next.emplace(inclusive[child], ~child);
    node = ~next.top().second;
    next.pop();
    chosen[node] = true;
  }
  return chosen;
}

}  // namespace

std::uint64_t least_cost_for(double percent, std::uint64_t total) {
  return static_cast<std::uint64_t>(std::ceil(static_cast<long double>(total) * percent / 100));
}

std::vector<std::pair<std::uint32_t, std::uint32_t>> costliest_first(
    Grouping& children, const std::vector<std::uint64_t>& costs, const std::vector<bool>& chosen) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> order;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pending;
  const auto push_children = [&](std::uint32_t parent, std::uint32_t depth) {
    const std::span<std::uint32_t> siblings = children[parent];
    std::sort(siblings.begin(), siblings.end(), [&](std::uint32_t left, std::uint32_t right) {
      return std::tie(costs[left], right) < std::tie(costs[right], left);
    });
    for (const std::uint32_t child : siblings) {
      if (chosen[child]) pending.emplace_back(child, depth);
    }
  };
  for (push_children(kNoId, 0); !pending.empty();) {
    const auto [node, depth] = order.emplace_back(pending.back());
    pending.pop_back();
    push_children(node, depth + 1);
  }
  return order;
}

Selection select_costliest(std::vector<CostRow> rows, Order order, RowLimits limits) {
  const auto rank = [order](const CostRow& row) {
    return std::tuple(cost_in(row, order), cost_in(row, Order::kInclusive), row.calls.value_or(0));
  };
  for (std::uint32_t index = 0; index < rows.size(); ++index) rows[index].index = index;
  std::erase_if(rows, [&](const CostRow& row) { return rank(row) == std::tuple(0U, 0U, 0U); });
  const auto comes_first = [&](const CostRow& left, const CostRow& right) {
    return std::pair(rank(left), right.index) > std::pair(rank(right), left.index);
  };
  const auto shown_end = rows.begin() + std::ptrdiff_t(std::min(limits.most_rows, rows.size()));
  std::nth_element(rows.begin(), shown_end, rows.end(), comes_first);
  std::sort(rows.begin(), shown_end, comes_first);
  Selection selection;
  if (!rows.empty() && rows.front().self) selection.self_left_out = 0;
  selection.rows = std::move(rows);
  while (!selection.rows.empty() && (selection.rows.size() > limits.most_rows ||
                                     cost_in(selection.rows.back(), order) < limits.least_cost)) {
    selection.leave_out_last();
  }
  return selection;
}

Selection select_tree(const Profile& profile, EventId event, const std::vector<FunctionId>& roots,
                      RowLimits limits) {
  return select_tree(profile, merge_stacks(profile, event, one_group_per_function(profile), roots),
                     limits);
}

Selection select_tree(const Profile& profile, const MergedTree& tree, RowLimits limits) {
  const Crown crown = crown_of(tree, limits);
  Grouping children(crown.parent, crown.parent.size());
  const std::vector<bool> chosen = choose_nodes(crown.inclusive, children, limits.most_rows);

  const bool has_counts = has_call_counts(profile);
  const std::uint64_t total = std::accumulate(tree.self.begin(), tree.self.end(), std::uint64_t{0});
  Selection selection{.rows = {}, .self_left_out = total};
  const auto order = costliest_first(children, crown.inclusive, chosen);
  selection.rows.reserve(order.size());
  for (const auto& [place, depth] : order) {
    const ContextId node = crown.node[place];
    selection.rows.push_back({.function = tree.group[node],
                              .object = profile.functions[tree.group[node]].object,
                              .depth = depth,
                              .self = tree.self[node],
                              .inclusive = crown.inclusive[place]});
    if (has_counts) selection.rows.back().calls = tree.calls[node];
    *selection.self_left_out -= tree.self[node];
  }
  selection.rows_left_out = tree.parent.size() - selection.rows.size();
  return selection;
}

}  // namespace callscope
