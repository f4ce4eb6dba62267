// The whole tree has a row for each frame of each stack, so it is never built. The costliest
// branch is split by caller, until there are enough rows.
#include "analysis/bottom_up.h"

#include <algorithm>
#include <memory>
#include <queue>
#include <tuple>
#include <utility>

#include "analysis/inclusive.h"
#include "analysis/totals.h"

namespace callscope {
namespace {

// One stack, followed outwards as far as its branch.
struct StackShare {
  ContextId caller;  // The next frame, or none.
  ContextId innermost;
  std::uint64_t cost;
};

struct CallerBranch {
  std::uint64_t cost;
  std::uint64_t number;  // Keeps equal ones in order.
  std::uint32_t parent_row;
  FunctionId function;
  std::uint32_t begin;  // Its shares. Splitting only reorders them.
  std::uint32_t end;

  bool operator<(const CallerBranch& other) const {
    return std::tie(cost, other.number) < std::tie(other.cost, number);
  }
};

class BranchSplitter {
 public:
  // The stacks start at the nodes for which `is_start` holds.
  template <typename IsStart>
  BranchSplitter(const MergedTree& tree, std::size_t function_count,
                 std::span<const std::uint64_t> costs, IsStart is_start)
      : tree_(tree),
        shares_(std::make_unique_for_overwrite<StackShare[]>(costs.size())),
        tallies_(function_count) {
    share_count_ = split(0, kNoId, [&](auto visit) {
      for (ContextId node = 0; node < costs.size(); ++node) {
        if (is_start(node)) visit(tree.group[node], {tree.parent[node], node, costs[node]});
      }
    });
  }

  // Each comes after its parent.
  std::vector<CallerBranch> take_costliest(RowLimits limits) {
    std::vector<CallerBranch> rows;
    while (!open_.empty() && rows.size() < limits.most_rows &&
           open_.top().cost >= limits.least_cost) {
      rows.push_back(open_.top());
      open_.pop();
      split_by_caller(rows.back(), static_cast<std::uint32_t>(rows.size() - 1));
    }
    return rows;
  }

  [[nodiscard]] std::size_t branches_left() const { return open_.size(); }

  // For each branch, the calls of its stacks' innermost frames. Nothing can be split afterwards.
  std::vector<std::uint64_t> count_calls(const std::vector<CallerBranch>& branches) {
    std::uint64_t sum = 0;
    for (StackShare& share : std::span(shares_.get(), share_count_)) {
      share.cost = sum += tree_.calls[share.innermost];
    }
    const auto before = [&](std::uint32_t place) {
      return place == 0 ? 0 : shares_[place - 1].cost;
    };
    std::vector<std::uint64_t> calls;
    for (const CallerBranch& each : branches)
      calls.push_back(before(each.end) - before(each.begin));
    return calls;
  }

 private:
  static constexpr std::uint32_t kReadAhead = 48;

  struct Tally {
    std::uint64_t cost = 0;
    std::uint32_t shares = 0;  // How many, and later where the next goes.
  };

  struct Step {
    FunctionId function;
    StackShare share;
  };

  // A counting sort, of the shares that for_each() visits, to the places from `begin` on. Returns
  // where they end.
  template <typename ForEach>
  std::uint32_t split(std::uint32_t begin, std::uint32_t parent_row, ForEach for_each) {
    for_each([&](FunctionId function, const StackShare& share) {
      Tally& tally = tallies_[function];
      if (tally.shares++ == 0) seen_.push_back(function);
      tally.cost += share.cost;
    });
    for (const FunctionId function : seen_) {
      Tally& tally = tallies_[function];
      const std::uint32_t end = begin + tally.shares;
      open_.push({tally.cost, branch_count_++, parent_row, function, begin, end});
      tally.shares = std::exchange(begin, end);
    }
    for_each([&](FunctionId function, const StackShare& share) {
      shares_[tallies_[function].shares++] = share;
    });
    for (const FunctionId function : seen_) tallies_[function] = {};
    seen_.clear();
    return begin;
  }

  void split_by_caller(const CallerBranch& branch, std::uint32_t row) {
    steps_.resize(std::max<std::size_t>(steps_.size(), branch.end - branch.begin));
    std::uint32_t ended = branch.begin;
    Step* step = steps_.data();
    // A loop of its own, so that many of these reads from far apart are under way at once.
    for (std::uint32_t place = branch.begin; place < branch.end; ++place) {
      const ContextId soon = shares_[std::min(place + kReadAhead, branch.end - 1)].caller;
      if (soon != kNoId) {
        __builtin_prefetch(&tree_.group[soon]);
        __builtin_prefetch(&tree_.parent[soon]);
      }
      const StackShare share = shares_[place];
      if (share.caller == kNoId) {
        shares_[ended++] = share;
      } else {
        *step++ = {tree_.group[share.caller],
                   {tree_.parent[share.caller], share.innermost, share.cost}};
      }
    }
    split(ended, row, [&](auto visit) {
      for (const Step& each : std::span(steps_.data(), step)) visit(each.function, each.share);
    });
  }

  const MergedTree& tree_;
  std::unique_ptr<StackShare[]> shares_;
  std::uint32_t share_count_ = 0;
  std::priority_queue<CallerBranch> open_;
  std::uint64_t branch_count_ = 0;
  std::vector<Tally> tallies_;  // By function.
  std::vector<FunctionId> seen_;
  std::vector<Step> steps_;
};

Selection rows_of_branches(const Profile& profile, BranchSplitter splitter, RowLimits limits,
                           Order kind_of_cost, bool counts_calls) {
  const std::vector<CallerBranch> branches = splitter.take_costliest(limits);
  std::vector<std::uint32_t> parents;
  std::vector<std::uint64_t> costs;
  for (const CallerBranch& branch : branches) {
    parents.push_back(branch.parent_row);
    costs.push_back(branch.cost);
  }
  std::vector<std::uint64_t> calls;
  if (counts_calls) calls = splitter.count_calls(branches);

  Selection selection{.rows = {}, .rows_left_out = splitter.branches_left()};
  Grouping children(parents, parents.size());
  for (const auto& [node, depth] :
       costliest_first(children, costs, std::vector<bool>(costs.size(), true))) {
    const FunctionId function = branches[node].function;
    CostRow& row = selection.rows.emplace_back(CostRow{
        .function = function, .object = profile.functions[function].object, .depth = depth});
    (kind_of_cost == Order::kSelf ? row.self : row.inclusive) = costs[node];
    if (counts_calls) row.calls = calls[node];
  }
  return selection;
}

Selection split_self_costs(const Profile& profile, const MergedTree& tree, RowLimits limits,
                           bool counts_calls) {
  const auto matters = [&](ContextId node) { return counts_calls || tree.self[node] != 0; };
  return rows_of_branches(profile, {tree, profile.functions.size(), tree.self, matters}, limits,
                          Order::kSelf, counts_calls);
}

}  // namespace

Selection select_bottom_up(const Profile& profile, EventId event,
                           const std::vector<FunctionId>& leaves, RowLimits limits) {
  const MergedTree tree = merge_stacks(profile, event, one_group_per_function(profile));
  if (leaves.empty()) return split_self_costs(profile, tree, limits, false);
  std::vector<bool> is_leaf(profile.functions.size());
  for (const FunctionId leaf : leaves) is_leaf[leaf] = true;
  const std::vector<std::uint64_t> costs = subtree_costs(tree.parent, tree.self);
  std::vector<bool> is_below_leaf(costs.size());
  for (ContextId node = 0; node < costs.size(); ++node) {
    const ContextId parent = tree.parent[node];
    is_below_leaf[node] = parent != kNoId && (is_below_leaf[parent] || is_leaf[tree.group[parent]]);
  }
  const auto is_outermost = [&](ContextId node) {
    return is_leaf[tree.group[node]] && !is_below_leaf[node] && costs[node] != 0;
  };
  return rows_of_branches(profile, {tree, profile.functions.size(), costs, is_outermost}, limits,
                          Order::kInclusive, false);
}

Selection select_bottom_up(const Profile& profile, const MergedTree& tree, RowLimits limits) {
  return split_self_costs(profile, tree, limits, has_call_counts(profile));
}

}  // namespace callscope
