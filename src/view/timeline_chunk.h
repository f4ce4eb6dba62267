#pragma once

#include "view/chunks.h"

namespace callscope {

// The samples of each thread with its stacks, from which the page sums up any range of time.
// False, and no chunk, if no thread has a timeline.
bool add_timeline_chunk(const Profile& profile, Chunks& chunks);

}  // namespace callscope
