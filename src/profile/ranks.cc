#include "profile/ranks.h"

#include <algorithm>

namespace callscope {

void assign_rank(Profile& profile, std::optional<std::uint32_t> rank) {
  for (std::uint32_t event = 0; rank && event < profile.events.size(); ++event) {
    profile.ranks.push_back({event, *rank});
  }
}

std::vector<std::uint32_t> ranks_of(const Profile& profile, std::size_t event) {
  std::vector<std::uint32_t> numbers;
  for (const EventRank& rank : profile.ranks) {
    if (rank.event == event) numbers.push_back(rank.number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::optional<std::uint32_t> only_rank(const Profile& profile) {
  if (profile.ranks.empty()) return std::nullopt;
  const std::vector first{profile.ranks.front().number};
  for (std::size_t event = 0; event < profile.events.size(); ++event) {
    if (ranks_of(profile, event) != first) return std::nullopt;
  }
  return first.front();
}

void forget_spreads(Profile& profile) {
  if (only_rank(profile)) return;
  profile.ranks.clear();
  profile.spreads.clear();
}

}  // namespace callscope
