// Events that are computed from others, such as estimated cycles and miss rates.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/cost_row.h"

namespace callscope {

// Adds the event `name`, whose `formula` is like "Ir + 10 * Bcm". Throws Error if it cannot.
EventId add_sum_event(Profile& profile, const std::string& name, std::string_view formula);

// The event that a user means by `text`, added to the profile if it is derived: one of its own
// events, a well-known sum such as "CEst", or a formula. Empty means the first. Throws Error.
EventId resolve_event(Profile& profile, std::string_view text);

struct EventChoice {
  EventId event = 0;
  std::optional<EventId> per = {};  // For a rate, what `event` is divided by.
};

// As resolve_event(), but it also takes rates such as "D1mr / Dr" and "D1-miss-rate".
EventChoice resolve_event_or_rate(Profile& profile, std::string_view text);

}  // namespace callscope
