#pragma once

#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// One part in the Callgrind format, summed over all processes and threads, with every event.
void write_callgrind(const Profile& profile, OutputFile& output);

}  // namespace callscope
