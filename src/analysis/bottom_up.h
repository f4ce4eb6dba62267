#pragma once

#include "analysis/selection.h"

namespace callscope {

// The tree that starts at the innermost frames and branches into their callers. A row's cost is
// the self cost of its tree's first function along that chain of callers. With `leaves`, the trees
// start at the outermost calls of those functions, and the costs are inclusive.
Selection select_bottom_up(const Profile& profile, EventId event,
                           const std::vector<FunctionId>& leaves, RowLimits limits);

// From a tree whose groups are the profile's functions. If calls were counted, a row also has those
// of its first function along its chain.
Selection select_bottom_up(const Profile& profile, const MergedTree& tree, RowLimits limits);

}  // namespace callscope
