// What a report says about the ranks of a merged profile, as text and as JSON.
#pragma once

#include <vector>

#include "analysis/rank_spreads.h"
#include "analysis/selection.h"
#include "report/text_page.h"
#include "support/json_writer.h"

namespace callscope {

// The rows of functions whose busiest rank is furthest above their mean come first.
Selection select_unbalanced(const RankSpreads& spreads, std::vector<CostRow> rows, Order order,
                            RowLimits limits);

// Of the self or inclusive costs of functions, as `order` says.
std::vector<TextColumn> spread_columns(const RankSpreads& spreads, const std::vector<CostRow>& rows,
                                       Order order);
// Nothing unless the event is of ranks.
void write_rank_summary(const Profile& profile, EventId event, const TextPage& page);
void write_function_spreads(const RankSpreads& spreads, FunctionId function, const TextPage& page);

// "ranks", if the event is of any.
void write_rank_members(const Profile& profile, EventId event, JsonWriter& json);
// "over_ranks".
void write_spread_members(const RankSpreads& spreads, FunctionId function, JsonWriter& json);

}  // namespace callscope
