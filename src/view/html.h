#pragma once

#include <string>
#include <vector>

#include "analysis/cost_row.h"
#include "support/output_file.h"
#include "view/chunks.h"

namespace callscope {

// The first of `functions`, for readers whose browser or CI server runs no scripts.
std::string html_table(const Profile& profile, EventId event,
                       const std::vector<CostRow>& functions);

void write_html(std::string_view command, std::string_view plain_table, const Chunks& chunks,
                OutputFile& output);

}  // namespace callscope
