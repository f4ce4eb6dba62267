#pragma once

#include <string>
#include <vector>

#include "analysis/cost_row.h"

namespace callscope {

// The rows whose function has the name `query`; failing that, the name without parameters or
// without its scope; failing that, a name that matches it as a glob. The order of `rows` is kept.
// If nothing matches, throws Error with the first few similar names.
std::vector<CostRow> find_functions(const Profile& profile, const std::vector<CostRow>& rows,
                                    const std::string& query);

}  // namespace callscope
