#include "count/killed_threads.h"

#include <algorithm>

namespace callscope::count {

void reconcile(ThreadRecord& record, const LocationCosts& self, const Profile& profile,
               LogNames& names) {
  // Only returns have happened since the last call, so the thread was on that call's path.
  std::vector<shared::NodeId> path;
  for (shared::NodeId node = record.last_context; node >= shared::kFirstRealNode;
       node = names.log.link_of(node)) {
    path.push_back(node);
  }
  record.add_idle_nodes(path);
  const auto group_of = [&](FunctionId function) {
    return names.names.is_generated(function) ? kNoId : function;
  };
  const auto position_of = [&](shared::NodeId node) {
    return std::ranges::lower_bound(record.nodes, node) - record.nodes.begin();
  };

  for (std::size_t event = 0; event < record.costs.size(); ++event) {
    std::vector<std::uint64_t>& costs = record.costs[event];
    absl::flat_hash_map<FunctionId, std::int64_t> missing;
    const auto missing_at = [&](std::size_t at) -> std::int64_t& {
      return missing[group_of(names.callee_of(record.nodes[at]))];
    };
    const auto settle = [&](std::size_t at, std::int64_t& difference) {
      const std::int64_t change = std::max(difference, -static_cast<std::int64_t>(costs[at]));
      costs[at] += change;
      difference -= change;
    };
    for (std::size_t row = 0; row < self.location.size(); ++row) {
      missing[group_of(profile.locations[self.location[row]].function)] +=
          static_cast<std::int64_t>(self.costs[event][row]);
    }
    for (std::size_t at = 0; at < costs.size(); ++at) {
      missing_at(at) -= static_cast<std::int64_t>(costs[at]);
    }
    for (const shared::NodeId node : path) settle(position_of(node), missing_at(position_of(node)));
    for (std::size_t at = 0; at < costs.size(); ++at) {
      if (names.log.node(record.nodes[at]).is_folded == 0) settle(at, missing_at(at));
    }
    for (auto& [function, difference] : missing) {
      if (difference > 0 && !path.empty()) settle(position_of(path.front()), difference);
    }
  }
}

}  // namespace callscope::count
