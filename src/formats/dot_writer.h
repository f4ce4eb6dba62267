#pragma once

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// The call graph of the first event for Graphviz. It has the functions whose inclusive cost is at
// least `least_percent` of the total, and the calls between them with a fifth of that.
void write_dot(const Profile& profile, double least_percent, OutputFile& output);

}  // namespace callscope
