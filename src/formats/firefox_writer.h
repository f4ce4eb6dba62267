#pragma once

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// The Firefox Profiler's processed format, with one weighted sample for each stack of the first
// event. Every thread must have stacks. The order of the samples means nothing.
void write_firefox(const Profile& profile, OutputFile& output);

}  // namespace callscope
