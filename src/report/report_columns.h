#pragma once

#include <string>
#include <vector>

#include "report/extra_columns.h"
#include "report/labels.h"
#include "report/text_table.h"

namespace callscope {

// The columns for what `rows` hold, which must not be empty: figures first, then names.
std::vector<TextColumn> figure_columns(const std::vector<CostRow>& rows, std::uint64_t total,
                                       bool inclusive_first);
TextColumn extra_text_column(const ExtraColumn& extra);
std::vector<TextColumn> name_columns(const Profile& profile, const std::vector<CostRow>& rows,
                                     NameLength length, const std::string& function_heading);

}  // namespace callscope
