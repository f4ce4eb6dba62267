#pragma once

#include "profile/profile.h"

namespace callscope {

// Makes each inlined function one of its own, called by those that it was inlined into. Its copies
// in one object are summed. Stacks know only physical functions, so they are dropped.
void separate_inlined_functions(Profile& profile);

}  // namespace callscope
