#include "view/rank_chunks.h"

#include "analysis/rank_spreads.h"
#include "profile/ranks.h"
#include "support/error.h"

namespace callscope {
namespace {

void write_spread_columns(const std::vector<Spread>& rows, JsonWriter& json) {
  write_column(json, "sum", rows, &Spread::sum);
  write_column(json, "min", rows, &Spread::least);
  write_column(json, "min_rank", rows, &Spread::least_rank);
  write_column(json, "max", rows, &Spread::most);
  write_column(json, "max_rank", rows, &Spread::most_rank);
}

void write_ranks_of_event(const Profile& profile, EventId event, JsonWriter& json) {
  const RankSpreads spreads(profile, event);
  json.key("count").number(spreads.ranks().size());
  for (const Measure measure : kMeasures) {
    if (!spreads.has(measure)) continue;
    std::vector<Spread> rows(profile.functions.size());
    for (FunctionId id = 0; id < rows.size(); ++id) rows[id] = spreads.of(id, measure);
    json.key(name_of(measure)).object([&] { write_spread_columns(rows, json); });
  }
}

}  // namespace

void add_rank_chunks(const Profile& profile, EventId first_event, Chunks& chunks) {
  for (EventId event = 0; event < profile.events.size(); ++event) {
    if (ranks_of(profile, event).size() < 2) continue;
    chunks.add(format_text("ranks/{}", event),
               event == first_event ? Needed::kAtOnce : Needed::kLater,
               [&](JsonWriter& json) { write_ranks_of_event(profile, event, json); });
  }
}

}  // namespace callscope
