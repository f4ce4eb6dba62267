#pragma once

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// Self costs by file, function and line, summed over all processes and threads, with every event.
void write_cachegrind(const Profile& profile, OutputFile& output);

}  // namespace callscope
