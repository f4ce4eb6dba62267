#pragma once

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// One line, `outer;inner;leaf COST`, for each distinct stack of names with a self cost in the
// first event, summed over threads and sorted by name. Throws Error if the profile has no stacks.
void write_folded(const Profile& profile, OutputFile& output);

}  // namespace callscope
