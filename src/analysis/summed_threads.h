#pragma once

#include "profile/profile.h"

namespace callscope {

// The costs, calls and jumps of all threads added up, for every event.
struct SummedThreads {
  CostColumns self;  // By LocationId.
  CallEdges calls;
  JumpEdges jumps;
};

// By event and LocationId.
CostColumns sum_self_costs(const Profile& profile);
SummedThreads sum_threads(const Profile& profile);

}  // namespace callscope
