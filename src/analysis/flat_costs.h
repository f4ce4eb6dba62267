// Costs summed by one property. The self costs of each list add up to the profile's total.
#pragma once

#include <vector>

#include "analysis/selection.h"

namespace callscope {

// Row N is function N, with its calls and its inclusive cost if the profile can tell them.
std::vector<CostRow> costs_by_function(const Profile& profile, EventId event);
// Row N is object N, with its inclusive cost if the profile has stacks.
std::vector<CostRow> costs_by_object(const Profile& profile, EventId event);

// A line that was inlined into several functions has a row for each.
std::vector<CostRow> costs_by_line(const Profile& profile, EventId event);
// What select_costliest() makes of those, without a row for each line that is left out.
Selection select_costliest_lines(const Profile& profile, EventId event, RowLimits limits);
std::vector<CostRow> costs_by_file(const Profile& profile, EventId event);
std::vector<CostRow> costs_by_thread(const Profile& profile, EventId event);
std::vector<CostRow> costs_by_process(const Profile& profile, EventId event);

}  // namespace callscope
