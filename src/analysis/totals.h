#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/cost_row.h"

namespace callscope {

// The event of that name, or the first one for an empty name. Throws Error if there is none.
EventId find_event(const Profile& profile, std::string_view name);

// Drops the other events with their costs.
void keep_only_event(Profile& profile, EventId event);

std::uint64_t total_cost(const Thread& thread, EventId event);
std::uint64_t total_cost(const Profile& profile, EventId event);

// False if some thread has costs but no calling contexts.
bool has_stacks(const Profile& profile);
// Throws Error unless it has.
void require_stacks(const Profile& profile);

}  // namespace callscope
