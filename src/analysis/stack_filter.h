#pragma once

#include <optional>
#include <vector>

#include "profile/profile.h"

namespace callscope {

// Keeps the stacks that pass through one of `focus`, if that is given, and through none of
// `ignored`. Every thread must have stacks. Costs by function and between functions stay exact.
// Within a function, they are shared among its lines as they were before, and jumps are dropped.
void filter_stacks(Profile& profile, const std::optional<std::vector<FunctionId>>& focus,
                   const std::vector<FunctionId>& ignored);

// Replaces the frames beyond each stack's first guess with one that says it is incomplete. Costs
// between functions are shared among call sites as they were before.
void drop_guessed_frames(Profile& profile);

}  // namespace callscope
