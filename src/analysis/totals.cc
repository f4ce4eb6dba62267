#include "analysis/totals.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace callscope {

EventId find_event(const Profile& profile, std::string_view name) {
  std::string known;
  for (EventId event = 0; event < profile.events.size(); ++event) {
    if (name.empty() || profile.events[event].name == name) return event;
    if (event > 0) known += ", ";
    known += profile.events[event].name;
  }
  throw Error("it has no event '{}'. Choose from: {}.", name, known);
}

void keep_only_event(Profile& profile, EventId event) {
  const auto keep = [event](auto& by_event) {
    std::swap(by_event.front(), by_event[event]);
    by_event.resize(1);
  };
  keep(profile.events);
  for (Thread& thread : profile.threads) {
    keep(thread.self.costs);
    keep(thread.contexts.costs);
    keep(thread.calls.costs);
  }
}

std::uint64_t total_cost(const Thread& thread, EventId event) {
  const std::vector<std::uint64_t>& costs = thread.self.costs[event];
  return std::accumulate(costs.begin(), costs.end(), std::uint64_t{0});
}

std::uint64_t total_cost(const Profile& profile, EventId event) {
  std::uint64_t total = 0;
  for (const Thread& thread : profile.threads) total += total_cost(thread, event);
  return total;
}

bool has_stacks(const Profile& profile) {
  return std::all_of(profile.threads.begin(), profile.threads.end(), [](const Thread& thread) {
    return thread.self.location.empty() || !thread.contexts.parent.empty();
  });
}

void require_stacks(const Profile& profile) {
  if (!has_stacks(profile)) throw Error("it holds no stacks. Record it with 'callscope count'.");
}

}  // namespace callscope
