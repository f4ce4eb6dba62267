#pragma once

#include "profile/profile.h"
#include "sample/recording.h"

namespace callscope::sample {

enum class SourceLines { kWanted, kSkipped };

// Names the samples so far. What was lost or merged goes into the profile's caveats.
Profile make_profile(const Recording& recording, SourceLines lines = SourceLines::kWanted);

}  // namespace callscope::sample
