#pragma once

#include <cstdint>
#include <string_view>

#include "analysis/cost_row.h"

namespace callscope {

std::optional<EventId> event_named(const Profile& profile, std::string_view name);

// Drops the other events with their costs.
void keep_only_event(Profile& profile, EventId event);

std::uint64_t total_cost(const Thread& thread, EventId event);
std::uint64_t total_cost(const Profile& profile, EventId event);

// False if some thread has costs but no calling contexts.
bool has_stacks(const Thread& thread);
bool has_stacks(const Profile& profile);
// Throws Error unless it has.
void require_stacks(const Profile& profile);

// Whether there are call edges at all, and whether any has a count, which samples cannot give.
bool has_calls(const Profile& profile);
bool has_call_counts(const Profile& profile);
// Throws Error if it has neither stacks nor call edges, as a Cachegrind file.
void require_calls(const Profile& profile);

bool has_addresses(const Profile& profile);

// The costliest object that is a file and no shared library.
std::optional<ObjectId> main_program(const Profile& profile);

}  // namespace callscope
