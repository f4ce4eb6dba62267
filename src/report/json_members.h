// What the JSON of all commands shares.
#pragma once

#include "analysis/cost_row.h"
#include "support/json_writer.h"

namespace callscope {

// The members `command`, `event`, `total`, `events` and `caveats`.
void write_summary_members(const Profile& profile, EventId event, JsonWriter& json);

// The members that say what a row is about, and its figures.
void write_row_members(const Profile& profile, const CostRow& row, JsonWriter& json);

}  // namespace callscope
