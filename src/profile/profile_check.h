#pragma once

#include "profile/profile.h"

namespace callscope {

// Throws Error, with the broken rule as a clause such as "a context comes before its parent",
// unless ids are in range, parents come first and totals agree and fit in 64 bits. Analyses rely
// on all of that without looking again. The columns of each table must be of one length already.
void check_profile(const Profile& profile);

}  // namespace callscope
