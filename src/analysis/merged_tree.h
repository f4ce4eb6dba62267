#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// The stacks of all threads as one tree, for one event. Parents come before their children.
struct MergedTree {
  std::vector<ContextId> parent;
  std::vector<std::uint32_t> group;
  std::vector<std::uint64_t> calls;
  std::vector<std::uint64_t> self;
};

// Stacks become one if their frames are in the same groups. With `roots`, each stack starts at its
// outermost frame among those functions, and a stack without one is left out.
// Throws Error if the profile has no stacks.
MergedTree merge_stacks(const Profile& profile, EventId event,
                        std::span<const std::uint32_t> group_of_function,
                        std::span<const FunctionId> roots = {});

}  // namespace callscope
