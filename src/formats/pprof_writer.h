#pragma once

#include "formats/unfit_profile.h"
#include "profile/profile.h"
#include "support/output_file.h"

namespace callscope {

// A gzip-compressed profile.proto with every event, and threads as labels. Every thread must have
// stacks. Costs are exact by stack and by instruction. The profile does not say which of a
// function's instructions ran in which of its stacks, so that pairing is arbitrary.
void write_pprof(const Profile& profile, OutputFile& output);

}  // namespace callscope
