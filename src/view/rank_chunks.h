#pragma once

#include "analysis/cost_row.h"
#include "view/chunks.h"

namespace callscope {

// For each event that is of several MPI ranks, how each function's figures differ over them.
void add_rank_chunks(const Profile& profile, EventId first_event, Chunks& chunks);

}  // namespace callscope
