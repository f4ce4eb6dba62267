#pragma once

#include <optional>

#include "analysis/cost_row.h"

namespace callscope {

// How much of a sampled event one sample stands for, and 0 for any other event.
double cost_per_sample(const Profile& profile, EventId event);

// Nothing unless the event is a time.
std::optional<double> nanoseconds_per_unit(const Event& event);

// An exact count of instructions beside a sampled time, as after merging two such profiles.
struct TimingEvents {
  EventId instructions;
  EventId time;
};
std::optional<TimingEvents> find_timing_events(const Profile& profile);

}  // namespace callscope
