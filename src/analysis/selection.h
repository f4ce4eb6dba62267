// Choosing the rows that matter, and keeping account of the rest.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "analysis/cost_row.h"
#include "analysis/grouping.h"
#include "analysis/merged_tree.h"

namespace callscope {

struct RowLimits {
  std::uint64_t most_rows = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t least_cost = 0;
};

struct Selection {
  std::vector<CostRow> rows;
  std::uint64_t rows_left_out = 0;
  std::optional<std::uint64_t> self_left_out = {};  // If the rows have self costs.

  void leave_out_last() {
    ++rows_left_out;
    if (self_left_out) *self_left_out += *rows.back().self;
    rows.pop_back();
  }
};

enum class Order { kSelf, kInclusive };

// The self cost stands in for an inclusive one that a row lacks.
inline std::uint64_t cost_in(const CostRow& row, Order order) {
  const std::uint64_t self = row.self.value_or(0);
  return order == Order::kSelf ? self : row.inclusive.value_or(self);
}

// The smallest cost that is at least `percent` of `total`.
std::uint64_t least_cost_for(double percent, std::uint64_t total);

// The chosen nodes of a tree with their depths: depth first, and the costliest child first.
std::vector<std::pair<std::uint32_t, std::uint32_t>> costliest_first(
    Grouping& children, const std::vector<std::uint64_t>& costs, const std::vector<bool>& chosen);

// The costliest rows first, and equal ones in their given order. Rows whose figures are all zero
// never ran: they are dropped, and do not count as left out.
Selection select_costliest(std::vector<CostRow> rows, Order order, RowLimits limits);

// The costliest stacks of all threads, depth first, with the costliest callee first.
// With `roots`, only what ran below those functions.
Selection select_tree(const Profile& profile, EventId event, const std::vector<FunctionId>& roots,
                      RowLimits limits);
// The same of a tree whose groups are the profile's functions.
Selection select_tree(const Profile& profile, const MergedTree& tree, RowLimits limits);

}  // namespace callscope
