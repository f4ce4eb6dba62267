#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// Each node's cost plus that of all below it. Parents must come before their children.
std::vector<std::uint64_t> subtree_costs(std::span<const ContextId> parent,
                                         std::vector<std::uint64_t> self);

// For each group of functions, the cost while any of its members is on the stack, counted once.
std::vector<std::uint64_t> inclusive_by_group(const Profile& profile, EventId event,
                                              std::span<const std::uint32_t> group_of_function,
                                              std::size_t group_count);

std::vector<std::uint64_t> inclusive_by_function(const Profile& profile, EventId event);

// The grouping that leaves every function alone.
std::vector<std::uint32_t> one_group_per_function(const Profile& profile);

}  // namespace callscope
