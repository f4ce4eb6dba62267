#include "analysis/call_graph.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

#include "analysis/apportion.h"
#include "analysis/strong_components.h"
#include "analysis/totals.h"
#include "support/error.h"
#include "support/text.h"

namespace callscope {
namespace {

std::vector<const Thread*> all_threads(const Profile& profile) {
  std::vector<const Thread*> threads;
  for (const Thread& thread : profile.threads) threads.push_back(&thread);
  return threads;
}

// Another tool's edges need not agree with its self costs, so their sums have no bound.
void add_saturating(std::uint64_t& sum, std::uint64_t amount) {
  if (__builtin_add_overflow(sum, amount, &sum)) sum = UINT64_MAX;
}

}  // namespace

CallGraph::CallGraph(const Profile& profile) : CallGraph(profile, all_threads(profile)) {}

CallGraph::CallGraph(const Profile& profile, std::vector<const Thread*> threads)
    : threads_(std::move(threads)) {
  absl::flat_hash_map<FunctionId, std::uint32_t> nodes;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> edges;
  const auto node_of = [&](FunctionId id) {
    const auto [entry, is_new] = nodes.try_emplace(id, nodes.size());
    if (is_new) function.push_back(id);
    return entry->second;
  };
  for (const Thread* thread : threads_) {
    for (const LocationId location : thread->self.location) {
      node_of_cost_.push_back(node_of(profile.locations[location].function));
    }
    const CallEdges& calls = thread->calls;
    for (std::size_t row = 0; row < calls.site.size(); ++row) {
      const std::uint32_t from = node_of(profile.locations[calls.site[row]].function);
      const std::uint32_t to = node_of(calls.callee[row]);
      const auto [entry, is_new] = edges.try_emplace(pair_key(from, to), edges.size());
      if (is_new) {
        caller.push_back(from);
        callee.push_back(to);
        count.push_back(0);
      }
      count[entry->second] += calls.count[row];
      edge_of_call.push_back(entry->second);
    }
  }
  cycle = strong_components(function.size(), caller, callee);
  is_recursive_.resize(function.size());
  for (std::size_t edge = 0; edge < caller.size(); ++edge) {
    if (cycle[caller[edge]] == cycle[callee[edge]]) is_recursive_[cycle[caller[edge]]] = true;
  }
}

CallGraph::Costs CallGraph::costs_of(EventId event) const {
  Costs costs;
  costs.self = costs.inclusive = costs.called = costs.cycle =
      std::vector<std::uint64_t>(function.size());
  costs.edge.resize(caller.size());
  auto node = node_of_cost_.begin();
  auto edge = edge_of_call.begin();
  for (const Thread* thread : threads_) {
    for (const std::uint64_t cost : thread->self.costs[event]) costs.self[*node++] += cost;
    for (const std::uint64_t cost : thread->calls.costs[event]) {
      add_saturating(costs.edge[*edge++], cost);
    }
  }
  add_inclusive_costs(costs);
  return costs;
}

// No call that leaves a cycle is recursive, so a cycle's cost is exact. Within one, the edges into
// a function hold its cost, except while it is a thread's outermost function.
void CallGraph::add_inclusive_costs(Costs& costs) const {
  const std::uint64_t total =
      std::accumulate(costs.self.begin(), costs.self.end(), std::uint64_t{0});
  std::vector<std::uint64_t> entering(function.size());  // By cycle.
  std::vector<std::uint64_t> spent = costs.self;
  for (std::size_t node = 0; node < function.size(); ++node) {
    costs.cycle[cycle[node]] += costs.self[node];
  }
  for (std::size_t edge = 0; edge < caller.size(); ++edge) {
    if (caller[edge] == callee[edge]) continue;
    add_saturating(costs.called[callee[edge]], costs.edge[edge]);
    add_saturating(spent[caller[edge]], costs.edge[edge]);
    if (cycle[caller[edge]] == cycle[callee[edge]]) continue;
    add_saturating(costs.cycle[cycle[caller[edge]]], costs.edge[edge]);
    add_saturating(entering[cycle[callee[edge]]], costs.edge[edge]);
  }
  // A member that nothing called at any cost is the outermost. Failing that, the one that spends
  // the most beyond what its callers were charged.
  const auto claim = [&](std::uint32_t node) {
    return std::pair(costs.called[node] == 0 && spent[node] != 0,
                     spent[node] - std::min(spent[node], costs.called[node]));
  };
  std::vector<std::uint32_t> outermost(function.size(), kNoId);  // By cycle.
  for (std::uint32_t node = 0; node < function.size(); ++node) {
    std::uint32_t& best = outermost[cycle[node]];
    if (best == kNoId || claim(node) > claim(best)) best = node;
  }
  for (std::uint32_t node = 0; node < function.size(); ++node) {
    const std::uint32_t own = cycle[node];
    std::uint64_t& whole = costs.cycle[own];
    whole = std::min(std::max(whole, entering[own]), total);
    std::uint64_t inclusive = costs.called[node];
    if (outermost[own] == node) add_saturating(inclusive, whole - std::min(whole, entering[own]));
    costs.inclusive[node] = std::clamp(inclusive, costs.self[node], whole);
  }
}

void limit_costs_in_cycles(Profile& profile) {
  if (!has_calls(profile)) return;
  const CallGraph graph(profile);
  const std::size_t node_count = graph.function.size();
  std::vector<std::uint32_t> inner_callee;  // By call. Those between cycles share a last key.
  std::vector<bool> is_in_cycle(node_count);
  for (const std::uint32_t edge : graph.edge_of_call) {
    const std::uint32_t from = graph.caller[edge];
    const std::uint32_t to = graph.callee[edge];
    const bool is_inner = from != to && graph.cycle[from] == graph.cycle[to];
    if (is_inner) is_in_cycle[to] = true;
    inner_callee.push_back(is_inner ? to : static_cast<std::uint32_t>(node_count));
  }
  const auto members = static_cast<std::uint64_t>(std::ranges::count(is_in_cycle, true));
  if (members == 0) return;
  for (EventId event = 0; event < profile.events.size(); ++event) {
    const CallGraph::Costs costs = graph.costs_of(event);
    std::vector<std::uint64_t> weights;
    for (const Thread& thread : profile.threads) {
      weights.insert(weights.end(), thread.calls.costs[event].begin(),
                     thread.calls.costs[event].end());
    }
    std::vector<std::uint64_t> allowed(node_count + 1);
    for (std::size_t call = 0; call < weights.size(); ++call) {
      add_saturating(allowed[inner_callee[call]], weights[call]);
    }
    for (std::size_t node = 0; node < node_count; ++node) {
      const std::uint64_t excess =
          costs.called[node] - std::min(costs.called[node], costs.cycle[graph.cycle[node]]);
      allowed[node] -= std::min(allowed[node], excess);
    }
    const std::vector<std::uint64_t> limited = apportion(allowed, inner_callee, weights);
    std::size_t call = 0;
    for (Thread& thread : profile.threads) {
      for (std::uint64_t& cost : thread.calls.costs[event]) {
        if (inner_callee[call] != node_count) cost = limited[call];
        ++call;
      }
    }
  }
  profile.caveats.push_back(format_text(
      "The inclusive costs of {} functions that call one another are upper bounds. See --cycles.",
      with_commas(members)));
}

}  // namespace callscope
