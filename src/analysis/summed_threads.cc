#include "analysis/summed_threads.h"

#include <absl/container/flat_hash_map.h>

namespace callscope {
namespace {

using RowOfPair = absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, std::size_t>;

void add_calls(const CallEdges& calls, RowOfPair& rows, CallEdges& sums) {
  rows.reserve(calls.site.size());
  for (std::size_t edge = 0; edge < calls.site.size(); ++edge) {
    const auto [entry, is_new] =
        rows.try_emplace(std::pair(calls.site[edge], calls.callee[edge]), rows.size());
    if (is_new) {
      sums.site.push_back(calls.site[edge]);
      sums.callee.push_back(calls.callee[edge]);
      sums.count.push_back(0);
      for (auto& costs : sums.costs) costs.push_back(0);
    }
    sums.count[entry->second] += calls.count[edge];
    for (std::size_t event = 0; event < sums.costs.size(); ++event) {
      sums.costs[event][entry->second] += calls.costs[event][edge];
    }
  }
}

void add_jumps(const JumpEdges& jumps, RowOfPair& rows, JumpEdges& sums) {
  rows.reserve(jumps.source.size());
  for (std::size_t edge = 0; edge < jumps.source.size(); ++edge) {
    const auto [entry, is_new] =
        rows.try_emplace(std::pair(jumps.source[edge], jumps.target[edge]), rows.size());
    if (is_new) {
      sums.source.push_back(jumps.source[edge]);
      sums.target.push_back(jumps.target[edge]);
      sums.conditional.push_back(jumps.conditional[edge]);
      sums.taken.push_back(0);
      sums.not_taken.push_back(0);
    }
    sums.taken[entry->second] += jumps.taken[edge];
    sums.not_taken[entry->second] += jumps.not_taken[edge];
  }
}

}  // namespace

CostColumns sum_self_costs(const Profile& profile) {
  CostColumns sums(profile.events.size(), std::vector<std::uint64_t>(profile.locations.size()));
  for (const Thread& thread : profile.threads) {
    for (std::size_t event = 0; event < profile.events.size(); ++event) {
      for (std::size_t row = 0; row < thread.self.location.size(); ++row) {
        sums[event][thread.self.location[row]] += thread.self.costs[event][row];
      }
    }
  }
  return sums;
}

SummedThreads sum_threads(const Profile& profile) {
  SummedThreads sums;
  sums.self = sum_self_costs(profile);
  sums.calls.costs.resize(profile.events.size());
  RowOfPair call_rows;
  RowOfPair jump_rows;
  for (const Thread& thread : profile.threads) {
    add_calls(thread.calls, call_rows, sums.calls);
    add_jumps(thread.jumps, jump_rows, sums.jumps);
  }
  return sums;
}

}  // namespace callscope
