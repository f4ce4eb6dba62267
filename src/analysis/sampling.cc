#include "analysis/sampling.h"

#include <algorithm>

#include "analysis/totals.h"

namespace callscope {

double cost_per_sample(const Profile& profile, EventId event) {
  if (profile.events[event].accuracy != Accuracy::kSampled) return 0;
  if (profile.events[event].period != 0) return static_cast<double>(profile.events[event].period);
  if (const std::optional<EventId> samples = event_named(profile, "samples")) {
    return static_cast<double>(total_cost(profile, event)) /
           std::max(static_cast<double>(total_cost(profile, *samples)), 1.0);
  }
  // The smallest cost is at least one sample, so this can only overstate the noise.
  std::uint64_t smallest = UINT64_MAX;
  for (const Thread& thread : profile.threads) {
    for (const std::uint64_t cost : thread.self.costs[event]) {
      if (cost != 0) smallest = std::min(smallest, cost);
    }
  }
  return smallest == UINT64_MAX ? 1 : static_cast<double>(smallest);
}

std::optional<double> nanoseconds_per_unit(const Event& event) {
  if (event.unit == "nanoseconds") return 1;
  if (event.unit == "microseconds") return 1e3;
  if (event.unit == "milliseconds") return 1e6;
  if (event.unit == "seconds") return 1e9;
  return std::nullopt;
}

std::optional<TimingEvents> find_timing_events(const Profile& profile) {
  const std::optional<EventId> instructions = event_named(profile, "Ir");
  for (EventId time = 0; instructions && time < profile.events.size(); ++time) {
    const Event& event = profile.events[time];
    if (event.accuracy == Accuracy::kSampled && nanoseconds_per_unit(event)) {
      return TimingEvents{*instructions, time};
    }
  }
  return std::nullopt;
}

}  // namespace callscope
