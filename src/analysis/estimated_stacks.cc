// The paths through a call graph are too many to list, so the tree grows from its costliest
// candidates until the rest are too small to matter and every function has a place.
#include "analysis/estimated_stacks.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

#include "analysis/apportion.h"
#include "analysis/call_graph.h"
#include "analysis/grouping.h"
#include "analysis/totals.h"

namespace callscope {
namespace {

class StackEstimator {
 public:
  StackEstimator(const Profile& profile, Thread& thread, std::span<const std::uint64_t> totals)
      : graph_(profile, {&thread}),
        tree_(thread.contexts),
        totals_(totals),
        shares_(totals.size()),
        is_placed_(graph_.function.size()) {
    for (EventId event = 0; event < totals.size(); ++event) {
      costs_.push_back(graph_.costs_of(event));
    }
  }

  void run() {
    std::vector<bool> is_called(graph_.function.size());
    for (const std::uint32_t callee : graph_.callee) is_called[callee] = true;
    for (std::uint32_t node = 0; node < is_called.size(); ++node) {
      offer({.node = node}, !is_called[node]);
    }
    grow();
    for (std::uint32_t node = 0; node < is_called.size(); ++node) {
      if (!is_placed_[node]) add({.node = node});
      grow();
    }
    for (EventId event = 0; event < costs_.size(); ++event) {
      tree_.costs[event] = apportion(costs_[event].self, node_of_context_, fitted_weights(event));
    }
  }

 private:
  static constexpr double kLeastWeight = 1e-5;
  static constexpr std::size_t kMostOptionalContexts = 1'000'000;

  struct Candidate {
    double weight = 0;  // Its largest share of any event's total.
    ContextId parent = kNoId;
    std::uint32_t edge = kNoId;
    std::uint32_t node = 0;

    bool operator<(const Candidate& other) const { return weight < other.weight; }
  };

  [[nodiscard]] double cost_of(const Candidate& candidate, EventId event) const {
    const CallGraph::Costs& costs = costs_[event];
    if (candidate.parent != kNoId) {
      return shares_[event][candidate.parent] * static_cast<double>(costs.edge[candidate.edge]);
    }
    const std::uint64_t inclusive = costs.inclusive[candidate.node];
    return static_cast<double>(inclusive - std::min(inclusive, costs.called[candidate.node]));
  }

  void offer(Candidate candidate, bool may_be_small) {
    for (EventId event = 0; event < totals_.size(); ++event) {
      if (totals_[event] == 0) continue;
      candidate.weight = std::max(candidate.weight,
                                  cost_of(candidate, event) / static_cast<double>(totals_[event]));
    }
    if (may_be_small || candidate.weight >= kLeastWeight) candidates_.push(candidate);
  }

  [[nodiscard]] bool is_on_own_stack(const Candidate& candidate) const {
    for (ContextId outer = candidate.parent;
         outer != kNoId && graph_.cycle[node_of_context_[outer]] == graph_.cycle[candidate.node];
         outer = tree_.parent[outer]) {
      if (node_of_context_[outer] == candidate.node) return true;
    }
    return false;
  }

  void grow() {
    while (!candidates_.empty()) {
      const Candidate next = candidates_.top();
      candidates_.pop();
      const bool matters =
          next.weight >= kLeastWeight && tree_.parent.size() < kMostOptionalContexts;
      if (!is_placed_[next.node] || (matters && !is_on_own_stack(next))) add(next);
    }
  }

  void add(const Candidate& candidate) {
    const auto context = static_cast<ContextId>(tree_.parent.size());
    for (EventId event = 0; event < totals_.size(); ++event) {
      const auto whole = static_cast<double>(costs_[event].inclusive[candidate.node]);
      shares_[event].push_back(std::min(cost_of(candidate, event) / std::max(whole, 1.0), 1.0));
    }
    tree_.parent.push_back(candidate.parent);
    tree_.function.push_back(graph_.function[candidate.node]);
    tree_.calls.push_back(candidate.parent == kNoId
                              ? 0
                              : static_cast<std::uint64_t>(std::round(
                                    shares_[0][candidate.parent] *
                                    static_cast<long double>(graph_.count[candidate.edge]))));
    node_of_context_.push_back(candidate.node);
    edge_of_context_.push_back(candidate.edge);
    const bool is_first = !is_placed_[candidate.node];
    is_placed_[candidate.node] = true;
    for (const std::uint32_t edge : edges_from_[candidate.node]) {
      const std::uint32_t callee = graph_.callee[edge];
      offer({.parent = context, .edge = edge, .node = callee}, is_first && !is_placed_[callee]);
    }
  }

  // What stacks with a function twice would have had goes to that function's other stacks, which
  // may start elsewhere. Two things are known exactly: self costs, and the costs of calls between
  // cycles. Scaling for each in turn brings the estimate near to both.
  [[nodiscard]] std::vector<double> fitted_weights(EventId event) const {
    constexpr int kRounds = 12;
    std::vector<std::uint32_t> cycles;
    for (const std::uint32_t node : node_of_context_) cycles.push_back(graph_.cycle[node]);
    Grouping contexts_in(cycles, graph_.function.size());
    std::vector<double> weights = shares_[event];
    for (int round = 0; round < kRounds; ++round) {
      scale_to_self_costs(event, weights);
      scale_to_calls(event, contexts_in, weights);
    }
    return weights;
  }

  static double ratio(std::uint64_t wanted, double sum) {
    return sum > std::numeric_limits<float>::min() ? static_cast<double>(wanted) / sum : 1;
  }

  void scale_to_self_costs(EventId event, std::vector<double>& weights) const {
    std::vector<double> sums(graph_.function.size());
    for (ContextId id = 0; id < weights.size(); ++id) sums[node_of_context_[id]] += weights[id];
    for (ContextId id = 0; id < weights.size(); ++id) {
      weights[id] *= ratio(costs_[event].self[node_of_context_[id]], sums[node_of_context_[id]]);
    }
  }

  void scale_to_calls(EventId event, Grouping& contexts_in, std::vector<double>& weights) const {
    std::vector<double> below = weights;
    for (std::size_t id = below.size(); id-- > 0;) {
      if (tree_.parent[id] != kNoId) below[tree_.parent[id]] += below[id];
    }
    std::vector<double> factors(weights.size(), 1);
    std::vector<double> sums(graph_.caller.size());
    // From callers to callees, so that a parent's factor is settled before it is used.
    for (auto cycle = static_cast<std::uint32_t>(graph_.function.size()); cycle-- > 0;) {
      for (const ContextId id : contexts_in[cycle]) {
        if (tree_.parent[id] == kNoId) continue;
        sums[edge_of_context_[id]] += factors[tree_.parent[id]] * below[id];
      }
      for (const ContextId id : contexts_in[cycle]) {
        const std::uint32_t edge = edge_of_context_[id];
        if (edge == kNoId) continue;
        const bool is_exact = graph_.cycle[graph_.caller[edge]] != cycle;
        // Edges that contradict the self costs must not make a weight 0 or endless.
        factors[id] = std::clamp(factors[tree_.parent[id]] *
                                     (is_exact ? ratio(costs_[event].edge[edge], sums[edge]) : 1),
                                 0.1, 10.0);
        weights[id] *= factors[id];
      }
    }
  }

  const CallGraph graph_;
  Grouping edges_from_{graph_.caller, graph_.function.size()};
  ContextTree& tree_;
  std::span<const std::uint64_t> totals_;
  std::vector<CallGraph::Costs> costs_;
  // By event and context: how much of all that its function does happens there.
  std::vector<std::vector<double>> shares_;
  std::vector<std::uint32_t> node_of_context_;
  std::vector<std::uint32_t> edge_of_context_;
  std::vector<bool> is_placed_;
  std::priority_queue<Candidate> candidates_;
};

}  // namespace

void estimate_missing_stacks(Profile& profile) {
  if (has_stacks(profile)) return;
  std::vector<std::uint64_t> totals;
  for (EventId event = 0; event < profile.events.size(); ++event) {
    totals.push_back(total_cost(profile, event));
  }
  for (Thread& thread : profile.threads) {
    if (!has_stacks(thread)) StackEstimator(profile, thread, totals).run();
  }
  profile.caveats.emplace_back(
      has_calls(profile)
          ? "Stacks are estimated from calls between pairs of functions. Some may never have run."
          : "The profile holds no calls, so each stack is one function.");
}

}  // namespace callscope
