#pragma once

#include "profile/profile.h"

namespace callscope {

// Gives stacks to each thread that has only call edges, with a caveat that says so. A function's
// cost is shared among its callers' stacks as if it behaved alike for all of them. Self costs stay
// exact by function, but a stack may appear that never ran.
void estimate_missing_stacks(Profile& profile);

}  // namespace callscope
