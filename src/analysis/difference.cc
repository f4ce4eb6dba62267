#include "analysis/difference.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/call_graph.h"
#include "analysis/flat_costs.h"
#include "analysis/inclusive.h"
#include "analysis/sampling.h"
#include "analysis/totals.h"

namespace callscope {
namespace {

// The figures of both sides, for chains of functions that are kept as a tree.
class JoinedFigures {
 public:
  struct Row {
    std::uint32_t parent;
    FunctionId function;
    std::array<std::uint64_t, 2> costs = {};
    std::array<std::uint64_t, 2> calls = {};
  };

  std::uint32_t add(std::size_t side, std::uint32_t parent, FunctionId function, std::uint64_t cost,
                    std::uint64_t calls) {
    const auto [entry, is_new] = ids_.try_emplace(pair_key(parent, function), rows.size());
    if (is_new) rows.push_back({parent, function});
    rows[entry->second].costs[side] += cost;
    rows[entry->second].calls[side] += calls;
    return entry->second;
  }

  void add_functions(std::size_t side, ComparedSide compared, Order order) {
    for (const CostRow& row : costs_by_function(compared.profile, compared.event)) {
      add(side, kNoId, row.function, cost_in(row, order), row.calls.value_or(0));
    }
  }

  void add_calls(std::size_t side, ComparedSide compared) {
    const CallGraph graph(compared.profile);
    const std::vector<std::uint64_t> costs = graph.costs_of(compared.event).edge;
    for (std::size_t edge = 0; edge < costs.size(); ++edge) {
      const std::uint32_t caller = add(side, kNoId, graph.function[graph.caller[edge]], 0, 0);
      add(side, caller, graph.function[graph.callee[edge]], costs[edge], graph.count[edge]);
    }
  }

  void add_stacks(std::size_t side, ComparedSide compared, Order order) {
    for (const Thread& thread : compared.profile.threads) {
      const ContextTree& tree = thread.contexts;
      std::vector<std::uint64_t> costs = tree.costs[compared.event];
      if (order == Order::kInclusive) costs = subtree_costs(tree.parent, std::move(costs));
      ids_.reserve(costs.size());
      std::vector<std::uint32_t> joined(costs.size());
      for (std::size_t node = 0; node < costs.size(); ++node) {
        const std::uint32_t parent = tree.parent[node] == kNoId ? kNoId : joined[tree.parent[node]];
        joined[node] = add(side, parent, tree.function[node], costs[node], tree.calls[node]);
      }
    }
  }

  [[nodiscard]] std::vector<FunctionId> chain_of(std::uint32_t row) const {
    std::vector<FunctionId> chain;
    for (; row != kNoId; row = rows[row].parent) chain.push_back(rows[row].function);
    std::reverse(chain.begin(), chain.end());
    return chain;
  }

  std::vector<Row> rows;

 private:
  absl::flat_hash_map<std::uint64_t, std::uint32_t> ids_;
};

}  // namespace

std::string explain(const Change& change) {
  const auto [old_cost, old_calls] = change.before;
  const auto [new_cost, new_calls] = change.after;
  if (!old_calls || !new_calls) return "";
  if (old_cost == 0 && old_calls == 0) return "new";
  if (new_cost == 0 && new_calls == 0) return "gone";
  if (old_calls == 0 || new_calls == 0) return "";
  // The two parts add up to the change. One that is dwarfed by the other is not worth a word.
  const long double at_old_price = static_cast<long double>(old_cost) * *new_calls / *old_calls;
  const long double by_calls = std::abs(at_old_price - old_cost);
  const long double by_price = std::abs(new_cost - at_old_price);
  constexpr long double kDwarfed = 0.1L;
  std::string words;
  if (new_calls != old_calls && by_calls >= kDwarfed * by_price) {
    words = new_calls > old_calls ? "more calls" : "fewer calls";
  }
  if (by_price > kDwarfed * by_calls) {
    if (!words.empty()) words += ", ";
    words += new_cost > at_old_price ? "dearer per call" : "cheaper per call";
  }
  return words;
}

NoiseModel::NoiseModel(ComparedSide before, ComparedSide after, double drift_percent)
    : cost_per_sample_before_(cost_per_sample(before.profile, before.event)),
      cost_per_sample_after_(cost_per_sample(after.profile, after.event)),
      drift_(drift_percent / 100) {}

// A count of samples has a variance equal to its mean. With N comparisons, the chance that any of
// them strays by more than sqrt(2 ln(100 N)) standard deviations is below one in a hundred.
bool NoiseModel::explains(const Change& change, std::size_t comparisons) const {
  const double periods = cost_per_sample_before_ + cost_per_sample_after_;
  if (periods == 0) return false;
  const auto before = static_cast<double>(change.before.cost);
  const auto after = static_cast<double>(change.after.cost);
  const double variance = (before + after) / 2 * periods;
  const double deviations = std::sqrt(2 * std::log(100 * static_cast<double>(comparisons)));
  return static_cast<double>(change.size()) <=
         deviations * std::sqrt(variance) + drift_ * std::min(before, after);
}

Changes find_changes(ComparedSide before, ComparedSide after, DifferenceSubject subject,
                     Order order, const NoiseModel& noise, RowLimits limits) {
  JoinedFigures joined;
  for (const std::size_t side : {0, 1}) {
    const ComparedSide compared = side == 0 ? before : after;
    if (subject == DifferenceSubject::kFunction) joined.add_functions(side, compared, order);
    if (subject == DifferenceSubject::kCall) joined.add_calls(side, compared);
    if (subject == DifferenceSubject::kStack) joined.add_stacks(side, compared, order);
  }
  const bool has_counts = has_call_counts(before.profile) && has_call_counts(after.profile);
  const auto change_of = [&](std::uint32_t row) {
    const auto figures = [&](std::size_t side) {
      return Figures{joined.rows[row].costs[side],
                     has_counts ? std::optional(joined.rows[row].calls[side]) : std::nullopt};
    };
    return Change{{}, figures(0), figures(1)};
  };

  Changes changes;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> ranked;  // Sorts the largest first.
  for (std::uint32_t row = 0; row < joined.rows.size(); ++row) {
    const Change change = change_of(row);
    if (change.before == change.after) continue;
    if (noise.explains(change, joined.rows.size())) {
      ++changes.rows_within_noise;
    } else if (change.size() < limits.least_cost) {
      ++changes.rows_left_out;
    } else {
      ranked.emplace_back(~change.size(), row);
    }
  }
  const std::size_t shown = std::min(limits.most_rows, ranked.size());
  std::partial_sort(ranked.begin(), ranked.begin() + std::ptrdiff_t(shown), ranked.end());
  changes.rows_left_out += ranked.size() - shown;
  for (const auto& [rank, row] : std::span(ranked).first(shown)) {
    changes.rows.emplace_back(change_of(row)).functions = joined.chain_of(row);
  }
  return changes;
}

}  // namespace callscope
