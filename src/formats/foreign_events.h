// What readers and writers of other tools' formats share about events.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/profile.h"

namespace callscope {

// The event that a file calls `name`. `otherwise` is for a name that is not well known.
Event foreign_event(std::string_view name, Accuracy otherwise);

// The event's name as one printable word.
std::string event_word(const Event& event);

// The total of each event, each after a blank.
std::string event_totals(const Profile& profile);

// A sentence about costs that a reader could not take, since no cost here is below zero.
std::string negative_costs_caveat(const Event& event, std::uint64_t sum);

}  // namespace callscope
