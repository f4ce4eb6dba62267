#pragma once

#include <string>
#include <vector>

#include "report/labels.h"
#include "report/text_table.h"

namespace callscope {

// A share such as "12.3%". Only all is "100.0%", and only nothing is "0.0%".
std::string percent_of(std::uint64_t part, std::uint64_t total);

// The columns for what `rows` hold, which must not be empty: figures first, then names.
std::vector<TextColumn> figure_columns(const std::vector<CostRow>& rows, std::uint64_t total,
                                       bool inclusive_first);
std::vector<TextColumn> name_columns(const Profile& profile, const std::vector<CostRow>& rows,
                                     NameLength length, const std::string& function_heading);

}  // namespace callscope
