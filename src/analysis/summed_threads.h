#pragma once

#include "profile/profile.h"

namespace callscope {

// The costs, calls and jumps of all threads added up, for every event.
struct SummedThreads {
  CostColumns self;  // By LocationId.
  CallEdges calls;
  JumpEdges jumps;
};

SummedThreads sum_threads(const Profile& profile);

}  // namespace callscope
