#pragma once

#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

enum class Direction { kCallers, kCallees };
enum class CallSites { kSummed, kApart };

// For each of `functions`, its callers or callees, with the number of calls and their inclusive
// cost. As in CallEdges, a call to a function that is on the stack already adds no cost.
// With kApart, each source line that makes calls has rows of its own.
std::vector<std::vector<CostRow>> find_neighbours(const Profile& profile, EventId event,
                                                  const std::vector<FunctionId>& functions,
                                                  Direction direction, CallSites sites);

}  // namespace callscope
