#include "analysis/rank_sum.h"

#include <algorithm>

#include "profile/ranks.h"

namespace callscope {

void RankSum::add(const Profile& part, std::span<const EventId> events,
                  std::span<const FunctionId> functions) {
  for (EventId event = 0; event < events.size(); ++event) {
    events_.resize(std::max(events_.size(), events[event] + 1));
    OfEvent& sum = events_[events[event]];
    RankSpreads added(part, event, functions);
    if (added.ranks().empty()) {
      sum.has_part_without_rank = true;
    } else if (added.ranks().size() == 1 && added.ranks() == sum.latest.ranks()) {
      sum.latest.add_costs(added);
    } else {
      sum.earlier.add_ranks(sum.latest);
      sum.latest = std::move(added);
    }
  }
}

std::vector<std::string> RankSum::store(Profile& sum) {
  std::vector<std::string> caveats;
  for (EventId event = 0; event < events_.size(); ++event) {
    auto& [all, latest, has_part_without_rank] = events_[event];
    if (latest.ranks().empty()) continue;
    if (has_part_without_rank) {
      caveats.emplace_back("Only some of the profiles are of ranks, so ranks are not compared.");
      continue;
    }
    all.add_ranks(latest);
    all.store(event, sum);
    const std::vector<std::uint32_t> ranks = ranks_of(sum, event);
    if (std::ranges::adjacent_find(ranks) != ranks.end()) {
      caveats.emplace_back(
          "A rank is there more than once, and counts each time. To sum a rank's files, name them "
          "one after another.");
    }
  }
  return caveats;
}

}  // namespace callscope
