#pragma once

#include <string>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

std::vector<FunctionId> function_ids(const std::vector<CostRow>& rows);

// By inclusive cost, the costliest first.
std::vector<CostRow> functions_that_ran(const Profile& profile, EventId event);

// The rows whose function has the name `query`; failing that, the name without parameters, its
// clone suffix or its scope; failing that, a name that matches it as a glob. The order of `rows` is
// kept.
std::vector<CostRow> matching_functions(const Profile& profile, const std::vector<CostRow>& rows,
                                        const std::string& query);
// The same, but if nothing matches, it throws Error with the first few similar names.
std::vector<CostRow> find_functions(const Profile& profile, const std::vector<CostRow>& rows,
                                    const std::string& query);

}  // namespace callscope
