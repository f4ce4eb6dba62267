#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/rank_spreads.h"

namespace callscope {

// The part of a sum of profiles that compares their ranks.
class RankSum {
 public:
  // The spans say what the part's events and functions are in the sum. Parts of one rank that
  // follow one another, such as its dumps, count as one.
  void add(const Profile& part, std::span<const EventId> events,
           std::span<const FunctionId> functions);
  // Call it once. Returns caveats.
  std::vector<std::string> store(Profile& sum);

 private:
  struct OfEvent {
    RankSpreads earlier;
    RankSpreads latest;
    bool has_part_without_rank = false;
  };

  std::vector<OfEvent> events_;
};

}  // namespace callscope
