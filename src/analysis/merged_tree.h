#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// The stacks of all threads as one tree, for one event. Parents come before their children.
// Where nothing had to be merged, the columns are the profile's own, which must outlive them.
struct MergedTree {
  std::span<const ContextId> parent;
  std::span<const std::uint32_t> group;
  std::span<const std::uint64_t> calls;
  std::span<const std::uint64_t> self;
  std::unique_ptr<const ContextTree> storage = nullptr;
};

// Stacks become one if their frames are in the same groups. With `roots`, each stack starts at its
// outermost frame among those functions, and a stack without one is left out.
// Throws Error if the profile has no stacks.
MergedTree merge_stacks(const Profile& profile, EventId event,
                        std::span<const std::uint32_t> group_of_function,
                        std::span<const FunctionId> roots = {});

}  // namespace callscope
